"""Topic tracking."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import polars as pl
from msgspec import Meta

from tdt.base import InputError, progress
from tdt.components import Count, Scorer, learned
from tdt.corpus import Floats, Ints, Stories, TableSource, listed_topics, topics_from_labels
from tdt.space import Topic
from tdt.tasks.base import Highlights
from tdt.tasks.detection import DetectionTask, Key, top_rows

SMALLEST_BLOCK = 128


class TrackedTopic(NamedTuple):
    """A topic's training stories, and the positions from `start` up to `end` that test it."""

    name: str
    training: Ints
    start: int
    end: int


@dataclass(frozen=True, kw_only=True)
class Tracking(DetectionTask):
    """Decides for each later story whether it is on the topic of a few training stories.

    Attributes:
        topics: A table with `topic` and `story`, a row for each training story. Without it, each
            labelled topic trains on its first stories.
        nt: How many stories a topic trains on. By default 1, or all that `topics` lists.
        horizon_days: Only stories at most this long after the last training story are scored.
    """

    name = "track"
    key_columns = ("topic", "story")

    topics: TableSource = None
    nt: Count | None = None
    horizon_days: Annotated[float, Meta(ge=0)] | None = None
    tracked: Sequence[TrackedTopic] = learned()

    def prepare(self, stories: Stories) -> Self:
        if self.topics is None:
            training = topics_from_labels(stories, self.nt or 1)
        else:
            training = listed_topics(self.located(self.topics, "topics"), stories)
            training = training.sort("story", maintain_order=True)
            training = training.filter(pl.int_range(pl.len()).over("topic") < (self.nt or pl.len()))
        if training.is_empty():
            cause = (
                f"tracking needs --topics, or a 'topics' label on at least {self.nt or 1} stories"
            )
            raise InputError(cause, stories.name)
        return replace(self, tracked=self._tracked(training, stories))

    def for_training(self, stories: Stories) -> Self:
        nt = self.nt or int(np.median([len(topic.training) for topic in self.tracked]))
        labels = stories.memberships().group_by("topic").agg(pl.col("story").slice(nt, 1).first())
        first_target = dict(labels.drop_nulls().iter_rows())
        tracked = self._tracked(topics_from_labels(stories, nt), stories)
        useful = [topic for topic in tracked if first_target.get(topic.name, topic.end) < topic.end]
        return replace(self, topics=None, tracked=useful)

    def scores(self, scorer: Scorer) -> pl.DataFrame:
        scores = [_followed(scorer, topic) for topic in progress(self.tracked, "Tracking")]
        trials = self._named(*self._trials(), scorer.stories)
        return trials.with_columns(score=np.concatenate([np.empty(0), *scores]))

    def key(self, stories: Stories) -> Key | None:
        if not stories.labelled.any():
            return None
        topic, story = self._trials()
        target = self._labelled(stories, "topics", len(story))
        brief = self._labelled(stories, "brief", len(story)) & ~target
        judged = (stories.labelled | stories.complete)[story]
        kept = judged & ~brief
        left_out = {
            "trials of stories without labels": int((~judged).sum()),
            "trials of brief mentions": int((judged & brief).sum()),
        }
        if self.topics is None:
            short = stories.memberships()["topic"].n_unique() - len(self.tracked)
            left_out["topics with too few stories to train on"] = short
        which = "story" if stories.complete else "labelled story"
        rule = f"Every {which} after a topic's training stories is a trial."
        trials = self._named(topic[kept], story[kept], stories).with_columns(target=target[kept])
        return Key(trials, rule, left_out)

    def settings(self, scorer: Scorer) -> dict[str, Any]:
        task = self if isinstance(self.topics, str | os.PathLike) else replace(self, topics=None)
        listed = pl.DataFrame(
            {"training": [f"{t.name} {t.training.tolist()}" for t in self.tracked]}
        )
        return DetectionTask.settings(task, scorer) | {"trials_sha256": self.digest(listed)}

    def highlights(self, scores: pl.DataFrame, stories: Stories, count: int) -> Highlights:
        top = top_rows(scores, count)
        title = self.headlines(top["story"], stories)
        return Highlights("Best matches", top.select("score", "topic", "story", title=title))

    def _tracked(self, training: pl.DataFrame, stories: Stories) -> list[TrackedTopic]:
        ends = np.full(len(stories), len(stories))
        if self.horizon_days is not None:
            ends = stories.within(self.horizon_days, "a horizon")[1]
        topics = training.group_by("topic", maintain_order=True).agg("story")
        return [
            TrackedTopic(name, np.array(members), members[-1] + 1, int(ends[members[-1]]))
            for name, members in topics.iter_rows()
        ]

    def _trials(self) -> tuple[Ints, Ints]:
        """Each trial's topic, as a place in `tracked`, and its story."""
        spans = [np.arange(topic.start, topic.end, dtype=np.int32) for topic in self.tracked]
        topics = np.repeat(np.arange(len(spans), dtype=np.int32), [len(span) for span in spans])
        return topics, np.concatenate([np.empty(0, np.int32), *spans])

    def _named(self, topic: Ints, story: Ints, stories: Stories) -> pl.DataFrame:
        names = pl.Series([tracked.name for tracked in self.tracked], dtype=pl.String)
        return pl.DataFrame({"topic": names[topic], "story": stories.ids[story]})

    def _labelled(self, stories: Stories, column: str, count: int) -> np.ndarray:
        """For each trial, whether its story has its topic in a column of labels."""
        members = dict(stories.memberships(column).group_by("topic").agg("story").iter_rows())
        marks, done = np.zeros(count, np.bool_), 0
        for name, _, start, end in self.tracked:
            marks[[done + s - start for s in members.get(name, ()) if start <= s < end]] = True
            done += end - start
        return marks


def _followed(scorer: Scorer, tracked: TrackedTopic) -> Floats:
    """The test stories' scores. With adaptation, a block is scored up to its first good match."""
    topic, start, scores = Topic.of(tracked.training), tracked.start, []
    if adaptation := scorer.system.adaptation:
        threshold, block = adaptation.threshold, SMALLEST_BLOCK
        if adaptation.from_training and len(topic.members) > 1:
            threshold = scorer.compare(scorer.topic_trials(topic, topic.members)).mean()
        while (
            start < tracked.end
            and len(topic.members) - len(tracked.training) < adaptation.max_added
        ):
            stories = np.arange(start, min(start + block, tracked.end))
            raw = scorer.compare(scorer.topic_trials(topic, stories))
            good = np.flatnonzero(raw > threshold)
            count = int(good[0]) + 1 if len(good) else len(stories)
            scores.append(scorer.rescore(raw[:count], scorer.topic_trials(topic, stories[:count])))
            start, block = start + count, max(SMALLEST_BLOCK, 2 * count)
            if len(good):
                topic = topic.add(start - 1)
    return np.concatenate([*scores, scorer.topic(topic, np.arange(start, tracked.end))])
