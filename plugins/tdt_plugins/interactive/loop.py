"""The flow of control for one topic: score, buffer, present, ask, adapt. It sees no labels."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

import tdt
from tdt_plugins.interactive.ordering import Order
from tdt_plugins.interactive.policy import ACCEPT, ADAPT, ASK, Policy
from tdt_plugins.interactive.schedules import Buffers
from tdt_plugins.interactive.users import Reply, Session

# Scores ahead are thrown away when the topic changes, which is likeliest just after it has.
SMALLEST_BLOCK, BLOCK_GROWTH = 64, 4

Score = Callable[[tdt.Topic, tdt.Ints], tdt.Floats]


class Presented(NamedTuple):
    """A story that was listed. `rank` is its place in its visit's list, from 1."""

    story: int
    action: int
    rank: int
    reply: Reply
    adapted: bool


@dataclass(frozen=True)
class Rules:
    """How every topic of a run is followed. Without buffers, each story is a visit of its own."""

    policy: Policy
    max_added: int
    buffers: Buffers | None = None
    order: Order = field(default_factory=Order)


class Tracker:
    """Follows one topic. `scores` ends up holding the score that each story was decided on."""

    def __init__(
        self, score: Score, tracked: tdt.TrackedTopic, rules: Rules, session: Session
    ) -> None:
        self._score, self._tracked, self._rules, self._session = score, tracked, rules, session
        self._topic, self._added_unasked = tdt.Topic.of(tracked.training), 0
        self._scores = np.empty(tracked.end)  # by stream position
        self.presented: list[Presented] = []

    @property
    def scores(self) -> tdt.Floats:
        return self._scores[self._tracked.start :]

    def run(self) -> "Tracker":
        start, block = self._tracked.start, SMALLEST_BLOCK
        while start < self._tracked.end:
            stop = self._buffer(min(start + block, self._tracked.end) - 1)[1]
            listed, topic = self._rescored(np.arange(start, stop)), self._topic
            done, start, block = 0, stop, block * BLOCK_GROWTH
            while done < len(listed) and self._topic is topic:
                first, end = self._buffer(listed[done])
                upto = bisect_left(listed, end, done)
                self._visit(listed[done:upto], first, end)
                done = upto
                if self._topic is not topic:
                    start, block = end, SMALLEST_BLOCK
        return self

    def _buffer(self, story: int) -> tuple[int, int]:
        """The first and the end of the test stories that wait for the same visit as this one."""
        if (buffers := self._rules.buffers) is None:
            return story, story + 1
        first, end = int(buffers.start[story]), int(buffers.end[story])
        return max(first, self._tracked.start), min(end, self._tracked.end)

    def _rescored(self, stories: tdt.Ints) -> list[int]:
        """Scores the stories against the topic as it is now, and gives those to present."""
        self._scores[stories] = scores = self._score(self._topic, stories)
        listed: list[int] = stories[scores >= self._rules.policy.threshold].tolist()
        return listed

    def _visit(self, listed: list[int], first: int, end: int) -> None:
        policy, order = self._rules.policy, self._rules.order
        self._session.begin_visit()
        queue, shown, left = order.sorted(listed, self._scores, policy)[::-1], [], False
        while queue:
            shown.append(story := queue.pop())
            action = policy.bands.at(self._scores[story])
            reply: Reply = "left" if left else self._session.show(story, action == ASK)
            left = reply == "left"
            if action == ADAPT and self._added_unasked >= self._rules.max_added:
                action = ACCEPT
            adapted = self._adapts(story, action, reply)
            self.presented.append(Presented(story, action, len(shown), reply, adapted))
            if adapted:
                self._topic = self._topic.add(story)
                if len(shown) < end - first and (order.looks_back or story + 1 < end):
                    waiting = np.ones(end - first, np.bool_)
                    waiting[np.subtract(shown, first)] = False
                    waiting[: 0 if order.looks_back else story - first] = False
                    listed = self._rescored(first + np.flatnonzero(waiting))
                    queue = order.sorted(listed, self._scores, policy)[::-1]

    def _adapts(self, story: int, action: int, reply: Reply) -> bool:
        if reply != "read":
            return reply == "yes"
        if action == ASK:
            action = self._rules.policy.unanswered.at(self._scores[story])
        unasked = action == ADAPT and self._added_unasked < self._rules.max_added
        self._added_unasked += unasked
        return unasked
