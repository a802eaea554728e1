"""Arithmetic that the classifiers share. A story's result never depends on the other rows."""

import numpy as np

import tdt
from tdt import at


def weighted_sums(counts: tdt.Counts, table: tdt.Floats) -> tdt.Floats:
    """For each story, the sum of its terms' rows of the table, each times the term's count."""
    if counts.ids.max(initial=-1) >= len(table):  # the kernel does not check its indices
        raise tdt.InputError("the classifier's model has fewer parameters than terms")
    rows = tdt.read_only(np.ascontiguousarray(table, np.float64))
    return _weighted_sums(counts.starts, counts.ids, counts.tf, rows)


def softmax(scores: tdt.Floats) -> tdt.Floats:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / sum(powers.T)[:, None]  # type: ignore[index]


def average_precisions(scores: tdt.Floats, labels: tdt.Ints) -> tdt.Floats:
    """For each class, of all stories ranked by its score. NaN for a class without stories."""
    from sklearn.metrics import average_precision_score

    return np.array(
        [
            average_precision_score(labels == label, column) if label in labels else np.nan
            for label, column in enumerate(scores.T)
        ]
    )


@tdt.kernel
def _weighted_sums(
    starts: tdt.Ints, ids: tdt.Ints, tf: tdt.Floats, table: tdt.Floats
) -> tdt.Floats:
    sums = np.zeros((len(starts) - 1, table.shape[1]))
    for story in range(len(sums)):
        for entry in range(starts[story], starts[story + 1]):
            term, count = at(ids[at(entry)]), tf[at(entry)]
            for label in range(table.shape[1]):
                sums[story, label] += count * table[term, label]
    return sums
