"""Small tables from the user, such as pairs, topics and scores, with their line numbers."""

import csv
import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tdt.base import InputError, reading
from tdt.corpus.arrays import Bools, Floats, Ints
from tdt.corpus.frames import is_frame, to_polars
from tdt.corpus.stories import Stories

TableSource = Any
"""A path, a data frame, or a list of dicts or of tuples."""

_TRUTH = dict.fromkeys(("1", "1.0", "true", "yes", "y", "t", "target"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "n", "f", "nontarget"), False
)


@dataclass(frozen=True)
class Table:
    """Columns of text. Each typed accessor names the line of a value that does not fit."""

    frame: pl.DataFrame
    file: str | None
    lines: Sequence[int]

    def __contains__(self, name: str) -> bool:
        """Whether the table has this column, with anything in it."""
        return name in self.frame and self.frame[name].null_count() < self.frame.height

    def refuse(self, faulty: pl.Series, name: str, cause: str) -> None:
        """Raises for the first faulty row, if any. `{}` in `cause` stands for its value."""
        for row in faulty.arg_true().head(1):
            value = repr(self.frame[name][row] or "")
            raise InputError(cause.replace("{}", value), self.file, self.lines[row])

    def texts(self, name: str) -> pl.Series:
        self.refuse(self.frame[name].is_null(), name, f"the column {name!r} is empty")
        return self.frame[name]

    def positions(self, name: str, stories: Stories) -> Ints:
        found = stories.positions(self.texts(name))
        self.refuse(found.is_null(), name, "unknown id {}: no story has it")
        return found.to_numpy()

    def numbers(self, name: str) -> Floats:
        found = self.frame[name].str.strip_chars().cast(pl.Float64, strict=False)
        self.refuse(~found.is_finite().fill_null(False), name, f"the {name} {{}} is not a number")
        return found.to_numpy()

    def truths(self, name: str) -> Bools:
        words = self.frame[name].str.strip_chars().str.to_lowercase()
        found = words.replace_strict(_TRUTH, default=None, return_dtype=pl.Boolean)
        self.refuse(found.is_null(), name, f"{name!r} must be 1 or 0, or YES or NO, not {{}}")
        return np.asarray(found.to_numpy(), np.bool_)


def read_table(source: TableSource, required: Sequence[str]) -> Table:
    """Reads a TSV file or takes rows from Python. Tuples hold the required columns in order."""
    if isinstance(source, Table):
        table = source
    elif isinstance(source, str | os.PathLike):
        table = _from_file(Path(source))
    else:
        table = _from_python(source, required)
    if missing := [name for name in required if name not in table.frame]:
        found = ", ".join(table.frame.columns) or "none"
        cause = f"the column {missing[0]!r} is missing. The columns are: {found}"
        raise InputError(cause, table.file, 1 if table.file else None)
    if table.frame.height == 0:
        raise InputError("there are no rows", table.file, 2 if table.file else None)
    return table


def _from_python(source: Any, required: Sequence[str]) -> Table:
    if is_frame(source):
        frame = to_polars(source)
    else:
        rows = [
            r if isinstance(r, Mapping) else dict(zip(required, r, strict=False)) for r in source
        ]
        frame = pl.DataFrame(rows, infer_schema_length=None)
    return Table(frame.cast(pl.String), None, range(1, frame.height + 1))


def _from_file(path: Path) -> Table:
    try:
        with reading(path):
            text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("the text is not UTF-8", path, line) from error
    reader = csv.reader(io.StringIO(text, newline=""), delimiter="\t")
    try:
        numbered = [(reader.line_num, row) for row in reader if any(row)]
    except csv.Error as error:
        raise InputError(str(error), path, reader.line_num) from error
    if not numbered:
        raise InputError("the file is empty", path, 1)
    header = [name.strip().lower() for name in numbered.pop(0)[1]]
    for line, row in numbered:
        if len(row) != len(header):
            if any(row[len(header) :]):
                raise InputError(f"{len(row)} cells under {len(header)} column names", path, line)
            row += [""] * (len(header) - len(row))
    columns = {name: [row[i] or None for _, row in numbered] for i, name in enumerate(header)}
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    return Table(frame, str(path), [line for line, _ in numbered])
