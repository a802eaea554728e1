"""Gives every story an English text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

import tdt
from tdt_plugins.languages.dictionary import Dictionary

_LETTER = r"\p{L}"


@dataclass(frozen=True)
class Translate(tdt.Annotator):
    """Provides the column `english`: an English story's own text, or else a translation.

    A language that has a dictionary is translated by it, and any other by the stories'
    `translation` field. A story with neither a language nor a translation counts as English.

    Attributes:
        dictionaries: A table for each language, with `file`, and optionally `encoding`, `top`
            (the most English words that a story keeps) and `factor` (what summed probabilities
            are multiplied by).
        untranslated: What a story with no way into English causes. "error" stops the run;
            "error-if-mixed" stops it only if the stream has several languages; "unrelated"
            leaves its English empty, so that it matches nothing there.
    """

    dictionaries: dict[str, Dictionary] = field(default_factory=dict)
    untranslated: Literal["error", "error-if-mixed", "unrelated"] = "error"

    def __post_init__(self) -> None:
        for name in self.dictionaries:
            if (code := tdt.language_code(name)) != name or code == "en":
                hint = f": write {code!r}" if code not in (None, "en") else ""
                raise ValueError(f"dictionaries: {name!r} is not a foreign language's code{hint}")

    def needs(self) -> tuple[str, ...]:
        return "title", "text", "language", "translation"

    def provides(self) -> tuple[str, ...]:
        return ("english",)

    def annotate(self, stream: tdt.Stream) -> Mapping[str, pl.Series]:
        language, own, given = pl.col("language"), pl.col("own"), pl.col("translation")
        stories = pl.DataFrame([stream.series("language"), stream.series("translation")])
        tags = stream.stories.frame["language"]
        stories = stories.with_columns(own=stream.texts(), id=stream.stories.ids, tag=tags)
        stories = stories.with_columns(
            worded=own.str.contains(_LETTER),
            translation=pl.when(given.str.strip_chars() != "").then(given),
        )
        english = stories.select(
            pl.when(language == "en")
            .then(own)
            .when(language.is_null() | ~pl.col("worded"))
            .then(given.fill_null(own))
            .otherwise(given)
        ).to_series()
        for code, dictionary in self.dictionaries.items():
            rows = stories.select((language == code) & pl.col("worded")).to_series().arg_true()
            if dictionary.file is None:  # the system asks for one, so `translation` will not do
                english.scatter(rows, None)
            elif len(rows):
                english.scatter(rows, dictionary.translate(stories["own"][rows], code))
        if english.has_nulls():
            self._check(stories.filter(english.is_null()), stories.filter("worded"), stream)
        return {"english": english}

    def _check(self, missing: pl.DataFrame, worded: pl.DataFrame, stream: tdt.Stream) -> None:
        mixed = worded["language"].n_unique() > 1
        if self.untranslated == "error" or (self.untranslated == "error-if-mixed" and mixed):
            story, code, tag = missing.select("id", "language", "tag").row(0)
            guess = "" if tag else "That language was detected. If it is wrong, give a 'language'. "
            given = (
                "" if code in self.dictionaries else "Give it a 'translation', or a dictionary. "
            )
            raise tdt.InputError(
                f"story {story!r} is in {code!r} and has no English to be compared in "
                f"({missing.height:,} of {len(stream):,} stories have none). {guess}{given}"
                f"Name a dictionary with --set annotators.english.dictionaries.{code}.file=FILE, "
                "or let such stories match nothing in English with "
                "--set annotators.english.untranslated=unrelated",
                stream.stories.name,
            )
