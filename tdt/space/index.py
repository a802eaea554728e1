"""An inverted index over a run of consecutive stories."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdt.corpus import Floats
from tdt.space.kernels import at, kernel
from tdt.space.vectors import Vectors

Unsigned = NDArray[np.unsignedinteger[Any]]

# A term's tier is the number of these shares of the segment's stories that it exceeds.
TIER_SHARES = (1 / 48, 1 / 16, 1 / 6)
TIERS = len(TIER_SHARES) + 1


class Segment(NamedTuple):
    """The postings of the stories from `first` up to `end`, in stream order for each term.

    Attributes:
        offsets: Term `t` has the postings from `offsets[t]` up to `offsets[t + 1]`.
        stories: For each posting, its story, counted from `first`.
        weights: For each posting, its value.
        tiers: For each term, how common it is here, from 0 for the rare ones.
        rests: `rests[tier, story]` is the story's norm over that tier and the commoner ones.
    """

    first: int
    end: int
    offsets: NDArray[np.uint32]
    stories: Unsigned
    weights: Floats
    tiers: NDArray[np.uint8]
    rests: Floats

    @classmethod
    def of(cls, vectors: Vectors, first: int, end: int) -> "Segment":
        weights = np.empty(vectors.starts[end] - vectors.starts[first], np.float32)
        stories = np.empty(len(weights), np.promote_types(np.min_scalar_type(end - first), "u2"))
        offsets = invert(vectors, first, end, stories, weights)
        limits = np.array(TIER_SHARES) * (end - first)
        return cls(
            first, end, offsets, stories, weights, *_tiers(vectors, first, end, offsets, limits)
        )


@kernel
def invert(
    vectors: Vectors, first: int, end: int, stories: Unsigned, weights: Floats
) -> NDArray[np.uint32]:
    """Fills in the stories and values of the postings, and returns their offsets."""
    offsets = np.zeros(vectors.size + 2, np.uint32)
    for term in vectors.ids[vectors.starts[first] : vectors.starts[end]]:
        offsets[at(term + 2)] += 1
    for term in range(2, len(offsets)):
        offsets[term] += offsets[term - 1]
    for story in range(first, end):
        for entry in range(vectors.starts[story], vectors.starts[story + 1]):
            cursor = at(vectors.ids[at(entry)] + 1)  # ends up as the start of the next term
            stories[offsets[cursor]] = story - first
            weights[offsets[cursor]] = vectors.weights[at(entry)]
            offsets[cursor] += 1
    return offsets


@kernel
def first_posting(stories: Unsigned, low: int, high: int, story: int) -> int:
    """The first posting from `low` up to `high` whose story is at least `story`."""
    while low < high:
        middle = (low + high) >> 1
        if stories[at(middle)] < story:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _tiers(
    vectors: Vectors, first: int, end: int, offsets: NDArray[np.uint32], limits: Floats
) -> tuple[NDArray[np.uint8], Floats]:
    tiers = np.zeros(vectors.size, np.uint8)
    for limit in limits:
        for term in range(vectors.size):
            tiers[term] += offsets[term + 1] - offsets[term] > limit
    rests, squares = np.zeros((TIERS + 1, end - first), np.float32), np.zeros(TIERS)
    for story in range(first, end):
        for entry in range(vectors.starts[story], vectors.starts[story + 1]):
            squares[tiers[at(vectors.ids[at(entry)])]] += vectors.weights[at(entry)] ** 2
        total = 0.0
        for tier in range(TIERS - 1, -1, -1):
            total += squares[tier]
            rests[tier, story - first], squares[tier] = np.sqrt(total), 0
    return tiers, rests
