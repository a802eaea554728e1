"""The terms that dictionaries are keyed by, so that inflected words find their entries."""

from collections.abc import Sequence

import numpy as np

import tdt

STOPPED = "\0"  # begins the term of a stop word


def word_terms(tokens: tdt.Tokens, analyzer: tdt.Analyzer, language: str) -> tdt.Terms:
    """A term for every token: its stem, the character itself in Han, or a marked stop word."""

    def terms(words: Sequence[str], _: str | None) -> list[str]:
        stems = analyzer.terms(words, language)
        return [
            word if tdt.is_unspaced(word) else stem or STOPPED + word.lower()
            for word, stem in zip(words, stems, strict=True)
        ]

    return tokens.to_terms(terms)


def is_content(terms: tdt.Terms) -> tdt.Bools:
    """For each occurrence of `word_terms`, whether it is more than a stop word."""
    return np.asarray(~terms.vocabulary.str.starts_with(STOPPED).to_numpy()[terms.ids])
