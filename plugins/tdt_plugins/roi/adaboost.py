"""Real AdaBoost.MH over decision stumps on binary features (Schapire and Singer, 2000).

Most stories lack a given feature, and a round multiplies all their weights alike. So that factor
is kept aside as a scale, and a round visits only the stories that have the chosen feature.
"""

from typing import NamedTuple

import numpy as np

import tdt
from tdt import at

# Running sums are counted afresh once a scale has grown enough to magnify their rounding errors.
LARGEST_SCALE = 1e3


class Stumps(NamedTuple):
    """For each round: its feature, its normaliser Z, and each class's output in both branches."""

    features: tdt.Ints
    z: tdt.Floats
    present: tdt.Floats
    absent: tdt.Floats


def boost(
    starts: tdt.Ints, features: tdt.Ints, labels: tdt.Ints, classes: int, rounds: int
) -> Stumps:
    """Story `i` has `features[starts[i] : starts[i + 1]]`. Of equal stumps, the first wins."""
    stories = np.repeat(np.arange(len(labels)), np.diff(starts))
    holders = stories[np.argsort(features, kind="stable")]
    holder_starts = np.append(0, np.cumsum(np.bincount(features)))
    # A side is a class's positive examples (0) or its negative ones (1).
    sides = (labels[:, None] != np.arange(classes)).astype(np.uint8)
    signs = np.array([[1.0], [-1.0]])
    smoothing = 0.5 / sides.size

    weights, scales = np.full(sides.shape, 1 / sides.size), np.ones((2, classes))
    sums, totals = np.zeros((2, classes, len(holder_starts) - 1)), np.zeros((2, classes))
    everyone, found = np.arange(len(labels)), []
    _add(everyone, weights, sides, starts, features, sums, totals)
    for _ in tdt.progress(range(rounds), "Boosting"):
        z = _normalisers(sums, totals, scales)
        feature = int(z.argmin())
        rows = holders[holder_starts[feature] : holder_starts[feature + 1]]
        inside = sums[:, :, feature].clip(0) * scales
        outside = (totals * scales - inside).clip(0)
        present, absent = (
            0.5 * np.log((branch[0] + smoothing) / (branch[1] + smoothing))
            for branch in (inside, outside)
        )
        found.append((feature, z[feature], present, absent))

        growth = np.expm1(-signs * (present - absent))
        changes = weights[rows] * np.where(sides[rows], growth[1], growth[0])
        weights[rows] += changes
        _add(rows, changes, sides, starts, features, sums, totals)
        scales *= np.exp(-signs * absent)
        scales /= (totals * scales).sum()
        if not 1 / LARGEST_SCALE < scales.min() <= scales.max() < LARGEST_SCALE:
            weights *= np.where(sides, scales[1], scales[0])
            scales[:], sums[:], totals[:] = 1, 0, 0
            _add(everyone, weights, sides, starts, features, sums, totals)
    return Stumps(*map(np.array, zip(*found, strict=True)))


@tdt.kernel
def _add(
    rows: tdt.Ints,
    amounts: tdt.Floats,
    sides: np.ndarray,
    starts: tdt.Ints,
    features: tdt.Ints,
    sums: tdt.Floats,
    totals: tdt.Floats,
) -> None:
    for label in range(sides.shape[1]):
        for i, story in enumerate(rows):
            side, amount = sides[story, label], amounts[i, label]
            totals[side, label] += amount
            by_feature = sums[side, label]
            for entry in range(starts[story], starts[story + 1]):
                by_feature[at(features[at(entry)])] += amount


@tdt.kernel
def _normalisers(sums: tdt.Floats, totals: tdt.Floats, scales: tdt.Floats) -> tdt.Floats:
    """For each feature, Z = 2 sum sqrt(W+ W-) over the classes and the two branches."""
    z = np.zeros(sums.shape[2])
    for label in range(sums.shape[1]):
        positive, negative = sums[0, label], sums[1, label]
        all_positive, all_negative = totals[0, label], totals[1, label]
        scale = 2 * np.sqrt(scales[0, label] * scales[1, label])
        for f in range(len(z)):
            outside = (all_positive - positive[f]) * (all_negative - negative[f])
            z[f] += scale * (np.sqrt(abs(positive[f] * negative[f])) + np.sqrt(abs(outside)))
    return z
