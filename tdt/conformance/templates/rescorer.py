"""A pair factor is the sort of rescorer that multiplies a similarity."""

from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True)
class Template(tdt.PairFactor):
    """Lowers the similarity of two stories from one source, whose style they share.

    Attributes:
        factor: What their similarity is multiplied by.
    """

    factor: tdt.Fraction = 0.9

    def factors(self, earlier: tdt.Ints, later: tdt.Ints, stream: tdt.Stream) -> tdt.Floats:
        sources = stream.groups("source").codes
        return np.where(sources[earlier] == sources[later], self.factor, 1.0)
