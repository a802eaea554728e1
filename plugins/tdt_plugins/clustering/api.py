"""The Python calls."""

from datetime import date
from typing import Unpack

import polars as pl

import tdt
from tdt_plugins.clustering.linkage import Method
from tdt_plugins.clustering.measures import Measure
from tdt_plugins.clustering.task import Clustering

__all__ = ["Clustering", "cluster", "events"]

NIST_COSTS = tdt.Costs()


def cluster(
    stories: tdt.StoriesSource,
    *,
    method: Method = Clustering.method,
    threshold: float | None = None,
    half_life: float | None = None,
    measure: Measure = Clustering.measure,
    min_size: int = Clustering.min_size,
    since: str | date | None = None,
    costs: tdt.Costs = NIST_COSTS,
    **options: Unpack[tdt.Options],
) -> tdt.Result:
    """Groups stories into events. `Clustering` and `tdt.run` describe the other arguments.

    Args:
        threshold: The least similarity at which a story joins an event.
        half_life: Halves a similarity for every so many days between the two stories.
    """
    settings = dict(options.get("settings") or {})
    if threshold is not None:
        settings[f"thresholds.{Clustering.name}"] = threshold
    if half_life is not None:
        settings["rescorers.decay"] = {"use": "time-decay", "half_life": half_life, "floor": 0}
    options["settings"] = settings
    listing = {"min_size": min_size, "since": None if since is None else str(since)}
    task = {"use": Clustering, "method": method, "measure": measure, "costs": costs, **listing}
    return tdt.run(task, stories, **options)


def events(result: tdt.Result) -> pl.DataFrame:
    """The content of events.tsv, for the result of `cluster`."""
    if not isinstance(result.task, Clustering):
        raise tdt.InputError(f"events come from clustering, not from {result.task.name}")
    return result.task.listing(result.scores, result.stories).events
