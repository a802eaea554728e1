"""A view that re-weights earlier stories as idf changes.

Two stories are compared under the statistics at the later one's deadline. This needs an idf of
the form `of_size[N] - of_df[df]`, up to a factor for the whole story, as InQuery's is. The rest of
a weight, and which terms a story keeps, are settled on arrival.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tdt.base import batches, parallel_map
from tdt.corpus import Bools, Floats, Groups, Ints
from tdt.space.counts import Counts
from tdt.space.index import first_posting, invert
from tdt.space.kernels import at, fixed, kernel, scratch, signed
from tdt.space.ranking import Neighbours, offer
from tdt.space.sparse import shared_terms
from tdt.space.statistics import term_cells
from tdt.space.vectors import Vectors, combine, dot, scale_to_unit, scatter
from tdt.space.view import Profile, Topic, View

BATCH_QUERIES = 1024
MARGIN = 1e-6


class History(NamedTuple):
    """When each cell (a term within a group) and each group was seen: df and N at any time.

    `vectors` holds each entry's weight without its idf; zero for a term that was not kept.
    """

    vectors: Vectors
    cells: Ints
    cell_offsets: NDArray[np.uint32]
    cell_stories: NDArray[np.uint32]
    groups: Ints
    group_offsets: NDArray[np.uint32]
    group_stories: NDArray[np.uint32]
    deadlines: Ints
    of_size: Floats
    of_df: Floats

    @classmethod
    def of(
        cls,
        counts: Counts,
        local: Floats,
        groups: Groups,
        deadlines: Ints,
        idf: tuple[Floats, Floats],
    ) -> "History":
        vectors = Vectors.of(counts.starts, counts.ids, local, len(counts.vocabulary))
        cells, size = term_cells(counts, groups)
        ones = np.ones(len(counts))
        members = Vectors.of(np.arange(len(counts) + 1), groups.codes, ones, len(groups.values))
        by_cell, by_group = (
            _postings(rows) for rows in (vectors._replace(ids=cells, size=size), members)
        )
        tables = (fixed(table, np.float64) for table in idf)
        return cls(vectors, cells, *by_cell, groups.codes, *by_group, deadlines, *tables)


def _postings(rows: Vectors) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    stories = np.empty(len(rows.ids), np.uint32)
    return invert(rows, 0, len(rows.starts) - 1, stories, np.empty(len(stories))), stories


@dataclass(frozen=True, eq=False)
class CurrentView(View):
    history: History
    vocabulary: pl.Series

    @property
    def has_terms(self) -> Bools:
        vectors = self.history.vectors
        return np.diff(np.searchsorted(np.flatnonzero(vectors.weights), vectors.starts)) > 0

    def contributions(self, a: int, b: int) -> pl.DataFrame:
        pair = _vectors_at(self.history, np.array([a, b]), max(a, b))
        return shared_terms(pair, self.vocabulary, 0, 1)

    def _pairs(self, earlier: Ints, later: Ints) -> Floats:
        return _pair_scores(self.history, earlier, later, scratch(len(self.vocabulary)))

    def _profile(self, topic: Topic, length: int | None, unit: bool) -> Profile:
        size = len(self.vocabulary)
        settings = topic.members, topic.shares, length or size, unit
        return lambda stories: _topic_scores(self.history, *settings, stories, scratch(size))

    def _neighbours(self, rows: Ints, found: Neighbours) -> Neighbours:
        codes = (self.within or Groups.single(len(self.earliest))).codes

        def run(batch: slice) -> None:
            dense = scratch(len(self.vocabulary))
            _search(self.history, rows[batch], self.earliest, codes, *found.rows(batch), dense)

        parallel_map(run, batches(len(rows), BATCH_QUERIES), "Searching")
        return found.in_order()


@kernel
def _seen(offsets: NDArray[np.uint32], stories: NDArray[np.uint32], key: int, time: int) -> int:
    start, stop = signed(offsets[key]), signed(offsets[key + 1])
    return first_posting(stories, start, stop, time + 1) - start


@kernel
def _vectors_at(history: History, stories: Ints, now: int) -> Vectors:
    """The stories' unit vectors at the deadline of the story `now`."""
    whole, time = history.vectors, history.deadlines[now]
    starts = np.zeros(len(stories) + 1, np.int64)
    for i, story in enumerate(stories):
        starts[i + 1] = starts[i] + whole.starts[story + 1] - whole.starts[story]
    ids, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1])
    for i, story in enumerate(stories):
        n = _seen(history.group_offsets, history.group_stories, history.groups[story], time)
        for place in range(starts[i], starts[i + 1]):
            entry = whole.starts[story] + place - starts[i]
            df = _seen(history.cell_offsets, history.cell_stories, history.cells[entry], time)
            ids[place] = whole.ids[entry]
            weights[place] = whole.weights[entry] * (history.of_size[n] - history.of_df[df])
        scale_to_unit(weights[starts[i] : starts[i + 1]])
    return Vectors(starts, ids, weights, whole.size)


@kernel
def _pair_score(history: History, earlier: int, later: int, dense: Floats) -> float:
    pair = _vectors_at(history, np.array([earlier, later]), later)
    scatter(pair, 1, dense, 1.0)
    score = dot(pair, 0, dense)
    scatter(pair, 1, dense, 0.0)
    return score


@kernel
def _pair_scores(history: History, earlier: Ints, later: Ints, dense: Floats) -> Floats:
    scores = np.empty(len(earlier))
    for i in range(len(earlier)):
        scores[i] = _pair_score(history, earlier[i], later[i], dense)
    return scores


@kernel
def _topic_scores(
    history: History,
    members: Ints,
    shares: Floats,
    length: int,
    unit: bool,
    stories: Ints,
    dense: Floats,
) -> Floats:
    scores, involved, newest = np.empty(len(stories)), np.empty(len(members) + 1, np.int64), 0
    for i, member in enumerate(members):
        involved[i], newest = member, max(newest, member)
    rows = np.arange(len(members))
    for i, story in enumerate(stories):
        involved[-1] = story
        vectors = _vectors_at(history, involved, max(story, newest))
        ids, weights = combine(vectors, rows, shares, length, unit, dense)
        mean = Vectors(np.array([0, len(ids)]), ids, weights, vectors.size)
        scatter(mean, 0, dense, 1.0)
        scores[i] = dot(vectors, len(members), dense)
        scatter(mean, 0, dense, 0.0)
    return scores


@kernel
def _search(
    history: History,
    rows: Ints,
    earliest: Ints,
    within: Ints,
    best: Ints,
    scores: Floats,
    dense: Floats,
) -> None:
    """With w a weight, L `of_size` and l `of_df`, a squared norm is L²Σw² - 2LΣw²l + Σw²l².

    The three sums are kept for each story, and updated through the postings when a df changes.
    """
    whole, groups, of_df = history.vectors, history.groups, history.of_df
    first, end, time = earliest[rows[0]], rows[-1], history.deadlines[rows[0]]
    weights = np.empty(whole.starts[end] - whole.starts[first])
    stories = np.empty(len(weights), np.uint32)
    offsets = invert(whole, first, end, stories, weights)
    commonness, sums = np.empty(len(weights)), np.zeros((end - first, 3))
    cursors = offsets.copy()
    for story in range(first, end):
        for entry in range(whole.starts[story], whole.starts[story + 1]):
            df = _seen(history.cell_offsets, history.cell_stories, history.cells[entry], time)
            commonness[cursors[whole.ids[entry]]] = of_df[df]
            cursors[whole.ids[entry]] += 1
            for power in range(3):
                sums[story - first, power] += whole.weights[entry] ** 2 * of_df[df] ** power
    sizes, products = np.empty(len(history.group_offsets) - 2), np.empty((end - first, 2))
    for i, query in enumerate(rows):
        for arrival in range(time + 1, history.deadlines[query] + 1):
            for entry in range(whole.starts[arrival], whole.starts[arrival + 1]):
                term, cell = whole.ids[entry], history.cells[entry]
                new = of_df[_seen(history.cell_offsets, history.cell_stories, cell, arrival)]
                for posting in range(offsets[term], offsets[term + 1]):
                    story, old = stories[posting], commonness[posting]
                    if groups[at(first + story)] == groups[arrival]:
                        change = weights[posting] ** 2 * (new - old)
                        sums[story, 1] += change
                        sums[story, 2] += change * (new + old)
                        commonness[posting] = new
        time = history.deadlines[query]
        for group in range(len(sizes)):
            seen = _seen(history.group_offsets, history.group_stories, group, time)
            sizes[group] = history.of_size[seen]
        vector = _vectors_at(history, np.array([query]), query)
        products[:] = 0
        for place, term in enumerate(vector.ids):
            for posting in range(offsets[term], offsets[term + 1]):
                product = vector.weights[place] * weights[posting]
                products[stories[posting], 0] += product
                products[stories[posting], 1] += product * commonness[posting]
        for story in range(query - 1, earliest[query] - 1, -1):
            row, size = story - first, sizes[groups[story]]
            if products[row, 0] == 0 or within[story] != within[query]:
                continue
            product = size * products[row, 0] - products[row, 1]
            squares = size * size * sums[row, 0] - 2 * size * sums[row, 1] + sums[row, 2]
            squares -= 1e-10 * size * size * sums[row, 0]  # what cancellation may have added
            if product >= (scores[i, 0] - MARGIN) * np.sqrt(max(squares, 0.0)):
                offer(best[i], scores[i], story, _pair_score(history, story, query, dense))
