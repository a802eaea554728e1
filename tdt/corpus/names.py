"""Which of a file's columns is which standard field."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import polars as pl

from tdt.base import InputError, unknown
from tdt.corpus.stories import HIDDEN_PREFIX, LABEL_COLUMNS

# The better name first. Letter case, spaces and punctuation do not count.
USUAL_NAMES = {
    "id": "id story_id article_id doc_id document_id docno stories_id",
    "time": "time published date_publish publish_date published_at published_date publication_date "
    "date_published pub_date seendate datetime timestamp date created_at",
    "title": "title headline",
    "text": "text body content maintext full_text article_text story_text body_text article "
    "description summary",
    "language": "language lang",
    "source": "source source_name source_domain media_name publication publisher outlet domain",
    "topics": "topics cluster cluster_id event_id topic_id topic event",
    "category": "category",
    "brief": "brief",
    "translation": "translation",
    "medium": "medium",
    "file": "file",
}
URL = "url"
_CLOCK = r"^\s*(1899-12-3[01] )?(\d{1,2}:\d\d.*)$"  # spreadsheets put a bare clock on their day 0


class MissingColumn(InputError):
    """The user mapped a field to a column that the file lacks."""


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What is left of a column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold() or name


def literal_name(name: str) -> str:
    """Polars takes `*` and `^a$` for patterns, so no column may be named so."""
    return f"{name}_" if name == "*" or (name[:1], name[-1:]) == ("^", "$") else name


_KEYS = {name: [name_key(usual) for usual in names.split()] for name, names in USUAL_NAMES.items()}
FIELD_OF = {key: name for name, keys in _KEYS.items() for key in keys}


@dataclass(frozen=True)
class Layout:
    """What the user says about a table that its content cannot tell.

    Attributes:
        columns: The column for a standard field, as in `{"text": "Story"}`. "" means none.
        day_first: Whether 03/04/2021 is in April. By default, the other dates must settle it.
        label_separator: What separates the labels in one cell. "" means that a cell is one label.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    label_separator: str | None = None

    def __post_init__(self) -> None:
        for name in self.columns:
            if name not in USUAL_NAMES:
                raise InputError(f"--column: {unknown('field', name, USUAL_NAMES)}")

    def field_of(self, column: str) -> str | None:
        """The standard field that a column may be taken for."""
        key = name_key(column)
        mapped = next((name for name, c in self.columns.items() if name_key(c) == key), None)
        return mapped or (None if FIELD_OF.get(key) in self.columns else FIELD_OF.get(key))

    def header_names(self) -> Collection[str]:
        """The names by which a table's header row is known."""
        return {*FIELD_OF, URL, *filter(None, self.columns.values())}


def with_standard_names(
    frame: pl.DataFrame, mapping: Mapping[str, str], file: str | None, line: int | None
) -> tuple[pl.DataFrame, dict[str, list[str]]]:
    """The frame with its standard fields renamed, and the columns that each field came from."""
    mapped = {name: _mapped(frame, column, file, line) for name, column in mapping.items()}
    taken = {column for columns in mapped.values() for column in columns}
    free = [column for column in frame.columns if column not in taken]
    fields, origins = {}, {}
    for name in USUAL_NAMES:
        columns = mapped[name] if name in mapped else _chosen(frame, _candidates(name, free))
        if columns:
            fields[name], origins[name] = _merged(frame, columns), columns
    if "time" in fields and (days := _days_beside_clocks(frame, fields["time"], free)):
        clocks = fields["time"].cast(pl.String).str.extract(_CLOCK, 2).fill_null("")
        dates = frame[days].cast(pl.String).str.replace(r"[ T]00:00:00(\.0+)?$", "")
        fields["time"], origins["time"] = dates + " " + clocks, [days, *origins["time"]]
    used = {column for columns in origins.values() for column in columns}
    for column in frame.columns:
        if column not in used:
            name = _other_name(column, mapping)
            while name in fields or (name != column and name in frame):
                name += "_"
            fields[name] = frame[column]
    return pl.DataFrame(fields or None, height=frame.height), origins


def _mapped(frame: pl.DataFrame, name: str, file: str | None, line: int | None) -> list[str]:
    if not name or name in frame:
        return [name] if name else []
    if found := [column for column in frame.columns if name_key(column) == name_key(name)]:
        return found[:1]
    raise MissingColumn(unknown("column", name, frame.columns), file, line)


def _candidates(name: str, columns: list[str]) -> list[str]:
    found = [column for column in columns if FIELD_OF.get(name_key(column)) == name]
    return sorted(found, key=lambda column: (_KEYS[name].index(name_key(column)), column != name))


def _chosen(frame: pl.DataFrame, candidates: list[str]) -> list[str]:
    """The best column with anything in it, and those that only fill its gaps.

    Records from two scrapers may say `text` in some rows and `body` in the rest.
    """
    if len(candidates) < 2:
        return candidates
    chosen, covered = [], pl.repeat(False, frame.height, eager=True)
    for column in candidates:
        present = filled(frame[column])
        if present.any() and not (present & covered).any():
            chosen.append(column)
            covered |= present
    if len({frame.schema[column] for column in chosen}) > 1:
        return chosen[:1] if any(frame.schema[c].is_nested() for c in chosen) else chosen
    return chosen or candidates[:1]


def filled(column: pl.Series) -> pl.Series:
    """Which rows hold anything."""
    if isinstance(column.dtype, pl.List):
        return (column.list.len() > 0).fill_null(False)
    return (column != "").fill_null(False) if column.dtype == pl.String else column.is_not_null()


def _merged(frame: pl.DataFrame, columns: list[str]) -> pl.Series:
    if len(columns) == 1:
        return frame[columns[0]]
    alike = len({frame.schema[column] for column in columns}) == 1
    parts = (
        pl.when(filled(frame[c])).then(pl.col(c) if alike else pl.col(c).cast(pl.String))
        for c in columns
    )
    return frame.select(pl.coalesce(parts)).to_series()


def _days_beside_clocks(frame: pl.DataFrame, times: pl.Series, free: list[str]) -> str | None:
    """The column of dates, if `time` holds only the time of day."""
    others = [column for column in _candidates("time", free) if column != times.name]
    days = min(others, key=lambda column: name_key(column) != "date", default=None)
    if days is None or times.dtype not in (pl.String, pl.Time) or frame.schema[days].is_nested():
        return None
    clocks = times.cast(pl.String).replace("", None).drop_nulls()
    return days if len(clocks) and clocks.str.contains(_CLOCK).all() else None


def _other_name(column: str, mapping: Mapping[str, str]) -> str:
    """A second column of labels would give the answers away, so components do not see it."""
    if (usual := FIELD_OF.get(name_key(column))) in LABEL_COLUMNS:
        return HIDDEN_PREFIX + column
    displaced = column in USUAL_NAMES or mapping.get(usual or "") == ""
    return f"original_{column}" if displaced else column
