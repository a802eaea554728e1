"""Training and test parts of a corpus. No story and no topic is ever in both."""

import datetime
from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple

import numpy as np
import polars as pl
from msgspec import Meta

from tdt.base import InputError
from tdt.components import Component
from tdt.corpus import Bools, Ints, Stories


class Fold(NamedTuple):
    test: Stories
    train: Stories | None


@dataclass(frozen=True, kw_only=True)
class Split(Component):
    """How a corpus is divided.

    Attributes:
        by: "time" trains on the earlier stories; "topic" on those of randomly chosen topics.
        train: The share to train on: of the stories by time, and of the topics by topic.
        at: For a split by time, the first day of the test part, in place of `train`.
        folds: Cross-validates over topics: each is tested once, in one of this many folds.
    """

    by: Literal["time", "topic"] = "topic"
    train: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    at: datetime.date | None = None
    folds: Annotated[int, Meta(ge=2)] | None = None

    def __post_init__(self) -> None:
        if self.folds and self.by == "time":
            raise ValueError("folds are made of topics, so they cannot be by time")
        if self.at and self.by != "time":
            raise ValueError("'at' needs by = \"time\"")

    def apply(self, stories: Stories, seed: int) -> list[Fold]:
        groups = _groups(stories)
        if self.by == "time":
            earlier = np.arange(len(stories)) < self._cut(stories)
            # A topic that began in training would show a later story as its first.
            return [_fold(stories, ~np.isin(groups, groups[earlier]), earlier)]
        places = np.empty(len(stories))
        draw = np.random.default_rng(seed)
        for kind in (stories.labelled, ~stories.labelled):
            distinct, group = np.unique(groups[kind], return_inverse=True)
            places[kind] = ((draw.permutation(len(distinct)) + 0.5) / max(len(distinct), 1))[group]
        if self.folds is None:
            return [_fold(stories, places >= self.train, places < self.train)]
        fold = (places * self.folds).astype(np.int64)
        return [_fold(stories, fold == k, fold != k) for k in range(self.folds)]

    def __str__(self) -> str:
        if self.folds:
            return f"{self.folds}-fold cross-validation over topics"
        return f"split by {self.by} at {self.at or format(self.train, '.0%')}"

    def _cut(self, stories: Stories) -> int:
        if self.at is None:
            return int(len(stories) * self.train)
        if not stories.dated:
            raise InputError("a split at a date needs times, but no story has one", stories.name)
        return int(np.searchsorted(stories.days, (self.at - datetime.date(1970, 1, 1)).days))


def _fold(stories: Stories, test: Bools, train: Bools) -> Fold:
    for part, rows in (("test", test), ("training", train)):
        if not (rows & stories.labelled if stories.labelled.any() else rows).any():
            raise InputError(f"the split leaves no topic in a {part} part", stories.name)
    tested = stories.select(test)
    if dropped := int((~test & ~train).sum()):
        note = f"Left out: {dropped:,} later stories of topics that began in the training part."
        tested = replace(tested, notes=(*tested.notes, note))
    return Fold(tested, stories.select(train))


def _groups(stories: Stories) -> Ints:
    """For each story, the first story that it is tied to through shared topics."""
    labels = stories.memberships().with_columns(group="story")
    while True:
        spread = labels.with_columns(pl.col("group").min().over("topic"))
        spread = spread.with_columns(pl.col("group").min().over("story"))
        if spread["group"].equals(labels["group"]):
            break
        labels = spread
    groups = np.arange(len(stories))
    groups[labels["story"].to_numpy()] = labels["group"].to_numpy()
    return groups
