"""The two topic models that go by one member: the nearest, or the furthest."""

from dataclasses import dataclass

import numpy as np

import tdt

PAIRS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class SingleLink(tdt.TopicModel):
    """The cosine with the most similar member."""

    def similarity(self, view: tdt.View, topic: tdt.Topic, stories: tdt.Ints) -> tdt.Floats:
        return _over_members(np.fmax, view, topic, stories)


@dataclass(frozen=True)
class CompleteLink(tdt.TopicModel):
    """The cosine with the least similar member."""

    def similarity(self, view: tdt.View, topic: tdt.Topic, stories: tdt.Ints) -> tdt.Floats:
        return _over_members(np.fmin, view, topic, stories)


def _over_members(
    pick: np.ufunc, view: tdt.View, topic: tdt.Topic, stories: tdt.Ints
) -> tdt.Floats:
    """`pick` passes over NaN, so a story meets only the members that the view compares it with."""
    members, found = topic.members[topic.weights > 0], np.empty(len(stories))
    for batch in tdt.batches(len(stories), max(PAIRS_AT_ONCE // len(members), 1)):
        rows = stories[batch]
        cosines = view.pairs(np.tile(members, len(rows)), np.repeat(rows, len(members)))
        found[batch] = pick.reduce(cosines.reshape(len(rows), len(members)), axis=1)
    return found
