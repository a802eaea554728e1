"""A comparator turns the views' similarities into one score."""

from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True)
class Template(tdt.Comparator):
    """The greatest similarity in any view."""

    def compare(self, trials: tdt.Trials) -> tdt.Floats:
        # A view gives NaN for stories that it does not compare, and fmax passes over those.
        return np.fmax.reduce([trials.similarity(view) for view in trials.stream.views])
