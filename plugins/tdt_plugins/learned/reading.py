"""Puts translations in the place of their originals, so that one view serves all languages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

import tdt


@dataclass(frozen=True)
class PreferTranslation(tdt.Annotator):
    """A story that has an English `translation` is read in that. The others stay as they are."""

    overlay = True

    def needs(self) -> tuple[str, ...]:
        return ("title", "text", "language", "translation")

    def provides(self) -> tuple[str, ...]:
        return ("title", "text", "language")

    def annotate(self, stream: tdt.Stream) -> Mapping[str, Any]:
        translated = pl.col("translation").str.contains(r"\S") & pl.col("language").ne_missing("en")
        stand_ins = {"title": pl.lit(None), "text": pl.col("translation"), "language": pl.lit("en")}
        columns = {n: pl.when(translated).then(new).otherwise(n) for n, new in stand_ins.items()}
        given = pl.DataFrame([stream.series(name).cast(pl.String) for name in self.needs()])
        return given.select(**columns).to_dict()
