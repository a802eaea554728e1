"""The reader kind: a file in, stories out."""

from abc import ABC, abstractmethod
from pathlib import Path

from tdt.components.base import Component
from tdt.corpus import Stories


class Reader(Component, ABC):
    """Reads one file format. `Records` and `build_stories` do the checking and ordering."""

    kind = "reader"

    @classmethod
    def recognises(cls, folder: Path) -> bool:
        """Whether a folder is a corpus in this reader's own layout."""
        return False

    @abstractmethod
    def read(self, path: Path) -> Stories: ...
