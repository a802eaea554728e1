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
        return self._scores[self._tracked.tested]

    def run(self) -> "Tracker":
        start, block, buffers = self._tracked.start, SMALLEST_BLOCK, self._rules.buffers
        while start < self._tracked.end:
            stop = min(start + block, self._tracked.end)
            if buffers is None:
                changed_at = self._one_by_one(self._rescored(np.arange(start, stop)))
            else:
                stop = self._buffer(buffers, stop - 1)[1]
                changed_at = self._by_visit(self._rescored(np.arange(start, stop)), buffers)
            if changed_at is None:
                start, block = stop, block * BLOCK_GROWTH
            else:
                start, block = changed_at, SMALLEST_BLOCK
        return self

    def _one_by_one(self, listed: list[int]) -> int | None:
        """Presents stories until the topic changes, and gives the first one that is then open."""
        for story in listed:
            self._session.begin_visit()
            if self._present(story, 1, left=False).adapted:
                return story + 1
        return None

    def _by_visit(self, listed: list[int], buffers: Buffers) -> int | None:
        """The same, but to the end of the visit in which the topic changes."""
        done, topic = 0, self._topic
        while done < len(listed):
            first, end = self._buffer(buffers, listed[done])
            upto = bisect_left(listed, end, done)
            self._visit(listed[done:upto], first, end)
            if self._topic is not topic:
                return end
            done = upto
        return None

    def _buffer(self, buffers: Buffers, story: int) -> tuple[int, int]:
        """The first and the end of the test stories that wait for the same visit as this one."""
        first, end = int(buffers.start[story]), int(buffers.end[story])
        return max(first, self._tracked.start), min(end, self._tracked.end)

    def _rescored(self, stories: tdt.Ints) -> list[int]:
        """Scores the stories against the topic as it is now, and gives those to present."""
        if self._tracked.listed is not None:
            stories = stories[np.isin(stories, self._tracked.listed, kind="table")]
        if not len(stories):
            return []
        self._scores[stories] = scores = self._score(self._topic, stories)
        listed: list[int] = stories[scores >= self._rules.policy.threshold].tolist()
        return listed

    def _visit(self, listed: list[int], first: int, end: int) -> None:
        policy, order = self._rules.policy, self._rules.order
        self._session.begin_visit()
        queue, shown, left = order.sorted(listed, self._scores, policy)[::-1], [], False
        while queue:
            shown.append(story := queue.pop())
            presented = self._present(story, len(shown), left=left)
            left = presented.reply == "left"
            others_wait = len(shown) < end - first and (order.looks_back or story + 1 < end)
            if presented.adapted and others_wait:
                waiting = np.ones(end - first, np.bool_)
                waiting[np.subtract(shown, first)] = False
                waiting[: 0 if order.looks_back else story - first] = False
                listed = self._rescored(first + np.flatnonzero(waiting))
                queue = order.sorted(listed, self._scores, policy)[::-1]

    def _present(self, story: int, rank: int, *, left: bool) -> Presented:
        """Shows a story unless the user has left, and takes it in if that is due."""
        policy, score = self._rules.policy, self._scores.item(story)
        action = policy.bands.at(score)
        reply: Reply = "left" if left else self._session.show(story, action == ASK)
        has_room = self._added_unasked < self._rules.max_added
        if action == ADAPT and not has_room:
            action = ACCEPT
        adapted = reply == "yes"
        if reply == "read" and has_room:
            adapted = (policy.unanswered.at(score) if action == ASK else action) == ADAPT
            self._added_unasked += adapted
        if adapted:
            self._topic = self._topic.add(story)
        self.presented.append(presented := Presented(story, action, rank, reply, adapted))
        return presented
