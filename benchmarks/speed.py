"""Whole-process time and peak memory of the three tasks, beside the peers'.

    python benchmarks/speed.py [--stories articles] [--size 500 --size 30000] [--system NAME ...]

A size beyond the corpus repeats it later in time, each copy with a share of its words changed.
Link scores one random pair for each story, and tracking follows 100 random stories to the end.
"""

import os
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

import click
import numpy as np
import polars as pl

import tdt

TASKS = ("new-events", "link", "track")
PEERS = Path(__file__).with_name("peers") / "detection.py"
TOPICS = 100
LETTERS = "bcdfgjkmpquvwxz"


def lengthened(stories: pl.DataFrame, size: int) -> pl.DataFrame:
    """In each copy, the long words with one of the letters become new words."""
    period = stories.select(pl.col("time").max() - pl.col("time").min()).item() + timedelta(1)
    copies = [stories]
    for copy in range(1, -(-size // stories.height)):
        words = rf"\b({LETTERS[copy % len(LETTERS)]}\w{{4,}}|[A-Z]\w{{3,}}[aeinorst])\b"
        changed = pl.col("title", "text").str.replace_all(words, f"${{1}}{copy}")
        later = pl.col("time") + period * copy
        copies.append(stories.with_columns(changed, later, pl.col("id") + f"-{copy}"))
    return pl.concat(copies).head(size)


def prepare(name: str, size: int, folder: Path) -> dict[str, list[str | Path]]:
    """Writes the unlabelled stream and its trials, and returns each task's flags."""
    given = tdt.read(name).frame.select("id", "time", "title", "text", "language", "source")
    stories = lengthened(given.drop_nulls("time"), size)
    stamps = pl.col("time").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    stories.with_columns(stamps).write_ndjson(folder / "stories.jsonl")
    ids, random = stories["id"], np.random.default_rng(0)
    a, b = np.sort(random.integers(size, size=(2, size)), axis=0)
    seeds = ids[random.choice(size - 1, min(TOPICS, size - 1), replace=False)]
    pairs, topics = folder / "pairs.tsv", folder / "topics.tsv"
    pl.DataFrame({"a": ids[a], "b": ids[b]}).write_csv(pairs, separator="\t")
    pl.DataFrame({"topic": seeds, "story": seeds}).write_csv(topics, separator="\t")
    tracking: list[str | Path] = ["--topics", topics, "--horizon-days", "1000000"]
    return {"new-events": [], "link": ["--pairs", pairs], "track": tracking}


def measured(*words: str | Path) -> tuple[float, int]:
    """Seconds and peak MiB. A small process in between keeps our own size out of the peak."""
    meter = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
    )
    started = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-Sc", meter, sys.executable, *words])
    return time.perf_counter() - started, int(peak)


@click.command(help=__doc__)
@click.option("--stories", default="articles")
@click.option("--size", "sizes", multiple=True, default=[500, 30_000])
@click.option("--task", "tasks", multiple=True, default=TASKS, type=click.Choice(TASKS))
@click.option("--system", "systems", multiple=True, default=["baseline", "default"])
@click.option("--peer", "peers", multiple=True, default=["sklearn"], help='Or "none".')
@click.option("--set", "settings", multiple=True, help="Passed on to each system.")
@click.option("--repeats", default=3, help="The fastest of this many runs counts.")
def main(stories: str, repeats: int, **lists: tuple[Any, ...]) -> None:
    rows, changes = [], [f"--set={setting}" for setting in lists["settings"]]
    for size in lists["sizes"]:
        with tempfile.TemporaryDirectory() as name:
            flags = prepare(stories, size, folder := Path(name))
            for task in lists["tasks"]:
                words = task, folder / "stories.jsonl", "--out", folder / "out", *flags[task]
                calls = {
                    s: ("-m", "tdt", *words, "--system", s, *changes) for s in lists["systems"]
                }
                calls |= {p: (os.fspath(PEERS), p, *words) for p in lists["peers"] if p != "none"}
                rounds = [{n: measured(*call) for n, call in calls.items()} for _ in range(repeats)]
                for label in calls:
                    seconds, peak = min(times[label] for times in rounds)
                    figures = {"seconds": seconds, "µs a story": round(1e6 * seconds / size)}
                    rows.append(
                        {"stories": size, "task": task, "run": label, **figures, "MiB": peak}
                    )
    click.echo(tdt.text_table(rows))


if __name__ == "__main__":
    main()
