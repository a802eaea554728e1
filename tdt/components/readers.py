"""The reader kind: a file in, stories out."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from tdt.components.base import Component
from tdt.corpus import Stories


class Reader(Component, ABC):
    """Reads one file format. `Records` and `build_stories` do the checking and ordering.

    A reader gets the files whose extension is its registered name. If it has a field named
    `encoding`, `sheet`, `columns`, `day_first` or `label_separator`, that reading option sets it.
    """

    kind = "reader"

    suffixes: ClassVar[tuple[str, ...]] = ()
    """Other extensions that it claims, in lower case, such as ".ndjson"."""

    @classmethod
    def recognises(cls, folder: Path) -> bool:
        """Whether a folder is a corpus in this reader's own layout."""
        return False

    @classmethod
    def recognises_start(cls, start: bytes) -> bool:
        """Whether a file with no telling extension is in its format, by its first bytes."""
        return False

    @abstractmethod
    def read(self, path: Path) -> Stories: ...
