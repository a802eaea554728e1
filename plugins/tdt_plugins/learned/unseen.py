"""How much of a story has not been said before."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import tdt
from tdt_plugins.learned.sketch import settled


@dataclass(frozen=True)
class UnseenTerms(tdt.Annotator):
    """Provides `unseen`: the share of a story's squared weight on terms that no earlier one has.

    Attributes:
        view: A sparse view.
    """

    view: str = "words"

    def reads(self) -> tuple[str, ...]:
        return (self.view,)

    def provides(self) -> tuple[str, ...]:
        return ("unseen",)

    def annotate(self, stream: tdt.Stream) -> Mapping[str, Any]:
        return {"unseen": _unseen(settled(stream, self.view).vectors)}


@tdt.kernel
def _unseen(vectors: tdt.Vectors) -> tdt.Floats:
    shares, seen = np.zeros(len(vectors.starts) - 1), np.zeros(vectors.size, np.bool_)
    for story in range(len(shares)):
        for entry in range(vectors.starts[story], vectors.starts[story + 1]):
            shares[story] += vectors.weights[entry] ** 2 * (not seen[vectors.ids[entry]])
            seen[vectors.ids[entry]] = True
    return shares
