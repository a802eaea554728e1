"""An annotator adds columns, which other components list in `needs` and then read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import tdt


@dataclass(frozen=True)
class Template(tdt.Annotator):
    """Calls each story "long" or "short", in the column `size`.

    Attributes:
        words: The fewest words in a long story.
    """

    words: tdt.Count = 60

    def provides(self) -> tuple[str, ...]:
        return ("size",)

    def annotate(self, stream: tdt.Stream) -> Mapping[str, Any]:
        lengths = np.diff(stream.tokens().starts)
        return {"size": np.where(lengths >= self.words, "long", "short")}
