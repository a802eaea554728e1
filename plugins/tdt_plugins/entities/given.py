"""Entities that the stories themselves list."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

import tdt
from tdt_plugins.entities.base import Recogniser, in_spans


@dataclass(frozen=True, kw_only=True)
class GivenEntities(Recogniser):
    """Marks the names that a column of the input lists, such as another recogniser's output.

    A story's value is a list of names, one text with ";" or "|" between them, or a list of tables.
    A name marks each of its mentions in that story, in any case. A table has the name as `text`,
    or marks one mention by `start` and `end`, which count characters of the story's `text`.

    Attributes:
        source: The column that lists them.
    """

    source: str = "entities"

    @classmethod
    def example(cls, folder: Path) -> dict[str, str]:
        return {"source": "title"}

    def needs(self) -> tuple[str, ...]:
        return *super().needs(), self.source

    def mark(self, stream: tdt.Stream, tokens: tdt.Tokens) -> tdt.Bools:
        column = stream.series(self.source)
        if column.dtype == pl.String:
            column = column.str.extract_all(r"[^;|]+")
        elif column.dtype == pl.Null:
            column = column.cast(pl.List(pl.String))
        if not isinstance(column.dtype, pl.List):
            raise self._error(stream, f"must hold lists of names, not {column.dtype}")
        listed = pl.DataFrame({"item": column}).with_row_index("story")
        listed = listed.filter(pl.col("item").list.len() > 0).explode("item").drop_nulls()
        names = listed["item"]
        if isinstance(names.dtype, pl.Struct):
            tables = names.struct.unnest()
            if "start" in tables and "end" in tables:
                return self._at_offsets(stream, listed["story"], tables)
            if "text" not in tables:
                raise self._error(stream, "holds tables with neither 'text' nor 'start' and 'end'")
            names = tables["text"]
        if names.dtype.is_nested():
            raise self._error(stream, f"must hold lists of names, not of {names.dtype}")
        return _mentions(tokens, listed["story"].to_numpy(), names.cast(pl.String))

    def _at_offsets(self, stream: tdt.Stream, stories: pl.Series, spans: pl.DataFrame) -> tdt.Bools:
        body = stream.parts(self.field)[:, -1].str.len_chars().fill_null(0)[stories]
        start, end = (spans[name].cast(pl.Int64, strict=False) for name in ("start", "end"))
        inside = ((start >= 0) & (start <= end) & (end <= body)).fill_null(False)
        for row in (~inside).arg_true().head(1):
            story = stream.stories.ids[stories[row]]
            raise self._error(stream, f"of story {story!r} has a span that is not inside its text")
        title = stream.texts(self.field).str.len_chars()[stories] - body
        spans_at = (series.to_numpy() for series in (stories, title + start, title + end))
        return in_spans(stream, self.field, *spans_at)

    def _error(self, stream: tdt.Stream, cause: str) -> tdt.InputError:
        return tdt.InputError(f"the column {self.source!r} {cause}", stream.stories.name)


def _mentions(tokens: tdt.Tokens, stories: tdt.Ints, names: pl.Series) -> tdt.Bools:
    listed = tdt.Tokens.of(names)
    numbers: dict[str, int] = {}

    def folded(of: tdt.Tokens) -> tdt.Ints:
        words = [numbers.setdefault(word.casefold(), len(numbers)) for word in of.words]
        return np.array(words, np.int32)[of.ids]

    rows = stories.astype(np.int64)
    return _search(folded(tokens), tokens.starts, folded(listed), listed.starts, rows)


@tdt.kernel
def _search(
    words: tdt.Ints, starts: tdt.Ints, names: tdt.Ints, name_starts: tdt.Ints, stories: tdt.Ints
) -> tdt.Bools:
    marks = np.zeros(len(words), np.bool_)
    for i, story in enumerate(stories):
        name = names[name_starts[i] : name_starts[i + 1]]
        for first in range(starts[story], starts[story + 1] - len(name) + 1 if len(name) else 0):
            if words[tdt.at(first)] == name[0] and (words[first : first + len(name)] == name).all():
                marks[first : first + len(name)] = True
    return marks
