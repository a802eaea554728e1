"""The analyzer for any language, and the stop lists of languages other than English."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import tdt

# The package's lists hold some words that news turns on, such as "state" and "ceasefire".
_NEWS_WORDS = {
    "ar": "زيارة لقاء قوة وقف للامم",
    "es": "estado estados trabajo poder verdad",
    "fr": "état",
    "it": "stato",
    "pt": "estado povo",
}


@dataclass(frozen=True)
class Plain(tdt.Analyzer):
    """Every word is a term, with its case folded."""

    def terms(self, words: Sequence[str], language: str | None) -> Sequence[str | None]:
        return [word.casefold() for word in lowered(words)]


def lowered(words: Sequence[str]) -> list[str]:
    """In lower case, with every script's digits as 0 to 9, and İ as a plain i."""
    return [word.lower() if word.isascii() else _lowered(word) for word in words]


def _lowered(word: str) -> str:
    if not word.isalpha():
        word = "".join(str(unicodedata.decimal(character, character)) for character in word)
    return word.replace("İ", "i").lower()


@cache
def stop_list(language: str) -> frozenset[str]:
    """The `stop-words` package's list for a language; empty if it has none."""
    import stop_words

    name = "nb" if language == "no" else language
    listed = stop_words.get_stop_words(name) if name in stop_words.LANGUAGE_MAPPING else ()
    words = lowered([unicodedata.normalize("NFKC", word) for word in listed])
    return frozenset(words).difference(_NEWS_WORDS.get(language, "").split())
