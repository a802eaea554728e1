"""The two topic models that follow from how hierarchical clustering merges a story in."""

from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True)
class WeightedCentroid(tdt.TopicModel):
    """The cosine with a centroid that moves halfway to each new member: the median method.

    The newest member counts as much as all earlier ones together, so the topic drifts quickly.
    """

    def similarity(self, view: tdt.View, topic: tdt.Topic, stories: tdt.Ints) -> tdt.Floats:
        groups, weights = _groups(view, topic.members), topic.weights.copy()
        for group in np.unique(groups):
            own = np.flatnonzero(groups == group)
            halvings = len(own) - np.arange(len(own)).clip(1)
            weights[own] *= np.exp2(-halvings)
        return view.profile(tdt.Topic.of(topic.members, weights))(stories)


@dataclass(frozen=True)
class Ward(tdt.TopicModel):
    """1 minus the growth in the topic's sum of squares if the story joined it.

    That is the cosine for a topic of one. It falls below 0 for a story far from a tight topic.
    """

    def similarity(self, view: tdt.View, topic: tdt.Topic, stories: tdt.Ints) -> tdt.Floats:
        members, mean_cosine = topic.members, view.profile(topic, unit=False)
        to_members, to_itself = mean_cosine(members), view.pairs(members, members)
        groups, story_groups = _groups(view, members), _groups(view, stories)
        found = mean_cosine(stories)
        for group in np.unique(groups):
            own, rows = groups == group, story_groups == group
            size, shares = topic.weights[own].sum(), topic.keep(own).shares
            # A member without terms is still at no distance from itself.
            square = shares @ to_members[own] + np.square(shares) @ (1 - to_itself[own])
            found[rows] = 1 - size / (size + 1) * (1 - 2 * found[rows] + square)
        return found


def _groups(view: tdt.View, stories: tdt.Ints) -> tdt.Ints:
    """A view that compares within groups has, in effect, a topic for each group."""
    return np.zeros(len(stories), np.int64) if view.within is None else view.within.codes[stories]
