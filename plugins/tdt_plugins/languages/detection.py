"""Fills in the languages that stories lack."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import polars as pl

import tdt

SAMPLE_CHARACTERS = 400


@dataclass(frozen=True)
class DetectLanguage(tdt.Annotator):
    """Detects the language of each story that has none, with py3langid. Given languages stay.

    A story without letters keeps no language.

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
        samples = words.str.head(SAMPLE_CHARACTERS)
        latin = 2 * samples.str.count_matches(r"\p{Latin}") >= samples.str.count_matches(r"\p{L}")
        pairs = list(zip(samples, latin, strict=True))
        found = [self._language(*pair) for pair in tdt.progress(pairs, "Detecting languages")]
        return {"language": languages.clone().scatter(rows, pl.Series(found, dtype=pl.String))}

    def _language(self, sample: str, latin: bool) -> str | None:
        if not sample:
            return None
        language, probability = _identifier(tuple(self.candidates)).classify(sample)
        english_allowed = not self.candidates or "en" in map(tdt.language_code, self.candidates)
        unsure = latin and english_allowed and probability < self.confidence
        return "en" if unsure else tdt.language_code(language)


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
