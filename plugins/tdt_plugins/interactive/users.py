"""The user kind, and the simulated users."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

import tdt

Reply = Literal["yes", "no", "read", "left"]
"""A judgment; a story read without one; or a story not read, which ends the visit."""


class Session(ABC):
    """A user at work on one topic. It is the tracker's only way to learn a label."""

    @abstractmethod
    def show(self, story: int, asked: bool) -> Reply:
        """Presents the story at a stream position, with or without a question."""

    def begin_visit(self) -> None:  # noqa: B027
        """Called before the first story of each visit that has any."""


class User(tdt.Component, ABC):
    """Whoever reads the tracker's stories and answers its questions."""

    kind = "user"

    @abstractmethod
    def sessions(
        self, topics: Iterable[tdt.TrackedTopic], stories: tdt.Stories
    ) -> Iterator[Session]:
        """A session for each topic in turn. The next is asked for once a topic is done."""


@dataclass(slots=True)
class Visit:
    """What a simulated user has done so far in this visit, by that user's own opinions."""

    on_topic: int = 0
    off_topic: int = 0
    answers: int = 0


class SimulatedUser(User):
    """Answers from the labels. Override any of the three methods that describe its habits.

    It has no opinion of a story that is unjudged or only mentions the topic briefly.
    """

    oracle = True

    def opinion(self, on_topic: bool, topic: str, story: str) -> bool:
        """Whether the user takes the story with this id to be on the topic."""
        return on_topic

    def answers(self, visit: Visit) -> bool:
        """Whether the user answers one more question."""
        return True

    def reads_on(self, visit: Visit) -> bool:
        """Whether the user examines one more story."""
        return True

    def sessions(
        self, topics: Iterable[tdt.TrackedTopic], stories: tdt.Stories
    ) -> Iterator["Simulation"]:
        labels, briefs = (
            dict(stories.memberships(column).group_by("topic").agg("story").iter_rows())
            for column in ("topics", "brief")
        )
        ids = stories.ids.to_list()
        for topic in tdt.progress(list(topics), "Tracking"):
            targets, judged = np.zeros(len(stories), np.bool_), stories.labelled | stories.complete
            targets[labels.get(topic.name, [])] = True
            judged[briefs.get(topic.name, [])] = False
            yield Simulation(self, topic.name, ids, targets, judged | targets)


@dataclass
class Simulation(Session):
    user: SimulatedUser
    topic: str
    ids: list[str]
    targets: tdt.Bools
    judged: tdt.Bools
    visit: Visit = field(default_factory=Visit)

    def begin_visit(self) -> None:
        self.visit = Visit()

    def show(self, story: int, asked: bool) -> Reply:
        user, visit = self.user, self.visit
        if not user.reads_on(visit):
            return "left"
        if not self.judged.item(story):
            return "read"
        on_topic = bool(user.opinion(self.targets.item(story), self.topic, self.ids[story]))
        answers = asked and bool(user.answers(visit))
        visit.on_topic += on_topic
        visit.off_topic += not on_topic
        visit.answers += answers
        return ("yes" if on_topic else "no") if answers else "read"


@dataclass(frozen=True)
class AnswersAll(SimulatedUser):
    """Reads every story presented and answers every question."""


@dataclass(frozen=True)
class AnswersAtMost(SimulatedUser):
    """Reads every story presented, but answers only the first questions of a visit.

    Attributes:
        n: The most answers in one visit.
    """

    n: tdt.Count = 3

    def answers(self, visit: Visit) -> bool:
        return visit.answers < self.n


@dataclass(frozen=True)
class StopsAfter(SimulatedUser):
    """Ends a visit after some off-topic stories.

    Attributes:
        n: How many off-topic stories the user reads in one visit.
    """

    n: tdt.Count = 10

    def reads_on(self, visit: Visit) -> bool:
        return visit.off_topic < self.n


@dataclass(frozen=True)
class StopsAtRatio(SimulatedUser):
    """Ends a visit once it has shown `n` times as many off-topic stories as on-topic ones.

    Attributes:
        n: The off-topic stories that the user puts up with for each on-topic one.
        patience: How many the user reads while none has been on topic.
    """

    n: tdt.Positive = 5.0
    patience: tdt.Count = 5

    def reads_on(self, visit: Visit) -> bool:
        return visit.off_topic < (self.n * visit.on_topic or self.patience)


@dataclass(frozen=True)
class Errs(SimulatedUser):
    """Mistakes some stories. A mistake depends on the seed, the topic and the story alone.

    Attributes:
        rate: The chance that an opinion is wrong.
        seed: Chooses the mistakes.
        habits: The user whose way of answering and stopping this one has.
    """

    rate: tdt.Fraction = 0.1
    seed: int = 0
    habits: SimulatedUser = field(default_factory=AnswersAll)

    def opinion(self, on_topic: bool, topic: str, story: str) -> bool:
        digest = hashlib.blake2b(repr((self.seed, topic, story)).encode(), digest_size=6).digest()
        mistaken = int.from_bytes(digest) < self.rate * 256 ** len(digest)
        return self.habits.opinion(on_topic, topic, story) != mistaken

    def answers(self, visit: Visit) -> bool:
        return self.habits.answers(visit)

    def reads_on(self, visit: Visit) -> bool:
        return self.habits.reads_on(visit)
