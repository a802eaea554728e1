"""From a reader's columns to `Stories`: the standard types, one story an id, and stream order."""

from collections.abc import Callable, Sequence

import polars as pl

from tdt.base import InputError
from tdt.corpus.languages import language_code
from tdt.corpus.stories import Stories
from tdt.corpus.times import parse_times

TEXT_COLUMNS = (
    *("id", "time", "title", "text", "language", "source"),
    *("category", "translation", "medium", "file"),
)
LIST_COLUMNS = ("topics", "brief")

ErrorAt = Callable[[int, str], InputError]


def build_stories(
    frame: pl.DataFrame, file: str | None = None, lines: Sequence[int] | None = None
) -> Stories:
    """Checks and orders a reader's rows. `lines` says where each row stands in the file."""

    def error_at(row: int, cause: str) -> InputError:
        return InputError(cause, file, row + 1 if lines is None else lines[row])

    if frame.height == 0:
        raise InputError("there are no stories", file, 1 if file else None)
    if "text" not in frame and "title" not in frame:
        found = ", ".join(frame.columns) or "none"
        raise error_at(0, f"stories need a 'text' or a 'title' field. The fields are: {found}")
    frame = _with_standard_columns(frame, error_at)
    distinct = _without_repeats(frame, error_at)
    repeats = frame.height - distinct.height
    notes = (f"Dropped {repeats:,} exact repeats.",) if repeats else ()
    return Stories(_in_stream_order(distinct), file, notes=notes)


def _with_standard_columns(frame: pl.DataFrame, error_at: ErrorAt) -> pl.DataFrame:
    absent = [name for name in (*TEXT_COLUMNS, *LIST_COLUMNS) if name not in frame]
    frame = frame.with_columns(pl.lit(None).alias(name) for name in absent)
    frame = frame.with_columns(
        *(_as_text(frame[name], error_at) for name in TEXT_COLUMNS if name != "time"),
        *(_as_labels(frame[name], error_at) for name in LIST_COLUMNS),
        parse_times(frame["time"], error_at),
    )
    codes = {name: language_code(name) for name in frame["language"].drop_nulls().unique()}
    return frame.with_columns(
        pl.col("source", "category", "medium", "file").replace("", None),
        pl.col("id").replace("", None).fill_null(pl.int_range(1, pl.len() + 1).cast(pl.String)),
        pl.col("language").replace_strict(codes, default=None, return_dtype=pl.String),
    )


def _as_text(column: pl.Series, error_at: ErrorAt) -> pl.Series:
    if column.dtype.is_float():  # a gap turns pandas' whole numbers into floats
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype == pl.Object:
        raise error_at(0, f"{column.name!r} must be text, not {column.dtype}")
    return column.cast(pl.String)


def _as_labels(column: pl.Series, error_at: ErrorAt) -> pl.Series:
    if not isinstance(column.dtype, pl.List):
        column = _as_text(column, error_at).reshape((-1, 1)).arr.to_list()
    labels = column.cast(pl.List(pl.String)).fill_null([])
    return labels.list.filter(pl.element() != "").list.unique(maintain_order=True)


def _without_repeats(frame: pl.DataFrame, error_at: ErrorAt) -> pl.DataFrame:
    if frame["id"].n_unique() == frame.height:
        return frame
    is_new = frame.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    for row in (is_new & ~frame["id"].is_first_distinct()).arg_true().head(1):
        raise error_at(row, f"the id {frame['id'][row]!r} already belongs to a different story")
    return frame.filter(is_new)


def _in_stream_order(frame: pl.DataFrame) -> pl.DataFrame:
    times = frame["time"].forward_fill()  # an undated story follows the one before it in the file
    return frame if times.is_sorted() else frame.sort(pl.lit(times), maintain_order=True)
