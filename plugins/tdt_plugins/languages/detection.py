"""Fills in the languages that stories lack."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import polars as pl

import tdt

SAMPLE_PIECES, PIECE_CHARACTERS = 5, 80


@dataclass(frozen=True)
class DetectLanguage(tdt.Annotator):
    """Detects the language of each story that has none, with py3langid. Given languages stay.

    A story without letters keeps no language. Foreign names do not make a story foreign: it is
    English if that suits its lower-case words better.

    Attributes:
        candidates: The languages to choose from. By default, all that have a two-letter code.
        confidence: Below this probability, Latin-script text counts as English, as it does
            without this annotator.
    """

    candidates: tuple[str, ...] = ()
    confidence: tdt.Fraction = 0.5

    def __post_init__(self) -> None:
        if self.candidates:
            _identifier(tuple(self.candidates))

    def needs(self) -> tuple[str, ...]:
        return "title", "text", "language"

    def provides(self) -> tuple[str, ...]:
        return ("language",)

    def annotate(self, stream: tdt.Stream) -> Mapping[str, pl.Series]:
        languages = stream.series("language")
        if not languages.has_nulls():
            return {"language": languages}
        rows = languages.is_null().arg_true()
        # Words alone: a table of figures says nothing about the language.
        words = (
            stream.texts()[rows].str.replace_all(r"[^\p{L}\p{M}'’]+", " ").str.strip_chars(" '’")
        )
        samples = _samples(words)
        latin = 2 * samples.str.count_matches(r"\p{Latin}") >= samples.str.count_matches(r"\p{L}")
        pairs = list(zip(samples, latin, strict=True))
        found = [self._language(*pair) for pair in tdt.progress(pairs, "Detecting languages")]
        return {"language": languages.clone().scatter(rows, pl.Series(found, dtype=pl.String))}

    def _language(self, sample: str, latin: bool) -> str | None:
        if not sample:
            return None
        identifier = _identifier(tuple(self.candidates))
        language, probability = identifier.classify(sample)
        if language == "en" or not latin or "en" not in identifier.labels:
            return tdt.language_code(language)
        if probability < self.confidence:
            return "en"
        chances = dict(identifier.rank(" ".join(filter(str.islower, sample.split()))))
        return "en" if chances["en"] > chances[language] else tdt.language_code(language)


def _samples(texts: pl.Series) -> pl.Series:
    """Pieces from all through a long text, which may begin with another language's menus."""
    text = pl.col("text")
    length = text.str.len_chars().cast(pl.Int64)
    pieces = (
        text.str.slice(length * piece // SAMPLE_PIECES, PIECE_CHARACTERS)
        for piece in range(SAMPLE_PIECES)
    )
    long = length > SAMPLE_PIECES * PIECE_CHARACTERS
    sample = pl.when(long).then(pl.concat_str(pieces, separator=" ")).otherwise(text)
    return texts.to_frame("text").select(sample).to_series()


@cache
def _identifier(candidates: tuple[str, ...]) -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    chosen = [tdt.language_code(name) for name in candidates]
    for name, code in zip(candidates, chosen, strict=True):
        if code not in identifier.labels:
            raise ValueError(tdt.unknown("language", name, identifier.labels))
    # Its longer codes are mostly close kin of big languages, whose stories they would draw away.
    identifier.set_languages(chosen or [code for code in identifier.labels if len(code) == 2])
    return identifier
