"""Naive Bayes over smoothed language models, as in section 1.2 of the UMass TDT 2003 summary."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

import tdt
from tdt_plugins.roi.arithmetic import average_precisions, softmax, weighted_sums
from tdt_plugins.roi.classifier import Classifier, Examples, Learned
from tdt_plugins.roi.model import Arrays, Model
from tdt_plugins.roi.reading import in_vocabulary, of_stories

PAPER_SMOOTHING = 0.6
SMOOTHINGS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
HELD_OUT_SHARE = 0.25


@dataclass(frozen=True, kw_only=True)
class NaiveBayes(Classifier):
    """Classifies stories by P(story | class) / P(story | collection).

    A class's model is the mean of its stories' relative frequencies, mixed with the collection's.
    Terms that training never saw are ignored. The fields of `Classifier` apply too.

    Attributes:
        smoothing: The collection's share of that mixture. By default the model's own, or 0.6.
        priors: "uniform", or "learned" from the classes' sizes. By default the model's, or uniform.
        tune: Whether to choose the smoothing by mean average precision, on the last quarter of
            each class's training stories.
    """

    shipped = "naive-bayes"
    adjustable = ("smoothing", "priors")

    smoothing: Annotated[float, Meta(gt=0, lt=1)] | None = None
    priors: Literal["uniform", "learned"] | None = None
    tune: bool = False

    def __post_init__(self) -> None:
        if self.tune and self.smoothing:
            raise ValueError("give either a smoothing or tune = true")

    def learn_from(self, examples: Examples) -> Learned:
        chosen = {"smoothing": _tuned(examples), "tune": False} if self.tune else {}
        return Learned(examples.counts.vocabulary, _language_models(examples), chosen)

    def class_scores(self, counts: tdt.Counts, model: Model) -> tdt.Floats:
        return _log_ratios(counts, model.arrays, self.smoothing or PAPER_SMOOTHING)

    def probabilities(self, scores: tdt.Floats, model: Model) -> tdt.Floats:
        return softmax(scores + (np.log(model.arrays["sizes"]) if self.priors == "learned" else 0))


def _language_models(examples: Examples) -> Arrays:
    counts, labels, classes = examples
    size, sizes = len(counts.vocabulary), np.bincount(labels, minlength=len(classes))
    cells = counts.spread(labels.astype(np.int64)) * size + counts.ids
    sums = np.bincount(cells, counts.tf / counts.spread(counts.lengths), len(classes) * size)
    return {
        "means": (sums.reshape(-1, size) / sizes[:, None]).astype(np.float32),
        "frequencies": np.bincount(counts.ids, counts.tf, size),
        "sizes": sizes,
    }


def _log_ratios(counts: tdt.Counts, arrays: Arrays, smoothing: float) -> tdt.Floats:
    collection = arrays["frequencies"] / arrays["frequencies"].sum()
    ratios = (1 - smoothing) * (arrays["means"] / collection) + smoothing
    return weighted_sums(counts, np.log(ratios).T)


def _tuned(examples: Examples) -> float:
    counts, labels, classes = examples
    held = np.zeros(len(labels), np.bool_)
    for label in range(len(classes)):
        members = np.flatnonzero(labels == label)
        held[members[len(members) - int(len(members) * HELD_OUT_SHARE) :]] = True
    if len(np.unique(labels[held])) < 2:
        raise tdt.InputError("tuning the smoothing needs two classes of at least four stories")
    rest = Examples(of_stories(counts, ~held), labels[~held], classes)
    arrays = _language_models(rest)
    tested = in_vocabulary(of_stories(counts, held), rest.counts.vocabulary)

    def merit(smoothing: float) -> tuple[float, float]:
        precisions = average_precisions(_log_ratios(tested, arrays, smoothing), labels[held])
        return float(np.nanmean(precisions)), -abs(smoothing - PAPER_SMOOTHING)

    return max(SMOOTHINGS, key=merit)
