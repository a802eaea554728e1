"""The time of the UMass systems' whole commands over the baseline's, in every task.

    python benchmarks/umass_speed.py articles

Link scores each story with a random earlier one, and tracking follows the first 100 stories.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import polars as pl

import tdt

SYSTEMS = ("roi-bayes", "roi-boost", "roi-pruning", "soundex", "native")
TASKS = ("new-events", "link", "track")
TOPICS = 100


def trial_options(ids: pl.Series, folder: Path) -> dict[str, list[str | Path]]:
    earlier = np.random.default_rng(0).integers(np.arange(1, len(ids)))
    pairs, topics = folder / "pairs.tsv", folder / "topics.tsv"
    pl.DataFrame({"a": ids[earlier], "b": ids[1:]}).write_csv(pairs, separator="\t")
    pl.DataFrame({"topic": ids[:TOPICS], "story": ids[:TOPICS]}).write_csv(topics, separator="\t")
    return {"new-events": [], "link": ["--pairs", pairs], "track": ["--topics", topics]}


def seconds(*words: str | Path) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "tdt", *words], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


@click.command(help=__doc__)
@click.argument("stories")
@click.option("--task", "tasks", multiple=True, default=TASKS, type=click.Choice(TASKS))
@click.option("--repeats", default=3, help="The fastest of this many runs counts.")
def main(stories: str, tasks: tuple[str, ...], repeats: int) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        options = trial_options(tdt.read(stories).ids, Path(name))
        for task in tasks:
            words = task, stories, "--out", Path(name) / "out", *options[task]
            times = [
                [seconds(*words, "--system", system) for system in ("baseline", *SYSTEMS)]
                for _ in range(repeats)
            ]
            base, *others = np.min(times, axis=0).tolist()
            ratios = {system: own / base for system, own in zip(SYSTEMS, others, strict=True)}
            rows.append({"task": task, "baseline s": base} | ratios)
    click.echo(tdt.text_table(rows))


if __name__ == "__main__":
    main()
