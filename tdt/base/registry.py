"""Finds plugins by name. It reads entry points, and imports only what is asked for.

A package registers a plugin in the entry point group `tdt.KIND`, as the built-in ones do.
"""

import os
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

from tdt.base.errors import InputError, PluginError, unknown

GROUP_PREFIX = "tdt."


@dataclass(frozen=True)
class Entry:
    """A registered name, and the `module:object` behind it."""

    kind: str
    name: str
    target: str
    package: str
    version: str

    def load(self) -> Any:
        try:
            return resolve_name(self.target)
        except Exception as error:
            raise PluginError(
                f"the {self.kind} {self.name!r} of {self.package} cannot be loaded: {error!r}"
            ) from error


@cache
def _installed() -> tuple[Entry, ...]:
    points = entry_points()
    groups = sorted(group for group in points.groups if group.startswith(GROUP_PREFIX))
    packages: dict[int, tuple[str, str]] = {}  # reading a package's metadata is slow
    found: dict[tuple[str, str, str], Entry] = {}
    for group in groups:
        for point in points.select(group=group):
            if id(point.dist) not in packages and point.dist:
                metadata = point.dist.metadata
                packages[id(point.dist)] = metadata["Name"], metadata["Version"]
            key = group.removeprefix(GROUP_PREFIX), point.name, point.value
            found.setdefault(key, Entry(*key, *packages[id(point.dist)]))
    return tuple(found[key] for key in sorted(found))


def entries(kind: str | None = None) -> list[Entry]:
    """Everything registered, or everything of one kind. Imports nothing."""
    return [entry for entry in _installed() if kind in (None, entry.kind)]


def names(kind: str) -> list[str]:
    return sorted({entry.name for entry in entries(kind)})


def find(kind: str, name: str) -> Entry:
    matches = [entry for entry in entries(kind) if entry.name == name]
    if not matches:
        raise InputError(unknown(kind, name, names(kind)))
    if len(matches) > 1:
        claims = " and ".join(f"{entry.package} ({entry.target})" for entry in matches)
        raise InputError(
            f"the {kind} {name!r} is registered by both {claims}. "
            "Uninstall one, or write module:Class in place of the name."
        )
    return matches[0]


def load(kind: str, name: str) -> Any:
    """The object registered under a name, or the one that `module:Class` points to."""
    if ":" not in name:
        return find(kind, name).load()
    # A console script, unlike `python`, does not look in the working folder.
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        return resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"the {kind} {name!r} cannot be imported: {error}") from error


def name_of(cls: type) -> str:
    """What a spec calls this class: its registered name, or `module:Class`."""
    target = f"{cls.__module__}:{cls.__qualname__}"
    return next((entry.name for entry in entries() if entry.target == target), target)
