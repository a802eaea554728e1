"""Stories given one by one, as dicts, turned into columns."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import chain
from typing import Any

import msgspec
import polars as pl

from tdt.base import InputError
from tdt.corpus.columns import LIST_COLUMNS, TEXT_COLUMNS, build_stories
from tdt.corpus.stories import Stories


@dataclass
class Records:
    """Collects dicts a batch at a time, so that only one batch is ever held as Python objects."""

    file: str | None = None
    _frames: list[pl.DataFrame] = field(default_factory=list)
    _lines: list[int] = field(default_factory=list)

    def add(self, records: Sequence[Any], lines: Iterable[int] | None = None) -> None:
        """Adds a batch. `lines` says where each record stands in the file."""
        done = len(self._lines)
        self._lines += range(done + 1, done + len(records) + 1) if lines is None else lines
        for record, line in zip(records, self._lines[done:], strict=True):
            if type(record) is not dict and not isinstance(record, Mapping):
                cause = f"a story must be an object with named fields, not {type(record).__name__}"
                raise InputError(cause, self.file, line)
        names = dict.fromkeys(chain.from_iterable(records))
        columns = [self._column(str(n), [r.get(n) for r in records], done) for n in names]
        self._frames.append(pl.DataFrame(columns, height=len(records)))

    def stories(self) -> Stories:
        return build_stories(stacked(self._frames), self.file, self._lines)

    def _column(self, name: str, values: list[Any], done: int) -> pl.Series:
        if set(map(type, values)) <= {str, type(None)}:
            if name in LIST_COLUMNS:
                return _lists(name, values)
            return (
                _strings(name, values)
                if any(v is not None for v in values)
                else _nulls(name, values)
            )
        if name in LIST_COLUMNS:
            return _lists(name, values)
        values = [None if _missing(value) else value for value in values]
        if name not in TEXT_COLUMNS:
            return _any_values(name, values)
        for value, line in zip(values, self._lines[done:], strict=True):
            if name in ("id", "text", "title") and isinstance(value, list | dict):
                cause = f"{name!r} must be text, not a {type(value).__name__}"
                raise InputError(cause, self.file, line)
        return _strings(name, [_text(value) for value in values])


def stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The frames one below the other. A column whose types cannot be reconciled becomes text."""
    for name in dict.fromkeys(chain.from_iterable(frame.columns for frame in frames)):
        types = {frame.schema[name] for frame in frames if name in frame} - {pl.Null()}
        if len(types) > 1 and not all(map(_holds_numbers, types)):
            frames = [
                frame.with_columns(_strings(name, [_text(v) for v in frame[name].to_list()]))
                if name in frame
                else frame
                for frame in frames
            ]
    return pl.concat(frames, how="diagonal_relaxed", rechunk=False) if frames else pl.DataFrame()


def _holds_numbers(dtype: Any) -> bool:
    return bool(_holds_numbers(dtype.inner) if isinstance(dtype, pl.List) else dtype.is_numeric())


def _missing(value: Any) -> bool:
    """pandas marks a gap with NaN, and writes that into JSON."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # a gap turns pandas' whole numbers into floats
    if isinstance(value, list | dict):
        return msgspec.json.encode(value, enc_hook=str).decode()
    return str(value)


def _nulls(name: str, values: list[Any]) -> pl.Series:
    return pl.Series(name, values, pl.Null)


def _strings(name: str, values: list[str | None]) -> pl.Series:
    try:
        return pl.Series(name, values, pl.String)
    except UnicodeEncodeError:  # half of an emoji, left by a scraper that cut the text short
        return pl.Series(name, [v and v.encode(errors="replace").decode() for v in values])


def _lists(name: str, values: list[Any]) -> pl.Series:
    """Labels: a list of them, or a single one."""
    lists = [
        [_text(label) for label in value if not _missing(label)]
        if isinstance(value, Iterable) and not isinstance(value, str)
        else [] if _missing(value) else [_text(value)]
        for value in values
    ]  # fmt: skip
    return pl.DataFrame([(labels,) for labels in lists], {name: pl.List(pl.String)}, orient="row")[
        name
    ]


def _any_values(name: str, values: list[Any]) -> pl.Series:
    """A column of the user's own, in a type that loses nothing: at worst, JSON text."""
    values = [value.tolist() if hasattr(value, "tolist") else value for value in values]
    present = [value for value in values if value is not None]
    types = set(map(type, present))
    inner = set(map(type, chain.from_iterable(present))) if types == {list} else None
    try:
        if types == {int, float}:
            return pl.Series(name, values, pl.Float64)
        if inner is not None and float in inner and inner <= {int, float, type(None)}:
            return pl.Series(name, values, pl.List(pl.Float64))
        if len(types) <= 1 and dict not in types and dict not in (inner or ()):
            column = pl.Series(name, values)
            if column.dtype != pl.Object:
                return column
    except (TypeError, OverflowError, UnicodeEncodeError, pl.exceptions.PolarsError):
        pass
    return _strings(name, [_text(value) for value in values])
