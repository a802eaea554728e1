"""Chooses the trials that rerankers read, each by a rule that no other trial has a say in."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tdt.components.answers import Answers
from tdt.components.comparison import Trials
from tdt.components.matching import Matches, Score
from tdt.components.rescorers import Reranker
from tdt.corpus import Bools, Floats, Ints
from tdt.space import Stream

DEFAULT_DEPTH = 5

Candidates = Callable[[int], tuple[Ints, Ints, Floats]]


class _Shortlist(NamedTuple):
    """Each story's best earlier matches, by later story and then by earlier one."""

    earlier: Ints
    later: Ints
    scores: Floats
    ranks: Ints


class Reranking:
    """A system's rerankers on one stream. Each adjusts the scores that the one before it left."""

    def __init__(
        self,
        steps: Sequence[tuple[Reranker, Stream]],
        candidates: Candidates,
        score: Score,
        *,
        remember: bool,
    ) -> None:
        self._steps = [(step, Answers(step, stream, remember=remember)) for step, stream in steps]
        self._candidates, self._score = candidates, score
        self._count = len(steps[0][1])

    def best(self) -> Matches:
        """Each story's best match among its shortlisted ones, once those have been read."""
        earlier, later, scores, ranks = self._shortlist
        for step, answers in self._steps:
            read = np.flatnonzero(_in_band(step, scores) & (ranks < (step.k or DEFAULT_DEPTH)))
            scores = _blended(step, scores, read, answers.of(earlier[read], later[read]))
        top = _ranks(later, scores) == 0
        best = Matches(np.full(self._count, -1), np.zeros(self._count))
        best.nearest[later[top]], best.scores[later[top]] = earlier[top], scores[top]
        return best

    def rescore(self, scores: Floats, trials: Trials) -> Floats:
        for step, answers in self._steps:
            read = np.flatnonzero(_in_band(step, scores))
            stories = trials.stories[read]
            members = (
                trials.partners[read][None]
                if trials.topic is None
                else trials.topic.members[:, None]
            )
            earlier, later = np.minimum(members, stories), np.maximum(members, stories)
            if step.k is not None or step.band is None:
                listed = (self._rank_of(earlier, later) < (step.k or DEFAULT_DEPTH)).any(axis=0)
                read, earlier, later = read[listed], earlier[:, listed], later[:, listed]
            closest = self._closest(earlier, later), np.arange(len(read))
            scores = _blended(step, scores, read, answers.of(earlier[closest], later[closest]))
        return scores

    def _closest(self, earlier: Ints, later: Ints) -> Ints:
        """For each column of pairs, the row with the highest score."""
        if len(earlier) == 1:
            return np.zeros(earlier.shape[1], np.int64)
        return self._score(earlier.ravel(), later.ravel()).reshape(earlier.shape).argmax(axis=0)

    def _rank_of(self, earlier: Ints, later: Ints) -> Floats:
        keys, ranks = self._keyed
        wanted = later.astype(np.int64) * self._count + earlier
        places = np.searchsorted(keys, wanted)
        return np.where(keys[places] == wanted, ranks[places], np.inf)

    @cached_property
    def _keyed(self) -> tuple[Ints, Ints]:
        """The shortlist for look-up. It ends in a key beyond every pair's."""
        earlier, later, _, ranks = self._shortlist
        keys = later.astype(np.int64) * self._count + earlier
        return np.append(keys, self._count**2), np.append(ranks, 0)

    @cached_property
    def _shortlist(self) -> _Shortlist:
        depth = max(step.k or DEFAULT_DEPTH for step, _ in self._steps)
        earlier, later, scores = self._candidates(depth)
        ranks = _ranks(later, scores)
        return _Shortlist(*(values[ranks < depth] for values in (earlier, later, scores, ranks)))  # type: ignore[arg-type]


def _ranks(later: Ints, scores: Floats) -> Ints:
    """Each pair's place among those of its later story. Of equal scores, the earliest leads."""
    ranks = np.empty(len(later), np.int64)
    ranks[np.lexsort((-scores, later))] = np.arange(len(later)) - np.searchsorted(later, later)
    return ranks


def _in_band(step: Reranker, scores: Floats) -> Bools:
    low, high = step.band or (-np.inf, np.inf)
    return (low <= scores) & (scores <= high)


def _blended(step: Reranker, scores: Floats, read: Ints, answers: Floats) -> Floats:
    blended = scores.copy()
    blended[read] = (1 - step.weight) * scores[read] + step.weight * answers
    return blended
