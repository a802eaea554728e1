"""Score normalisation: a story that resembles everything must not match on that account."""

from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

import tdt
from tdt import at

# A story that shares no term with its sample has no spread, and would get an infinite score.
ADDED_DEVIATION = 0.01
BATCH_STORIES = 4096

Background = tuple[tdt.Floats, tdt.Floats | float]
"""For each story, what is taken from its scores, and what they are then divided by."""

# Tracking asks once for each topic. A view's entry goes when the view does.
_backgrounds: WeakKeyDictionary[tdt.View, dict["ScoreNormalisation", Background]] = (
    WeakKeyDictionary()
)


@dataclass(frozen=True)
class ScoreNormalisation(tdt.Normaliser):
    """Measures a score against the story's similarity to the earlier stories in its window.

    Of a pair, the later story's counts. The scale changes, so train the thresholds.

    Attributes:
        method: "mean" subtracts the mean similarity to those stories. "z" also divides by its
            standard deviation plus 0.01. "neighbours" subtracts the mean similarity to the
            nearest of them, leaving out the very nearest.
        view: The view whose similarities are the background.
        stories: How many neighbours count, or how many evenly spaced stories are sampled. "mean"
            needs no sample in a sparse view with arrival or fixed statistics and no `within`.
    """

    method: Literal["mean", "z", "neighbours"] = "mean"
    view: str = "words"
    stories: tdt.Count = 50

    def reads(self) -> tuple[str, ...]:
        return (self.view,)

    def normalise(self, scores: tdt.Floats, trials: tdt.Trials) -> tdt.Floats:
        view = trials.stream.view(self.view)
        known = _backgrounds.setdefault(view, {})
        if self not in known:
            known[self] = self._background(view)
        shifts, scales = known[self]
        shifted = scores - shifts[trials.stories]
        return shifted if isinstance(scales, float) else shifted / scales[trials.stories]

    def _background(self, view: tdt.View) -> Background:
        if self.method == "neighbours":
            found = view.neighbours(self.stories + 1)
            others = np.where(found.stories < 0, 0, found.scores)[:, 1:]
            return others.sum(axis=1, dtype=np.float64) / self.stories, 1.0
        if self.method == "mean" and isinstance(view, tdt.SparseView) and view.within is None:
            v = view.vectors
            return _mean_products(v.starts, v.ids, v.weights, v.size, view.earliest), 1.0
        spans = tdt.batches(len(view.earliest), BATCH_STORIES)
        means, deviations = np.hstack([_sampled(view, self.stories, span) for span in spans])
        return means, deviations + ADDED_DEVIATION if self.method == "z" else 1.0


def _sampled(view: tdt.View, size: int, batch: slice) -> tuple[tdt.Floats, tdt.Floats]:
    """The mean and standard deviation of each story's similarity to a sample of its window."""
    stories = np.arange(batch.start, batch.stop)
    available, count = stories - view.earliest[batch], len(stories)
    sizes = np.minimum(available, size)
    rows = np.repeat(np.arange(count), sizes)
    steps = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows]
    later = stories[rows]
    similarities = view.pairs(later - 1 - steps * available[rows] // sizes[rows], later)
    compared = ~np.isnan(similarities)
    rows, similarities = rows[compared], similarities[compared]
    sizes = np.bincount(rows, minlength=count).clip(1)
    means = np.bincount(rows, similarities, count) / sizes
    return means, np.sqrt(np.bincount(rows, (similarities - means[rows]) ** 2, count) / sizes)


@tdt.kernel
def _mean_products(
    starts: tdt.Ints, ids: tdt.Ints, weights: tdt.Floats, size: int, earliest: tdt.Ints
) -> tdt.Floats:
    """Each vector's product with the mean of those in its window, from a running sum."""
    total, means, first = np.zeros(size), np.zeros(len(earliest)), 0
    for story in range(len(means)):
        for entry in range(starts[first], starts[earliest[story]]):
            total[at(ids[at(entry)])] -= weights[at(entry)]
        first, product = earliest[story], 0.0
        for entry in range(starts[story], starts[story + 1]):
            product += total[at(ids[at(entry)])] * weights[at(entry)]
            total[at(ids[at(entry)])] += weights[at(entry)]
        means[story] = product / (story - first) if story > first else 0.0
    return means
