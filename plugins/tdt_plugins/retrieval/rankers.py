"""How a query and a document give a score. Each is an inner product over one sparse view."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

import tdt
from tdt_plugins.weightings import Okapi, inquery_idf


class Ranker(tdt.Component, ABC):
    """Weights the documents and the queries, whose inner product orders the documents."""

    kind = "ranker"

    @abstractmethod
    def documents(self, view: tdt.Sparse) -> tdt.Sparse:
        """The system's view, with the weights that this ranker gives to documents."""

    def queries(self, tf: tdt.Floats, df: tdt.Floats, n: int, query: tdt.Ints) -> tdt.Floats:
        """A weight for each entry of the queries. `df` is 0 for a term that no document has."""
        return tf

    def scores(self, products: tdt.Floats) -> tdt.Floats:
        """The scores to report. They must rise with the inner products."""
        return products


@dataclass(frozen=True)
class Bm25Weighting(tdt.Weighting):
    """BM25's weights, with the idf log(1 + (N - df + 0.5) / (df + 0.5)), which is never negative.

    Attributes:
        k1: How slowly the weight levels off as a term recurs.
        b: How fully the weight is corrected for the story's length.
    """

    k1: Annotated[float, Meta(ge=0)] = 1.2
    b: tdt.Fraction = 0.75

    def weigh(self, entries: tdt.Entries, stream: tdt.ViewStream) -> tdt.Floats:
        damping = self.k1 * (1 - self.b + self.b * entries.length / entries.mean_length)
        idf = np.log((entries.n + 1) / (entries.df + 0.5))
        return idf * entries.tf * (self.k1 + 1) / (entries.tf + damping)


@dataclass(frozen=True)
class Bm25(Ranker):
    """The sum of the query terms' BM25 weights. A term that the query repeats counts each time.

    Attributes:
        k1: How slowly the weight levels off as a term recurs.
        b: How fully the weight is corrected for the document's length.
    """

    k1: Annotated[float, Meta(ge=0)] = 1.2
    b: tdt.Fraction = 0.75

    def documents(self, view: tdt.Sparse) -> tdt.Sparse:
        return replace(view, weighting=Bm25Weighting(self.k1, self.b), normalise=False)


@dataclass(frozen=True)
class InQuery(Ranker):
    """InQuery's #sum: the mean over the query's terms of the belief 0.4 + 0.6 x Okapi's weight.

    Attributes:
        default_belief: The belief in a term that a document lacks.
    """

    default_belief: Annotated[float, Meta(ge=0, lt=1)] = 0.4

    def documents(self, view: tdt.Sparse) -> tdt.Sparse:
        return replace(view, weighting=Okapi(), normalise=False)

    def queries(self, tf: tdt.Floats, df: tdt.Floats, n: int, query: tdt.Ints) -> tdt.Floats:
        return tf / np.bincount(query, tf)[query]

    def scores(self, products: tdt.Floats) -> tdt.Floats:
        return self.default_belief + (1 - self.default_belief) * products


@dataclass(frozen=True)
class Cosine(Ranker):
    """The cosine of the query's tf-idf vector and the document's, weighted as the view says."""

    def documents(self, view: tdt.Sparse) -> tdt.Sparse:
        return replace(view, normalise=True)

    def queries(self, tf: tdt.Floats, df: tdt.Floats, n: int, query: tdt.Ints) -> tdt.Floats:
        weights = tf * inquery_idf(np.array(float(n)), np.maximum(df, 1)) * (df > 0)
        norms = np.sqrt(np.bincount(query, weights**2))
        return weights / np.where(norms > 0, norms, 1)[query]
