"""A normaliser is the sort of rescorer that runs once the best match or topic score is known."""

from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True)
class Template(tdt.Normaliser):
    """Trusts the similarity of a short story less.

    Attributes:
        words: The length of a story whose similarities are halved.
    """

    words: tdt.Count = 10

    def normalise(self, scores: tdt.Floats, trials: tdt.Trials) -> tdt.Floats:
        starts = trials.stream.tokens().starts
        lengths = starts[trials.stories + 1] - starts[trials.stories]
        return scores * np.divide(lengths, lengths + self.words)
