"""A weighting turns counts and statistics into weights."""

from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True)
class Template(tdt.Weighting):
    """A power of the term frequency, times idf.

    Attributes:
        power: At 1 every repeat of a term counts in full, and at 0 none does.
    """

    power: tdt.Fraction = 0.5

    def weigh(self, entries: tdt.Entries, stream: tdt.ViewStream) -> tdt.Floats:
        # An entry is one distinct term of one story. `n` and `df` stop at that story's deadline.
        return entries.tf**self.power * np.log((entries.n + 0.5) / entries.df)
