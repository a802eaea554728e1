"""Compares stories in their own language wherever that can be done."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True)
class NativeFirst(tdt.Comparator):
    """The similarity in the native view, or in the English view where the native one is NaN.

    A topic meets a story in English until it has a member in that story's language. From then
    on, those members alone score the language.

    Attributes:
        native: A view with `within = "language"`.
        english: A view of the English texts. With `across = "language"`, search is exact.
        k: In a stream of several languages, search scores this many neighbours from each view.
            It can matter only with a pair factor, or without `across`.
    """

    native: str = "words"
    english: str = "english"
    k: tdt.Count = 20

    def reads(self) -> tuple[str, ...]:
        return self.native, self.english

    def compare(self, trials: tdt.Trials) -> tdt.Floats:
        native = trials.similarity(self.native)
        foreign = np.isnan(native)
        return (
            np.where(foreign, trials.similarity(self.english), native) if foreign.any() else native
        )

    def linear_weights(self, stream: tdt.Stream) -> Mapping[str, float] | None:
        languages = stream.view(self.native).within
        return None if languages and len(languages.values) > 1 else {self.native: 1.0}

    def shortlist(self) -> int:
        return self.k
