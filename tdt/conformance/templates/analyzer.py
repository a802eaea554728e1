"""An analyzer turns words into terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import tdt


@dataclass(frozen=True)
class Template(tdt.Analyzer):
    """Takes the start of each word as its term.

    Attributes:
        length: The most letters in a term.
    """

    length: tdt.Count = 5

    def terms(self, words: Sequence[str], language: str | None) -> Sequence[str | None]:
        # Each distinct word comes once. None drops a word.
        return [word.casefold()[: self.length] for word in words]
