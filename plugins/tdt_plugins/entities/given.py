"""Entities that the stories themselves list."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import tdt
from tdt_plugins.entities.base import Recogniser, in_spans

_BETWEEN_NAMES = re.compile(r"""[;|]|['"],""")  # the last is in a list as pandas writes it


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
        named, names, spans = [], [], []
        lengths = stream.parts(self.field)[:, -1].str.len_chars().fill_null(0).to_numpy()
        for story, value in enumerate(stream.series(self.source).to_list()):
            for item in _items(value):
                match item:
                    case {"start": int(start), "end": int(end)}:
                        if not 0 <= start <= end <= lengths[story]:
                            raise self._error(stream, story, "has a span that is outside its text")
                        spans.append((story, start, end))
                    case str(name) | {"text": str(name)}:
                        named.append(story)
                        names.append(name)
                    case _ if item is not None:
                        cause = "must list names, or tables with 'text' or with 'start' and 'end'"
                        raise self._error(stream, story, cause)
        marks = np.zeros(len(tokens.ids), np.bool_)
        if names:
            marks |= _mentions(tokens, np.array(named, np.int64), pl.Series(names))
        if spans:
            stories, starts, ends = np.array(spans, np.int64).T
            titles = (stream.texts(self.field).str.len_chars().to_numpy() - lengths)[stories]
            marks |= in_spans(stream, self.field, stories, titles + starts, titles + ends)
        return marks

    def _error(self, stream: tdt.Stream, story: int, cause: str) -> tdt.InputError:
        place = f"the {self.source!r} of story {stream.stories.ids[story]!r}"
        return tdt.InputError(f"{place} {cause}", stream.stories.name)


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        if value.startswith(("[", "{")):  # readers keep nested values as JSON
            with suppress(ValueError, RecursionError):
                return _items(json.loads(value))
        return _BETWEEN_NAMES.split(value)
    return value if isinstance(value, list) else [value]


def _mentions(tokens: tdt.Tokens, stories: tdt.Ints, names: pl.Series) -> tdt.Bools:
    listed = tdt.Tokens.of(names)
    numbers: dict[str, int] = {}

    def folded(of: tdt.Tokens) -> tdt.Ints:
        words = [numbers.setdefault(word.casefold(), len(numbers)) for word in of.words]
        return np.array(words, np.int32)[of.ids]

    return _search(folded(tokens), tokens.starts, folded(listed), listed.starts, stories)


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
