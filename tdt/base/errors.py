"""The two errors that users meet, and help in wording them."""

import difflib
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A mistake in a file, a spec or an argument. The command line exits with status 2."""

    def __init__(
        self, cause: str, file: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = [str(file)] if file is not None else []
        if line is not None:
            place.append(f"line {line}" if file is not None else f"row {line}")
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)


class PluginError(RuntimeError):
    """A component broke its contract, or could not be loaded."""


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """The message for a misspelt name: the nearest valid one, and then all of them."""
    choices = sorted(valid)
    message = f"unknown {what} {name!r}."
    if nearest := difflib.get_close_matches(str(name), choices, n=1, cutoff=0.5):
        message += f" Did you mean {nearest[0]!r}?"
    return f"{message} Valid: {', '.join(choices) or 'none'}."


@contextmanager
def reading(file: str | os.PathLike[str]) -> Iterator[None]:
    """Reports a file that is missing, unreadable or cut short as the user's mistake."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read: {cause}", file) from error
