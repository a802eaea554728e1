"""A function of the term frequency, times InQuery's idf."""

from dataclasses import dataclass

import numpy as np

import tdt


def inquery_idf(n: tdt.Floats, df: tdt.Floats) -> tdt.Floats:
    return np.log((n + 0.5) / df) / np.log(n + 1)


@dataclass(frozen=True)
class TfIdf(tdt.Weighting):
    """Raw tf times log((N + 0.5) / df) / log(N + 1).

    Attributes:
        top: Keeps only this many of a story's terms, those of greatest weight.
    """

    top: tdt.Count | None = None

    def tf(self, entries: tdt.Entries) -> tdt.Floats:
        return entries.tf

    def weigh(self, entries: tdt.Entries, stream: tdt.ViewStream) -> tdt.Floats:
        weights = self.tf(entries) * inquery_idf(entries.n, entries.df)
        return weights if self.top is None else entries.top(weights, self.top)

    def idf_parts(self, numbers: tdt.Ints) -> tuple[tdt.Floats, tdt.Floats]:
        return np.log(numbers + 0.5), np.log(numbers)


@dataclass(frozen=True)
class LogTfIdf(TfIdf):
    """1 + log(tf), times InQuery's idf."""

    def tf(self, entries: tdt.Entries) -> tdt.Floats:
        # A filter may leave fractions of an occurrence, which must not weigh less than nothing.
        return np.minimum(entries.tf, 1) + np.log(np.maximum(entries.tf, 1))


@dataclass(frozen=True)
class Okapi(TfIdf):
    """tf / (tf + 0.5 + 1.5 length / mean length), times InQuery's idf."""

    def tf(self, entries: tdt.Entries) -> tdt.Floats:
        return entries.tf / (entries.tf + 0.5 + 1.5 * entries.length / entries.mean_length)
