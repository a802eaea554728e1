"""Data frames from Python callers."""

from typing import Any

import polars as pl


def is_frame(source: Any) -> bool:
    return hasattr(source, "columns")


def frame_records(frame: Any) -> list[dict[str, Any]]:
    """The rows of a pandas frame. They go through Python because pandas may lack Arrow."""
    records: list[dict[str, Any]] = (
        frame.astype(object).where(frame.notna(), None).to_dict("records")
    )
    return records


def to_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame):
        return frame
    return pl.DataFrame(frame_records(frame), infer_schema_length=None)
