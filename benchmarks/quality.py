"""Minimum detection cost on the test halves of the three labelled streams, beside the peers'.

    python benchmarks/quality.py [--left-out DIR]

The last row is the geometric mean of the costs over the better of the peer and the baseline.
DIR holds the systems that `train_default.py --left-out DIR` wrote.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

import tdt

CORPORA = ("gun-violence", "wiki-events", "dtels-zh")
TASKS = ("new-events", "link", "track")
HORIZON_DAYS = 120
PEERS = Path(__file__).with_name("peers") / "detection.py"


def trials(corpus: str, task: str) -> dict[str, Any]:
    data = tdt.registry.load("dataset", corpus)
    if task == "track":
        return {"topics": data.file("topics", "test"), "horizon_days": HORIZON_DAYS}
    return {"pairs": data.file("pairs", "test")} if task == "link" else {}


def peer_cost(peer: str, corpus: str, task: str) -> float:
    stories, chosen = (
        tdt.registry.load("dataset", corpus).file("stories", "test"),
        trials(corpus, task),
    )
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in chosen.items()]
    with tempfile.TemporaryDirectory() as out:
        subprocess.run(
            [sys.executable, PEERS, peer, task, stories, "--out", out, *flags], check=True
        )
        return tdt.evaluate(Path(out, "scores.tsv"), stories, **chosen).to_dict()["min_cost"]


@click.command(help=__doc__)
@click.option("--left-out", type=click.Path(exists=True, path_type=Path))
@click.option("--peer", "peers", multiple=True, default=["sklearn"], help="May be repeated.")
def main(left_out: Path | None, peers: tuple[str, ...]) -> None:
    rows: list[dict[str, Any]] = []
    for corpus in CORPORA:
        systems: dict[str, dict[str, Any]] = {
            name: {"system": name} for name in ("baseline", "weighted", "default")
        }
        systems["trained"] = {"train": f"{corpus}:train"}
        if left_out:
            systems["left out"] = {"system": left_out / f"without-{corpus}.toml"}
        for task in TASKS:
            row: dict[str, Any] = {"corpus": corpus, "task": task}
            row["peer"] = min(peer_cost(peer, corpus, task) for peer in peers)
            for label, options in systems.items():
                run = tdt.run({"use": task, **trials(corpus, task)}, f"{corpus}:test", **options)
                metrics = run.metrics or {}
                row[label] = metrics["min_cost"]
                if label == "trained":
                    row["trained, actual"] = metrics["actual_cost"]
            rows.append(row)
    means = {
        label: statistics.geometric_mean(
            row[label] / min(row["peer"], row["baseline"]) for row in rows
        )
        for label in list(rows[0])[2:]
    }
    click.echo(tdt.text_table([*rows, {"corpus": "all", "task": "ratio", **means}]))


if __name__ == "__main__":
    main()
