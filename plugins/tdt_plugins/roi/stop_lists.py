"""Vector pruning: each story loses the terms that are common in stories of its class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl
from msgspec import Meta

import tdt
from tdt import at
from tdt_plugins.roi.reading import analyzed

LONGEST_LIST = 1000


@dataclass(frozen=True)
class StopLists:
    """Each class's most frequent terms outside entities, and the analyzer that made them."""

    analyzer: tdt.Analyzer
    terms: Mapping[str, tuple[str, ...]]


def frequent_terms(
    terms: tdt.Terms, labels: tdt.Ints, classes: Sequence[str]
) -> dict[str, tuple[str, ...]]:
    """Each class's terms by falling frequency, and alphabetically where that is equal."""
    label_of, lists = labels[terms.story], {}
    for label, name in enumerate(classes):
        counts = np.bincount(terms.ids[label_of == label])
        used = np.flatnonzero(counts)
        table = pl.DataFrame({"count": counts[used], "term": terms.vocabulary[used]})
        ranked = table.sort("count", "term", descending=[True, False])
        lists[name] = tuple(ranked["term"].head(LONGEST_LIST))
    return lists


@dataclass(frozen=True)
class RoiStopList(tdt.Filter):
    """Drops the words on the stop list of the story's class. An unclassified story keeps all.

    The lists come with the classifier's model, so they always have its classes.

    Attributes:
        size: How many of a class's most frequent terms outside entities are dropped.
        column: The classifier's column.
    """

    size: Annotated[int, Meta(ge=0, le=LONGEST_LIST)] = 300
    column: str = "roi"

    def needs(self) -> tuple[str, ...]:
        return self.column, f"{self.column}_stop_lists"

    def terms(self, terms: tdt.Terms, stream: tdt.ViewStream) -> tdt.Terms:
        lists = stream.annotations.get(f"{self.column}_stop_lists")
        if not isinstance(lists, StopLists) or not lists.terms:
            cause = "roi-stoplist needs a classifier with stop lists."
            raise tdt.InputError(f"{cause} Give stories with a 'category' with --train.")
        classes = stream.groups(self.column)
        if lists.analyzer == stream.analyzer:
            return terms.keep(self._unlisted(terms, classes, lists))
        # The lists hold another analyzer's terms, so they reach this view through the tokens.
        languages = stream.languages.values
        language = languages[0] if len(languages) == 1 else None
        theirs = analyzed(stream, lists.analyzer, stream.field, language)
        kept = np.ones(len(stream.tokens(stream.field).ids), np.bool_)
        kept[theirs.tokens[~self._unlisted(theirs, classes, lists)]] = False
        return terms.keep(kept[terms.tokens])

    def _unlisted(self, terms: tdt.Terms, classes: tdt.Groups, lists: StopLists) -> tdt.Bools:
        chosen = [lists.terms.get(name, ())[: self.size] for name in classes.values]
        listed = pl.Series([term for own in chosen for term in own], dtype=pl.String)
        places = tdt.places_in(terms.vocabulary, listed)
        codes = np.repeat(np.arange(len(chosen)), [len(own) for own in chosen])
        allowed = np.ones((len(chosen), len(terms.vocabulary)), np.bool_)
        allowed[codes[places >= 0], places[places >= 0]] = False
        return _looked_up(allowed, classes.codes, terms.ids, terms.starts)


@tdt.kernel
def _looked_up(table: tdt.Bools, codes: tdt.Ints, ids: tdt.Ints, starts: tdt.Ints) -> tdt.Bools:
    found = np.empty(len(ids), np.bool_)
    for story, code in enumerate(codes):
        row = table[code]
        for i in range(starts[story], starts[story + 1]):
            found[at(i)] = row[at(ids[at(i)])]
    return found
