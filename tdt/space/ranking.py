"""Each query's best matches so far, as a heap with the worst on top.

A higher score is better, and of two equal scores the earlier story.
"""

from typing import NamedTuple

import numpy as np

from tdt.corpus import Floats, Ints, read_only
from tdt.space.kernels import kernel


class Neighbours(NamedTuple):
    """A row for each query, best match first. An empty place has the story -1 and the floor."""

    stories: Ints
    scores: Floats

    @classmethod
    def empty(cls, floors: Floats, k: int) -> "Neighbours":
        """Heaps that take only scores above each query's floor."""
        scores = np.repeat(np.asarray(floors, np.float64)[:, None], k, axis=1)
        return cls(np.full(scores.shape, -1, np.int64), scores)

    def rows(self, rows: slice) -> "Neighbours":
        return Neighbours(self.stories[rows], self.scores[rows])

    def in_order(self) -> "Neighbours":
        _sort_heaps(self.stories, self.scores)
        return Neighbours(read_only(self.stories), read_only(self.scores))


@kernel
def _worse(score: float, story: int, other_score: float, other_story: int) -> bool:
    return score < other_score or (score == other_score and story > other_story)


@kernel
def _replace_worst(stories: Ints, scores: Floats, size: int, story: int, score: float) -> None:
    place = 0
    while 2 * place + 1 < size:
        child, other = 2 * place + 1, 2 * place + 2
        if other < size and _worse(scores[other], stories[other], scores[child], stories[child]):
            child = other
        if not _worse(scores[child], stories[child], score, story):
            break
        stories[place], scores[place] = stories[child], scores[child]
        place = child
    stories[place], scores[place] = story, score


@kernel
def offer(stories: Ints, scores: Floats, story: int, score: float) -> None:
    if _worse(scores[0], stories[0], score, story):
        _replace_worst(stories, scores, len(stories), story, score)


@kernel
def _sort_heaps(stories: Ints, scores: Floats) -> None:
    for row in range(len(stories)):
        for last in range(stories.shape[1] - 1, 0, -1):
            worst = stories[row, 0], scores[row, 0]
            _replace_worst(stories[row], scores[row], last, stories[row, last], scores[row, last])
            stories[row, last], scores[row, last] = worst
