"""Plain tables for a terminal or a spreadsheet. Whatever is in a cell stays text."""

import io
import shutil
from collections.abc import Container, Mapping, Sequence
from typing import Any

import polars as pl

from tdt.base import printable
from tdt.evaluation import Measures

NARROWEST, WIDEST = 100, 1000
PIPED_SIZE = 200, 24
FORMULA = r"^(\s*[=+\-@])"


def text_table(
    rows: Sequence[Mapping[str, Any]], figures: Container[str] = (), *, wrap: bool = True
) -> str:
    """Numbers are aligned to the right, and so are the columns of text named in `figures`."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if not rows:
        return "(none)"
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="")
    for name in rows[0]:
        numeric = name in figures or any(isinstance(row[name], int | float) for row in rows)
        justify = "right" if numeric else "left"
        table.add_column(Text(printable(name)), justify=justify, no_wrap=numeric, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row.values()))
    width = (
        max(shutil.get_terminal_size(fallback=PIPED_SIZE).columns, NARROWEST) if wrap else WIDEST
    )
    Console(
        file=(text := io.StringIO()), width=width, color_system=None, force_jupyter=False
    ).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def for_spreadsheets(table: pl.DataFrame) -> pl.DataFrame:
    """Each text on one line, and after an apostrophe if a spreadsheet would run it as a formula."""
    texts = pl.col(pl.String).str.replace_all(r"[\x00-\x1f]+", " ").str.replace(FORMULA, "'${1}")
    return table.with_columns(texts)


def measures_text(measures: Measures) -> str:
    rows = measures.summary()
    table = text_table(rows) if rows else "No costs: the trials lack targets or non-targets."
    return "\n".join([table, "", *map(printable, measures.notes)])


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.4f}"
    return f"{value:,}" if type(value) is int else printable(value)
