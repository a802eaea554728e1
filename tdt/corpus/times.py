"""Times, from whatever the input holds to UTC."""

from collections.abc import Callable
from datetime import UTC, datetime

import polars as pl

from tdt.base import InputError

UTC_TIME = pl.Datetime("us", "UTC")


def parse_times(column: pl.Series, error_at: Callable[[int, str], InputError]) -> pl.Series:
    """A time without a zone is UTC. `error_at` words the error for a row."""
    if isinstance(column.dtype, pl.Datetime | pl.Date):
        return column.cast(UTC_TIME)
    texts = column.cast(pl.String).str.strip_chars().replace("", None)
    distinct = texts.drop_nulls().unique(maintain_order=True)
    seconds = []
    for text in distinct.to_list():
        try:
            time = datetime.fromisoformat(text)
        except ValueError:
            cause = f"the time {text[:60]!r} is unreadable. Write ISO 8601: 2024-03-09T14:00:00Z"
            raise error_at((texts == text).arg_true()[0], cause) from None
        seconds.append((time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp())
    microseconds = (pl.Series(seconds, dtype=pl.Float64) * 1e6).round().cast(pl.Int64)
    return texts.replace_strict(distinct, microseconds, default=None).cast(pl.Int64).cast(UTC_TIME)
