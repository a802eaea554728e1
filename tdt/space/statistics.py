"""Collection statistics. This is where the deferral is enforced: no total passes its deadline."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from tdt.corpus import Floats, Groups, Ints, read_only
from tdt.space.counts import Counts
from tdt.space.kernels import at, factorise, fixed, kernel
from tdt.space.vectors import keep_top

Tallies = Mapping[str, Floats]
"""Values of a weighting's own, one for each entry, that are totalled by term just as df is."""


@dataclass(frozen=True, eq=False)
class Statistics:
    """What was known when each story was weighted.

    Attributes:
        df: For each entry, the number of stories that hold its term.
        n: For each story, the number of stories in its collection.
        mean_length: For each story, the mean length of those stories.
        totals: For each entry, the total of each tally over the stories that hold its term.
    """

    df: Floats
    n: Floats
    mean_length: Floats
    totals: Tallies

    @classmethod
    def running(
        cls, counts: Counts, groups: Groups, deadlines: Ints, tallies: Tallies
    ) -> "Statistics":
        """Totals over the stories of each story's group, up to its deadline."""
        cells, size = term_cells(counts, groups)

        def by_term(values: Floats | tuple[()]) -> Floats:
            totals = np.empty(len(cells), np.float32)
            _running(cells, counts.starts, deadlines, fixed(values, np.float32), size, totals)
            return read_only(totals)

        def by_group(values: Floats | tuple[()]) -> Floats:
            rows, totals = fixed(np.arange(len(counts) + 1), np.int64), np.empty(len(counts))
            values, size = fixed(values, np.float32), len(groups.values)
            _running(groups.codes, rows, deadlines, values, size, totals)
            return totals

        n = by_group(())
        totals = {name: by_term(values) for name, values in tallies.items()}
        return cls(by_term(()), n, by_group(counts.lengths) / n, totals)

    def entries(self, counts: Counts, stories: slice) -> "Entries":
        span = slice(counts.starts[stories.start], counts.starts[stories.stop])
        totals = {name: values[span] for name, values in self.totals.items()}
        known = Statistics(self.df[span], self.n[stories], self.mean_length[stories], totals)
        return Entries(counts.batch(stories), known)


@dataclass(frozen=True, eq=False)
class FixedStatistics:
    """Statistics of a training corpus, by term string: for each group, and for the whole.

    A group that training never saw takes the whole. A term that it never saw has a df of 1.
    """

    terms: pl.DataFrame
    collections: pl.DataFrame

    @classmethod
    def learn(cls, counts: Counts, groups: Groups, tallies: Tallies) -> "FixedStatistics":
        terms, collections = [], []
        whole = Groups.single(len(counts))
        for split, keys in ((whole, pl.Series([""])), (groups, _keys(groups))):
            cells = _cell_table(counts, split.codes, keys)
            values = {"df": np.ones(len(counts.ids))} | {
                f"total {k}": v for k, v in tallies.items()
            }
            sums = {name: np.bincount(cells[0], v, cells[1].height) for name, v in values.items()}
            terms.append(cells[1].with_columns(**sums))
            n = np.bincount(split.codes)
            lengths = np.bincount(split.codes, counts.lengths) / n
            collections.append(pl.DataFrame({"group": keys, "n": n, "mean_length": lengths}))
        return cls(pl.concat(terms), pl.concat(collections))

    def applied(self, counts: Counts, groups: Groups) -> Statistics:
        keys = _keys(groups)
        keys = keys.set(~keys.is_in(self.collections["group"].implode()), "")
        sizes = keys.to_frame("group").join(self.collections, "group", maintain_order="left")
        cells, table = _cell_table(counts, groups.codes, keys)
        known = table.join(self.terms, ["group", "term"], "left", maintain_order="left").fill_null(
            0
        )
        columns = {c.name: read_only(c.to_numpy()[cells]) for c in known.drop("group", "term")}
        df = np.maximum(columns.pop("df"), 1)
        n, mean_length = (sizes[name].to_numpy()[groups.codes] for name in ("n", "mean_length"))
        totals = {name.removeprefix("total "): values for name, values in columns.items()}
        return Statistics(df, n.astype(np.float64), mean_length, totals)


@dataclass(frozen=True, eq=False)
class Entries:
    """What a weighting reads: a batch of stories, as arrays with one value for each entry."""

    counts: Counts
    statistics: Statistics

    @cached_property
    def tf(self) -> Floats:
        return read_only(self.counts.tf.astype(np.float64))

    @cached_property
    def df(self) -> Floats:
        return read_only(self.statistics.df.astype(np.float64))

    @cached_property
    def n(self) -> Floats:
        """The number of stories that `df` was counted over."""
        return read_only(self.counts.spread(self.statistics.n))

    @property
    def length(self) -> Floats:
        return self.counts.spread(self.counts.lengths)

    @property
    def mean_length(self) -> Floats:
        return self.counts.spread(self.statistics.mean_length)

    def top(self, weights: Floats, k: int) -> Floats:
        """The weights, zero for all but each story's `k` greatest. The earlier term wins a tie."""
        return keep_top(weights, self.counts.starts, k)


def term_cells(counts: Counts, groups: Groups) -> tuple[Ints, int]:
    """Numbers each term within each group apart: each entry's number, and how many there are."""
    if len(groups.values) == 1:
        return counts.ids, len(counts.vocabulary)
    cells, keys = factorise(_cell_keys(counts, groups.codes))
    return cells, len(keys)


def _cell_keys(counts: Counts, codes: Ints) -> Ints:
    return counts.spread(codes.astype(np.int64) << 32) | counts.ids


def _cell_table(counts: Counts, codes: Ints, keys: pl.Series) -> tuple[Ints, pl.DataFrame]:
    cells, found = factorise(_cell_keys(counts, codes))
    table = {"group": keys[found >> 32], "term": counts.vocabulary[found & 0xFFFFFFFF]}
    return cells, pl.DataFrame(table)


def _keys(groups: Groups) -> pl.Series:
    """Names for the groups. The empty name is left for the whole collection."""
    return pl.Series([repr(value) for value in groups.values])


@kernel
def _running(
    cells: Ints, starts: Ints, deadlines: Ints, values: Floats, size: int, found: Floats
) -> None:
    """Without values, every entry counts 1."""
    totals, counted = np.zeros(size), 0
    for story, deadline in enumerate(deadlines):
        for entry in range(counted, starts[deadline + 1]):
            totals[at(cells[at(entry)])] += values[at(entry)] if len(values) else 1.0
        counted = starts[deadline + 1]
        for entry in range(starts[story], starts[story + 1]):
            found[at(entry)] = totals[at(cells[at(entry)])]
