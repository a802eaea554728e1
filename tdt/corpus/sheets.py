"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import polars as pl

from tdt.base import InputError, unknown
from tdt.corpus import limits
from tdt.corpus.files import open_binary
from tdt.corpus.grid import HEADER_ROWS, Grid, grid_of, header_row, header_strength

_DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')


def read_sheet(
    path: Path, names: Collection[str], sheet: str | None = None, *, exact: bool = False
) -> Grid:
    """The table whose header holds some of `names`. Cells come as text.

    Numbers keep nine decimals, unless `exact` pays for a second reading.
    """
    import fastexcel

    with open_binary(path) as file:
        content = file.read()
    if not content:
        raise InputError("the file is empty", path, 1)
    try:
        _check_size(content, path)
        book = fastexcel.read_excel(content)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(unknown("sheet", sheet, book.sheet_names), path)
        titles = book.sheet_names if sheet is None else [sheet]
        sheets = {title: cells for title in titles if (cells := _cells(book, title)).height}
        if not sheets:
            raise InputError("the file is empty", path, 1)
        title = _chosen(sheets, names, path)
        cells = sheets[title]
        if exact:
            cells = _with_all_decimals(cells, _cells(book, title, "float"))
    except InputError:
        raise
    except (fastexcel.FastExcelError, *_DAMAGED_ARCHIVE) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"this is not a readable xlsx workbook: {cause}", path) from None
    top = header_row(cells.head(HEADER_ROWS).rows(), names)
    lines = pl.int_range(top + 2, cells.height + 1, eager=True)
    return grid_of(cells.row(top), top + 1, cells[top + 1 :], lines, path)


def _cells(book: Any, title: str, dtype: str = "string") -> pl.DataFrame:
    return pl.DataFrame(book.load_sheet(title, header_row=None, skip_rows=0, dtypes=dtype))


def _chosen(sheets: dict[str, pl.DataFrame], names: Collection[str], path: Path) -> str:
    strengths = {
        title: max(header_strength(row, names)[0] for row in cells.head(HEADER_ROWS).rows())
        for title, cells in sheets.items()
    }
    # A cover sheet may well say "Title" or "Date", but not both in one row.
    enough = min(max(strengths.values()), 2)
    tables = [title for title, strength in strengths.items() if strength >= enough]
    if len(tables) > 1 and enough:
        cause = f"several sheets hold a table: {', '.join(tables)}. Choose one with --sheet"
        raise InputError(cause, path)
    return tables[0]


def _with_all_decimals(texts: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(
        number.cast(pl.String).zip_with(
            (text.cast(pl.Float64, strict=False) != number).fill_null(False), text
        )
        for text, number in zip(texts, numbers, strict=True)
    )


def _check_size(content: bytes, path: Path) -> None:
    """Refuses a workbook that would not fit in memory, before the library tries."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > limits.expansion_limit(len(content)):
            raise InputError(limits.EXPANDS_TOO_FAR, path)
        for part in parts:
            columns, rows = {b"A"}, 1
            with archive.open(part) as file:  # reading it all also checks its stated size
                while block := file.read(limits.MIB):
                    if found := _FILLED_CELL.findall(block):
                        columns.update(column for column, _ in found)
                        rows = max(rows, int(found[-1][1]))
            last = max(columns, key=lambda letters: (len(letters), letters))
            width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(last)))
            if width * rows > limits.SHEET_CELLS:
                cause = (
                    f"a sheet may span at most {limits.SHEET_CELLS:,} cells, but one reaches "
                    f"column {last.decode()} and row {rows:,}. Clear any stray cells"
                )
                raise InputError(cause, path)
