"""Costly values kept by key in a SQLite file, so that each is computed once."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tdt.base.errors import InputError

SECONDS_TO_WAIT_FOR_A_LOCK = 60


@dataclass(frozen=True)
class KeptValues:
    """A table with a `key` column and one for the values.

    Attributes:
        what: Names the values in an error.
        faults: The errors, beside SQLite's own, that mean that the file cannot be used.
    """

    table: str
    column: str
    sql_type: str
    what: str
    faults: tuple[type[Exception], ...]

    def fetch(
        self,
        path: Path | None,
        keys: Sequence[bytes],
        compute: Callable[[list[bytes]], Iterable[list[tuple[bytes, Any]]]],
    ) -> list[Any]:
        """Each key's value. Without a path, nothing outlives the call.

        `compute` gets the missing keys, if any, and yields batches of keys with their values. Each
        batch is saved at once, so an interruption loses little.
        """
        import sqlite3  # most runs keep nothing

        table, column, distinct = self.table, self.column, dict.fromkeys(keys)
        place = path or ":memory:"
        faults: tuple[type[Exception], ...] = (sqlite3.Error, *self.faults)
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(place, timeout=SECONDS_TO_WAIT_FOR_A_LOCK)) as database:
                columns = f"key BLOB PRIMARY KEY, {column} {self.sql_type}"
                database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
                query = f"SELECT key, {column} FROM {table} WHERE key = ?"
                known = dict(row for key in distinct for row in database.execute(query, (key,)))
                missing = [key for key in distinct if key not in known]
                for new in compute(missing) if missing else ():
                    known.update(new)
                    with database:
                        database.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", new)
        except faults as error:
            raise InputError(f"{self.what} cannot be kept here: {error}", place) from error
        return [known[key] for key in keys]
