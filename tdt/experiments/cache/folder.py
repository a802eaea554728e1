"""The cache's folder: what it holds, and emptying it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tdt.base import InputError
from tdt.base.folders import cache_folder

OWN_FILE = re.compile(r"[0-9a-f]{32}\.(entry|partial|lock)")


def results_folder() -> Path:
    return cache_folder() / "stages"


def cache_contents() -> list[dict[str, Any]]:
    """A row of `stage`, `entries` and `bytes` for each sort of result that studies have kept."""
    rows: dict[str, dict[str, Any]] = {}
    for path in _own_files():
        with suppress(FileNotFoundError):  # a study may be running
            size, name = path.stat().st_size, path.parent.name
            row = rows.setdefault(name, {"stage": name, "entries": 0, "bytes": 0})
            row["entries"] += path.suffix == ".entry"
            row["bytes"] += size
    return list(rows.values())


def clear_cache() -> int:
    """Removes the results that studies have kept, and nothing else. Returns the bytes freed."""
    freed = sum(row["bytes"] for row in cache_contents())
    for path in _own_files():
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"cannot be removed: {error.strerror}", path) from error
    return int(freed)


def _own_files() -> Iterator[Path]:
    return (p for p in sorted(results_folder().glob("*/*")) if OWN_FILE.fullmatch(p.name))
