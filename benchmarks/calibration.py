"""How often the test calls equally good systems different, and how often intervals hold the truth.

python benchmarks/calibration.py [--studies N]
"""

import argparse

import numpy as np

import tdt

SHAPES = {"new-events": (1, 3), "link": (5, 25), "track": (5, 100)}
"""A topic's targets and non-targets."""
SEPARATION, THRESHOLD = 2.5, 2.0
POPULATION_TRIALS = 2_000_000
ALPHA = 0.05


def systems(
    draw: np.random.Generator, topics: int, shape: tuple[int, int], gaps: tuple[float, ...]
) -> list[tdt.Detection]:
    """Systems that share the topics' difficulty and half of each trial's noise."""
    topic = np.repeat(np.arange(topics), sum(shape))
    targets = np.tile(np.arange(sum(shape)) < shape[0], topics)
    shared = draw.normal(0, 0.5, topics)[topic] * targets + draw.normal(0, 0.7, len(topic))
    found = []
    for gap in gaps:
        own = draw.normal(0, 0.3, topics)[topic] * targets + draw.normal(0, 0.7, len(topic))
        scores = (SEPARATION + gap) * targets + shared + own
        names = [str(name) for name in range(topics)]
        found.append(tdt.Detection(names, topic, scores, targets, scores >= THRESHOLD))
    return found


def simulate(
    task: str, topics: int, studies: int, resamples: int = 1000, population: int = POPULATION_TRIALS
) -> list[dict[str, object]]:
    """Two equal systems and a better one, on many samples of topics."""
    draw, shape, gaps = np.random.default_rng(0), SHAPES[task], (0.0, 0.0, 0.4)
    truth = [one.values() for one in systems(draw, population // sum(shape), shape, gaps)]
    tallies: dict[str, list[list[bool]]] = {measure: [] for measure in truth[0]}
    for seed in range(studies):
        found = [tdt.estimates(one, resamples, seed) for one in systems(draw, topics, shape, gaps)]
        for measure, rows in tallies.items():
            base, equal, better = (one[measure] for one in found)
            null, gain = (tdt.contrast([(1, x), (-1, base)], ALPHA, seed) for x in (equal, better))
            true_cost, true_better = (truth[at][measure] or 0.0 for at in (0, 2))
            rows.append(
                [
                    null.p is not None and null.p <= ALPHA,
                    gain.p is not None and gain.p <= ALPHA,
                    holds(gain.low, gain.high, true_better - true_cost),
                    holds(*base.interval(ALPHA), true_cost),
                ]
            )
    names = "rejects equal", "rejects unequal", "covers difference", "covers cost"
    return [
        {"trials like": task, "topics": topics, "measure": measure}
        | dict(zip(names, np.mean(rows, axis=0).tolist(), strict=True))
        for measure, rows in tallies.items()
    ]


def holds(low: float | None, high: float | None, value: float) -> bool:
    return low is not None and high is not None and low <= value <= high


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    count = parser.parse_args().studies
    table = [row for task in SHAPES for n in (20, 100) for row in simulate(task, n, count)]
    print(tdt.text_table(table, wrap=False))
