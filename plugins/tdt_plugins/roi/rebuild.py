"""Rebuilds the shipped English models: `python -m tdt_plugins.roi.rebuild wiki-portal`."""

from datetime import UTC, datetime
from pathlib import Path

import click

import tdt
from tdt_plugins.roi import api
from tdt_plugins.roi.boosting import Boosting
from tdt_plugins.roi.classifier import MODELS
from tdt_plugins.roi.naive_bayes import NaiveBayes

# The benchmarks test on later stories.
CUT = datetime(2020, 1, 1, tzinfo=UTC)


def periods(portal: tdt.Stories) -> tuple[tdt.Stories, tdt.Stories]:
    """The stories with a category: those before 2020, and the later ones."""
    labelled = portal.select(portal.frame["category"].is_not_null().to_numpy())
    early = labelled.days < CUT.timestamp() / 86_400
    return labelled.select(early), labelled.select(~early)


@click.command()
@click.argument("portal")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default=MODELS)
def main(portal: str, out: Path) -> None:
    """Train the four models on PORTAL, the wiki-portal corpus by name or path."""
    training, _ = periods(tdt.read(portal))
    for entities in (True, False):
        for classifier in (NaiveBayes(entities=entities), Boosting(entities=entities)):
            file = out / classifier.shipped_file().name
            api.train(training, classifier, out=file)
            click.echo(f"{file}: {file.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
