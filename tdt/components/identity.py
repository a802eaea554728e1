"""All that a component's answers depend on: its fields, the files that they name, and its code."""

import hashlib
import sys
import sysconfig
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from tdt.base import reading
from tdt.components.base import Component

PLAIN = (str, bytes, int, float, type(None))
INSTALLED = tuple(map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))


def content(value: Any, ignored: Collection[str] = ()) -> Iterator[bytes]:
    """Pieces that are the same in every process, and differ when the value does."""
    if isinstance(value, Component):
        for cls in type(value).__mro__[:-1]:
            yield from _code(cls)
        names = getattr(value, "__dataclass_fields__", ())
        yield from content({name: getattr(value, name) for name in names if name not in ignored})
    elif isinstance(value, Mapping):
        yield from content(list(value.items()))
    elif isinstance(value, list | tuple):
        yield b"[%d" % len(value)
        yield from (piece for item in value for piece in content(item))
    elif isinstance(value, set | frozenset):
        yield from content(sorted(value, key=repr))
    elif isinstance(value, Path):
        yield from map(_file, sorted(filter(Path.is_file, [value, *value.rglob("*")])))
    elif isinstance(value, PLAIN):
        yield repr(value).encode()
    elif isinstance(value, CodeType):
        yield from content([value.co_code, value.co_consts, value.co_names])
    elif isinstance(value, FunctionType):
        yield from _code(value)
    else:
        import joblib

        yield joblib.hash(value).encode()


def _code(thing: type | FunctionType) -> Iterator[bytes]:
    yield thing.__qualname__.encode()
    module = sys.modules.get(thing.__module__)
    if _is_core(thing.__module__) or thing.__module__ == "abc":
        return
    yield from map(_file, sorted(_sources(module, set())))
    if module is None or not _source(module):  # as in a notebook
        members = vars(thing).values() if isinstance(thing, type) else [thing]
        yield from _compiled([m for m in members if isinstance(m, FunctionType)])


def _compiled(functions: list[FunctionType]) -> Iterator[bytes]:
    """The functions' instructions, and the helpers and constants that those name."""
    for function in functions:  # it grows
        yield from content(function.__code__)
        codes = [function.__code__]
        for code in codes:
            codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
            for used in map(function.__globals__.get, code.co_names):
                if isinstance(used, PLAIN):
                    yield from content(used)
                elif isinstance(used, FunctionType) and used not in functions:
                    functions += [used] if used.__globals__ is function.__globals__ else []


def _sources(module: ModuleType | None, found: set[Path]) -> set[Path]:
    """A module's file, and those of the modules that it uses, but not other packages'."""
    if module is None or not (path := _source(module)) or path in found:
        return found
    found.add(path)
    package = module.__name__.partition(".")[0]
    for value in list(vars(module).values()):
        name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        used = sys.modules.get(name) if isinstance(name, str) and not _is_core(name) else None
        if used is not None and (file := _source(used)):
            local = not any(map(file.is_relative_to, INSTALLED))
            if local or name.partition(".")[0] == package:
                _sources(used, found)
    return found


def _source(module: ModuleType) -> Path | None:
    path = Path(getattr(module, "__file__", None) or "")
    return path if path.is_file() else None


def _is_core(module: str) -> bool:
    return module.partition(".")[0] == "tdt"


def _file(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
