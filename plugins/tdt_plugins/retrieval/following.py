"""Tracking that starts from a query: its best hits in the past are its training stories."""

from dataclasses import dataclass, replace
from typing import Self

import tdt


@dataclass(frozen=True, kw_only=True)
class TrackingAfterSearch(tdt.Tracking):
    """Tracking that scores none of the stories that were searched for its training stories.

    Attributes:
        history: How many stories, from the start of the stream, were searched.
    """

    history: tdt.Count

    def prepare(self, stories: tdt.Stories) -> Self:
        task = super().prepare(stories)
        later = [
            topic._replace(start=self.history, end=max(topic.end, self.history))
            for topic in task.tracked
        ]
        return replace(task, tracked=later)
