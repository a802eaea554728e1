"""Times interactive tracking of the largest topics against plain tracking, fitting aside.

    python benchmarks/interactive/speed.py gun-violence gun-violence:train

STORIES and TRAIN are `tdt data` names or paths. Each time is the least of some alternating runs.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import polars as pl

import tdt
from tdt_plugins.interactive import interactive

SYSTEM = "baseline"


def report(name: str, repeats: int, *calls: Callable[[], object]) -> None:
    def seconds(call: Callable[[], object]) -> float:
        started = time.perf_counter()
        call()
        return time.perf_counter() - started

    rounds = [[seconds(call) for call in calls] for _ in range(repeats)]
    plain, asking = map(min, zip(*rounds, strict=True))
    click.echo(f"{name}: track {plain:.3f} s, interactive {asking:.3f} s, {asking / plain:.2f}x")


@click.command(help=__doc__)
@click.argument("stories")
@click.argument("train")
@click.option("--topics", "count", default=100, show_default=True)
@click.option("--repeats", default=3, show_default=True)
def main(stories: str, train: str, count: int, repeats: int) -> None:
    stream = tdt.read(stories)
    labelled = stream.memberships().group_by("topic").agg(pl.len(), pl.first("story"))
    largest = labelled.sort("len", "topic", descending=True).head(count)
    topics = largest.select("topic", story=stream.ids[largest["story"]])
    started = time.perf_counter()
    fitted = interactive(stream, train=train, topics=topics, system=SYSTEM)
    click.echo(f"A run with fitting: {time.perf_counter() - started:.1f} s")

    scorer = tdt.Scorer(tdt.Pipeline(fitted.system, stream))
    tracking = tdt.Tracking(topics=topics).prepare(stream)
    tracking.run(scorer)  # makes the vectors
    report("The loop alone", repeats, *(partial(t.run, scorer) for t in (tracking, fitted.task)))

    policy = fitted.record["task"]["policy"]
    given = {name: policy[name] for name in ("on_topic", "off_topic")}
    given["action_costs"] = [float(cost) for cost in policy["action_costs"].values()]
    track = partial(tdt.track, stories, topics=topics, system=SYSTEM)
    report("Python", repeats, track, partial(interactive, stories, **track.keywords, **given))

    flags = [w for n, own in given.items() for w in (f"--{n.replace('_', '-')}", *map(str, own))]
    with tempfile.TemporaryDirectory() as folder:
        topics.write_csv(listed := Path(folder, "topics.tsv"), separator="\t")
        shared = [stories, "--topics", str(listed), "--system", SYSTEM, "--out", folder]
        commands = (
            [sys.executable, "-m", "tdt", *words, *shared]
            for words in (["track"], ["interactive", *flags])
        )
        run = partial(subprocess.run, check=True, capture_output=True)
        report("Command line", repeats, *(partial(run, command) for command in commands))


if __name__ == "__main__":
    main()
