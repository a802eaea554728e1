"""A view that compares stories only across groups, such as across languages."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tdt.corpus import Bools, Floats, Groups, Ints
from tdt.space.kernels import starts_of
from tdt.space.ranking import Neighbours
from tdt.space.search import search
from tdt.space.sparse import SparseView
from tdt.space.vectors import Vectors
from tdt.space.view import Profile, Topic, View


@dataclass(frozen=True, eq=False)
class AcrossView(View):
    """Two stories of one group are NaN apart, so they never crowd others out of a search."""

    whole: SparseView
    groups: Groups

    @classmethod
    def of(cls, whole: SparseView, groups: Groups) -> "AcrossView":
        # Comparators tell from `within` whether a view may give NaN.
        return cls(whole.earliest, Groups.single(len(whole.earliest)), whole, groups)

    @property
    def has_terms(self) -> Bools:
        return self.whole.has_terms

    def contributions(self, a: int, b: int) -> pl.DataFrame:
        shared = self.whole.contributions(a, b)
        return shared.clear() if self.groups.codes[a] == self.groups.codes[b] else shared

    def _pairs(self, earlier: Ints, later: Ints) -> Floats:
        scores = np.full(len(later), np.nan)
        apart = self.groups.codes[earlier] != self.groups.codes[later]
        scores[apart] = self.whole.pairs(earlier[apart], later[apart])
        return scores

    def _profile(self, topic: Topic, length: int | None, unit: bool) -> Profile:
        codes = self.groups.codes

        def scores(stories: Ints) -> Floats:
            found = np.full(len(stories), np.nan)
            for code in np.unique(codes[stories]):
                if (others := codes[topic.members] != code).any():
                    own = codes[stories] == code
                    profile = self.whole.profile(topic.keep(others), length, unit=unit)
                    found[own] = profile(stories[own])
            return found

        return scores

    def _neighbours(self, rows: Ints, found: Neighbours) -> Neighbours:
        codes, vectors = self.groups.codes, self.whole.vectors
        for code in np.unique(codes[rows]) if len(self.groups.values) > 1 else ():
            own = codes[rows] == code
            heaps, queries = Neighbours(found.stories[own], found.scores[own]), rows[own]
            others = _only(vectors, codes != code)
            found.stories[own], found.scores[own] = search(
                others, vectors, queries, self.earliest[queries], queries, heaps
            )
        return found


def _only(vectors: Vectors, stories: Bools) -> Vectors:
    """The same rows, empty but for some stories."""
    lengths = np.diff(vectors.starts)
    kept = np.repeat(stories, lengths)
    starts = starts_of(lengths * stories)
    return Vectors.of(starts, vectors.ids[kept], vectors.weights[kept], vectors.size)
