"""A factorial study beside the same runs as separate commands, each with an empty cache.

python benchmarks/study_speed.py STORIES [--parts study new-events link track]
"""

import argparse
import csv
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tdt

STUDY = Path(__file__).parent / "studies" / "factorial.toml"
TASKS = {"new-events": [], "link": [], "track": ["--horizon-days", "120"]}
CLASSES = "annotators.roi.use=naive-bayes"
FACTORS = {
    "ROI penalty": [CLASSES, "rescorers.roi.use=roi-penalty"],
    "ROI stop lists": [CLASSES, "views.words.filters.prune.use=roi-stoplist"],
    "soundex": [],
    "normalisation": ["rescorers.normalise.use=score-normalisation"],
}


def seconds(cache: Path, *words: object) -> float:
    command, started = [sys.executable, "-m", "tdt", *map(str, words)], time.perf_counter()
    variables = os.environ | {"TDT_CACHE_DIR": str(cache)}
    subprocess.run(command, env=variables, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def as_study(stories: str, folder: Path) -> float:
    source = os.path.abspath(stories)
    (study := folder / "study.toml").write_text(
        STUDY.read_text().replace('"gun-violence"', json.dumps(source))
    )
    times = []
    with tempfile.TemporaryDirectory() as cache:
        for state in ("empty", "warm"):
            times.append(seconds(Path(cache), "ablate", study, "--out", folder))
            computed = json.loads((folder / "study.json").read_text())["computed"]
            entries = len(list(Path(cache).rglob("*.entry")))
            print(f"Study, {state} cache: {times[-1]:.1f} s. Computed {computed}. Kept {entries}.")
    return times[0]


def as_commands(stories: str, task: str, folder: Path) -> float:
    """Each command must give the study's cost."""
    with (folder / "results.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["task"] == task]
    expected, total = {row["variant"]: float(row["min_cost"]) for row in rows}, 0.0
    for switches in itertools.product((False, True), repeat=len(FACTORS)):
        on = list(itertools.compress(FACTORS, switches))
        options = ["--system", "soundex" if "soundex" in on else "baseline", *TASKS[task]]
        options += [f"--set={setting}" for name in on for setting in FACTORS[name]]
        with tempfile.TemporaryDirectory() as out:
            total += seconds(Path(out, "cache"), task, stories, "--out", out, *options)
            cost = json.loads(Path(out, "metrics.json").read_text())["min_cost"]
        if abs(cost - expected[" + ".join(on) or "base"]) > 1e-12:
            sys.exit(f"{task} with {on} differs from the study")
    print(f"{len(expected)} commands for {task}: {total:.1f} s.")
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories")
    parser.add_argument("--out", type=Path, default="factorial", help="For the study's report.")
    parser.add_argument("--parts", nargs="+", choices=["study", *TASKS], default=["study", *TASKS])
    given = parser.parse_args()
    if not os.path.exists(given.stories):  # an empty cache holds no data sets either
        name, _, part = given.stories.partition(":")
        given.stories = str(tdt.registry.load("dataset", name).file("stories", part or None))
    given.out.mkdir(parents=True, exist_ok=True)
    together = as_study(given.stories, given.out) if "study" in given.parts else None
    apart = [as_commands(given.stories, task, given.out) for task in TASKS if task in given.parts]
    if together and len(apart) == len(TASKS):
        print(f"The study is {sum(apart) / together:.1f} times as fast.")
