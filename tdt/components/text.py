"""The kinds that make a sparse view: analyzer, filter and weighting."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from tdt.components.base import Component
from tdt.corpus import Floats, Groups, Ints
from tdt.space import Counts, Entries, Stream, Terms, Tokens


class Analyzer(Component, ABC):
    """Turns words into terms."""

    kind = "analyzer"

    @abstractmethod
    def terms(self, words: Sequence[str], language: str | None) -> Sequence[str | None]:
        """Each distinct word's term, or None to drop it. Words keep their case."""

    def extra_terms(self, tokens: Tokens, terms: Terms) -> Terms | None:
        """Further terms that are not one to a word, such as bigrams. `terms` holds the others."""
        return None

    def analyze(self, tokens: Tokens, languages: Groups | None = None) -> Terms:
        terms = tokens.to_terms(self.terms, languages)
        extra = self.extra_terms(tokens, terms)
        return terms if extra is None else terms.join(extra)


@dataclass(frozen=True, eq=False, kw_only=True)
class ViewStream(Stream):
    """The stream as a filter or a weighting sees it, with the settings of their view.

    Attributes:
        field: The text that the view reads; `tokens(field)` are the tokens that its terms cite.
        languages: The language that each story is analyzed in.
        terms: Gives the terms after the filters that come before this component.
        counts: The same for the counts.
    """

    field: str
    analyzer: Analyzer
    languages: Groups
    terms: Callable[[], Terms]
    counts: Callable[[], Counts]


class Filter(Component):
    """Changes or drops terms. Override either method; all `terms` run before any `counts`."""

    kind = "filter"

    def terms(self, terms: Terms, stream: ViewStream) -> Terms:
        """Works on occurrences, which know their tokens."""
        return terms

    def counts(self, counts: Counts, stream: ViewStream) -> Counts:
        """Works on each story's bag of terms, which is faster where tokens do not matter."""
        return counts


class Weighting(Component, ABC):
    """Turns counts and statistics into weights."""

    kind = "weighting"

    @abstractmethod
    def weigh(self, entries: Entries, stream: ViewStream) -> Floats:
        """A weight for each entry of a batch of stories. Zero drops the term."""

    def tallies(self, counts: Counts, stream: ViewStream) -> Mapping[str, Floats]:
        """Values for each entry, to be totalled by term into `entries.statistics.totals`."""
        return {}

    def idf_parts(self, numbers: Ints) -> tuple[Floats, Floats] | None:
        """Tables with idf proportional to `first[N] - second[df]`. Current statistics need them."""
        return None
