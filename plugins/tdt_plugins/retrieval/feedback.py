"""Blind feedback: a query takes in terms from the documents that it finds first."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

import tdt
from tdt_plugins.retrieval.collection import Bags, Collection


@dataclass(frozen=True)
class Feedback(tdt.Component, ABC):
    """Adds the terms whose weights in the top documents have the greatest sums.

    Attributes:
        documents: How many of the best documents, or windows, are taken to be relevant.
        terms: How many terms are added. The query's own terms may be among them.
    """

    kind = "feedback"

    documents: tdt.Count = 10
    terms: tdt.Count = 10

    @abstractmethod
    def added(self, offered: Bags, original: Bags) -> tdt.Floats:
        """The frequency that each offered term adds to its query. `offered.tf` holds the sums."""

    def trust(self, products: tdt.Floats) -> tdt.Floats:
        """How much each top document counts, from its match, in a row for each query."""
        return np.ones_like(products)

    def expanded(self, bags: Bags, collection: Collection) -> Bags:
        offered = self._offered(bags, collection)
        offered = offered._replace(tf=self.added(offered, bags))
        query, term, tf = (np.append(a, b) for a, b in zip(bags[:3], offered[:3], strict=True))
        order = np.argsort(query, kind="stable")
        return _summed(Bags(query[order], term[order], tf[order], bags.queries))

    def _offered(self, bags: Bags, collection: Collection) -> Bags:
        found, vectors = collection.best(bags, self.documents), collection.view.vectors
        hit = found.stories >= 0
        first, sizes = (
            vectors.starts[found.stories[hit]],
            np.diff(vectors.starts)[found.stories[hit]],
        )
        entries = np.arange(sizes.sum()) + np.repeat(first - np.cumsum(sizes) + sizes, sizes)
        query = np.repeat(np.nonzero(hit)[0], sizes)
        weights = vectors.weights[entries] * np.repeat(self.trust(found.scores)[hit], sizes)
        sums = _summed(Bags(query, vectors.ids[entries], weights, bags.queries))
        # The sort is stable, so of two equal terms the one that the better document has first wins.
        order = np.lexsort((-sums.tf, sums.query))
        kept = order[np.arange(len(order)) - np.searchsorted(sums.query, sums.query) < self.terms]
        return Bags(sums.query[kept], sums.term[kept], sums.tf[kept], bags.queries)


@dataclass(frozen=True)
class Concatenated(Feedback):
    """Appends each feedback term to the query once, without weights, as Levow (2004) did.

    Attributes:
        documents: How many of the best documents, or windows, are taken to be relevant.
        terms: How many terms are added. The query's own terms may be among them.
    """

    def added(self, offered: Bags, original: Bags) -> tdt.Floats:
        return np.ones(len(offered.tf))


@dataclass(frozen=True)
class Weighted(Feedback):
    """Adds terms in proportion to their weights. A better document counts for more.

    Attributes:
        documents: How many of the best documents, or windows, are taken to be relevant.
        terms: How many terms are added. The query's own terms may be among them.
        share: The part of the new query's weight that the added terms hold.
    """

    terms: tdt.Count = 20
    share: Annotated[float, Meta(gt=0, lt=1)] = 0.3

    def trust(self, products: tdt.Floats) -> tdt.Floats:
        return products

    def added(self, offered: Bags, original: Bags) -> tdt.Floats:
        lengths = np.bincount(original.query, original.tf, original.queries)[offered.query]
        parts = offered.tf / np.bincount(offered.query, offered.tf)[offered.query]
        return parts * lengths * self.share / (1 - self.share)


def _summed(bags: Bags) -> Bags:
    """One entry for each term of each query, in the order of their first entries."""
    cells, keys = tdt.factorise(bags.query.astype(np.int64) << 32 | bags.term + 1)
    sums = np.bincount(cells, bags.tf).astype(np.float64)
    return Bags(keys >> 32, (keys & 0xFFFFFFFF) - 1, sums, bags.queries)
