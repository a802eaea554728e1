"""A reranker is the costly sort of rescorer. It reads few pairs, and its answers are kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import tdt


@dataclass(frozen=True)
class Template(tdt.Reranker):
    """The share of two stories' opening words that line up.

    Attributes:
        words: How many words of each story it reads.
    """

    words: tdt.Count = 100

    def judge(self, earlier: Sequence[str], later: Sequence[str]) -> Sequence[float]:
        # This is the place for a call to a language model or a cross-encoder.
        return [
            SequenceMatcher(None, a.split()[: self.words], b.split()[: self.words]).ratio()
            for a, b in zip(earlier, later, strict=True)
        ]
