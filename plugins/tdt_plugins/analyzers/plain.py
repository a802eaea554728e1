"""The analyzer for any language, and the stop lists of languages other than English."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import tdt


@dataclass(frozen=True)
class Plain(tdt.Analyzer):
    """Every word is a term, with its case folded."""

    def terms(self, words: Sequence[str], language: str | None) -> Sequence[str | None]:
        return [word.casefold() for word in words]


@cache
def stop_list(language: str) -> frozenset[str]:
    """The `stop-words` package's list for a language; empty if it has none."""
    import stop_words

    name = "nb" if language == "no" else language
    listed = stop_words.get_stop_words(name) if name in stop_words.LANGUAGE_MAPPING else ()
    return frozenset(unicodedata.normalize("NFKC", word).lower() for word in listed)
