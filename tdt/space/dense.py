"""A view of the user's own vectors, such as sentence embeddings, compared by cosine."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from tdt.base import batches, parallel_map
from tdt.corpus import Bools, Floats, Groups, Ints, read_only
from tdt.space.kernels import fixed, kernel
from tdt.space.ranking import Neighbours, offer
from tdt.space.vectors import keep_top
from tdt.space.view import Profile, Topic, View, ranked_contributions

BLOCK_QUERIES, BLOCK_STORIES = 256, 4096
MARGIN = 1e-4  # far above the rounding of a float32 matrix product of unit vectors


@dataclass(frozen=True, eq=False)
class DenseView(View):
    vectors: Floats

    @classmethod
    def of(cls, vectors: Floats, earliest: Ints, within: Groups | None) -> "DenseView":
        norms = np.sqrt(np.square(vectors, dtype=np.float64).sum(axis=1, keepdims=True))
        return cls(earliest, within, fixed(vectors / np.where(norms > 0, norms, 1), np.float64))

    @property
    def has_terms(self) -> Bools:
        return np.asarray(self.vectors.any(axis=1))

    def contributions(self, a: int, b: int) -> pl.DataFrame:
        names = pl.Series([f"dimension {i}" for i in range(self.vectors.shape[1])])
        return ranked_contributions(names, self.vectors[a] * self.vectors[b])

    def _pairs(self, earlier: Ints, later: Ints) -> Floats:
        return _products(self.vectors, earlier, self.vectors, later)

    def _profile(self, topic: Topic, length: int | None, unit: bool) -> Profile:
        mean = (self.vectors[topic.members] * topic.shares[:, None]).sum(axis=0)
        if length:
            mean = np.sign(mean) * keep_top(np.abs(mean), np.array([0, len(mean)]), length)
        if unit and mean.any():
            mean /= np.sqrt(np.square(mean).sum())
        rows = read_only(mean[None])
        return lambda stories: _products(self.vectors, stories, rows, read_only(stories * 0))

    def _neighbours(self, rows: Ints, found: Neighbours) -> Neighbours:
        rough = self.vectors.astype(np.float32)
        codes = (self.within or Groups.single(len(rough))).codes

        def run(batch: slice) -> None:
            queries = rows[batch]
            for start in range(self.earliest[queries[0]], queries[-1], BLOCK_STORIES):
                block = rough[queries] @ rough[start : min(start + BLOCK_STORIES, queries[-1])].T
                _select(
                    block, start, self.vectors, queries, self.earliest, codes, *found.rows(batch)
                )

        with threadpool_limits(1, "blas"):
            parallel_map(run, batches(len(rows), BLOCK_QUERIES), "Searching")
        return found.in_order()


@kernel
def _dot(first: Floats, second: Floats) -> float:
    """In one fixed order. A matrix product rounds differently with the shape of its batch."""
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel
def _products(left: Floats, a: Ints, right: Floats, b: Ints) -> Floats:
    products = np.empty(len(a))
    for i in range(len(a)):
        products[i] = _dot(left[a[i]], right[b[i]])
    return products


@kernel
def _select(
    block: Floats,
    start: int,
    vectors: Floats,
    queries: Ints,
    earliest: Ints,
    codes: Ints,
    best: Ints,
    scores: Floats,
) -> None:
    for i, query in enumerate(queries):
        for story in range(max(start, earliest[query]), min(start + block.shape[1], query)):
            if block[i, story - start] + MARGIN >= scores[i, 0] and codes[story] == codes[query]:
                offer(best[i], scores[i], story, _dot(vectors[story], vectors[query]))
