"""Names say more about which event a story is on than other words do."""

from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True)
class EntityBoost(tdt.Weighting):
    """Tf times idf, where an occurrence inside a named entity counts more.

    Attributes:
        boost: How many times such an occurrence counts.
    """

    boost: tdt.Positive = 2.0

    def needs(self) -> tuple[str, ...]:
        return ("entities",)

    def weigh(self, entries: tdt.Entries, stream: tdt.ViewStream) -> tdt.Floats:
        in_entities = entries.counts.occurrences(stream.column("entities"))
        tf = entries.tf + (self.boost - 1) * in_entities
        return tf * np.log((entries.n + 0.5) / entries.df)
