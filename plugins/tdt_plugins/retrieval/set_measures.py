"""Precision, recall and F of a set of results."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import tdt


class SetMeasures(NamedTuple):
    precision: tdt.Floats
    recall: tdt.Floats
    f: tdt.Floats


def set_measures(
    hits: ArrayLike, found: ArrayLike, relevant: ArrayLike, beta: float = 1.0
) -> SetMeasures:
    """From the counts of relevant results, of all results and of all relevant documents.

    Where nothing is relevant, recall is 1. Where nothing is found, precision is 1 if nothing is
    relevant and 0 otherwise. Recall counts `beta` times as much as precision in F.
    """
    hits, found, relevant = (np.asarray(count, np.float64) for count in (hits, found, relevant))
    precision = np.where(found > 0, hits / np.maximum(found, 1), relevant == 0)
    recall = np.where(relevant > 0, hits / np.maximum(relevant, 1), 1.0)
    scale = beta**2 * precision + recall
    f = (1 + beta**2) * precision * recall / np.where(scale > 0, scale, 1)
    return SetMeasures(precision, recall, f)
