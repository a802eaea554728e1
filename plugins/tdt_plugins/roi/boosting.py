"""Boosted rules on terms, as BoosTexter learns them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

import tdt
from tdt_plugins.roi.adaboost import Stumps, boost
from tdt_plugins.roi.arithmetic import softmax, weighted_sums
from tdt_plugins.roi.classifier import Classifier, Examples, Learned
from tdt_plugins.roi.model import Model

ROUNDS = 2000


@dataclass(frozen=True, kw_only=True)
class Boosting(Classifier):
    """Classifies stories by real AdaBoost.MH, with one rule on one term in each round.

    The fields of `Classifier` apply too: `ngrams = 3` allows rules on phrases.

    Attributes:
        rounds: The number of rules. By default all of a model's, or 2,000.
        features: With "presence" a rule asks whether a term occurs, and with "frequency" whether
            it occurs at least so many times.
        min_stories: A rule must hold in at least this many training stories.
    """

    shipped = "boosting"
    adjustable = ("rounds",)
    reads_absence = True

    rounds: tdt.Count | None = None
    features: Literal["presence", "frequency"] = "frequency"
    min_stories: tdt.Count = 1

    def learn_from(self, examples: Examples) -> Learned:
        counts, labels, classes = examples
        # An entry with a count of 3 has three features: at least once, twice and three times.
        levels = np.ones(len(counts.ids), np.int64)
        if self.features == "frequency":
            levels = counts.tf.clip(1).astype(np.int64)
        ends, span = np.append(0, np.cumsum(levels)), int(levels.max()) + 1
        times = np.arange(1, ends[-1] + 1) - np.repeat(ends[:-1], levels)
        keys = np.repeat(counts.ids.astype(np.int64), levels) * span + times
        distinct, features, stories = np.unique(keys, return_inverse=True, return_counts=True)
        if not (common := stories >= self.min_stories).any():
            raise tdt.InputError(f"no term occurs in {self.min_stories} training stories")
        kept = np.flatnonzero(common[features])
        starts = np.searchsorted(kept, ends[counts.starts])
        features = (np.cumsum(common) - 1)[features[kept]]

        stumps = boost(starts, features, labels, len(classes), self.rounds or ROUNDS)
        terms, at_least = np.divmod(distinct[common][stumps.features], span)
        used, places = np.unique(terms, return_inverse=True)
        arrays = stumps._replace(features=places)._asdict() | {"at_least": at_least}
        return Learned(counts.vocabulary[used], arrays)

    def class_scores(self, counts: tdt.Counts, model: Model) -> tdt.Floats:
        stumps, at_least = self._stumps(model)
        # A row for each term and count, with the gains of all the rules that it satisfies.
        most = int(at_least.max())
        gains = np.zeros((len(model.terms), most, len(model.classes)))
        np.add.at(gains, (stumps.features, at_least - 1), stumps.present - stumps.absent)
        rows = counts.ids * most + counts.tf.clip(1, most).astype(np.int32) - 1
        table = gains.cumsum(axis=1).reshape(-1, len(model.classes))
        once = replace(counts, ids=rows, tf=np.ones(len(rows), np.float32))
        return weighted_sums(once, table) + stumps.absent.sum(axis=0)

    def probabilities(self, scores: tdt.Floats, model: Model) -> tdt.Floats:
        """A score estimates half a class's log odds. The chances are scaled to add up to 1."""
        return softmax(-np.logaddexp(0, -2 * scores))

    def rules(self) -> pl.DataFrame:
        """A row for each round: its test, and the classes that it most favours and most harms."""
        ready, model = self.ready()
        stumps, at_least = ready._stumps(model)
        gains, classes = stumps.present - stumps.absent, model.class_names
        return pl.DataFrame(
            {
                "round": np.arange(1, len(gains) + 1),
                "term": model.terms[stumps.features],
                "at_least": at_least,
                "favours": classes[gains.argmax(axis=1)],
                "gain": gains.max(axis=1),
                "harms": classes[gains.argmin(axis=1)],
                "loss": -gains.min(axis=1),
                "z": stumps.z,
            }
        )

    def _stumps(self, model: Model) -> tuple[Stumps, tdt.Ints]:
        arrays = {name: array[: self.rounds] for name, array in model.arrays.items()}
        at_least = arrays.pop("at_least")
        if self.rounds and len(at_least) < self.rounds:
            cause = f"the model has {len(at_least):,} rounds. For {self.rounds:,}, train one."
            raise tdt.InputError(cause, self.model)
        return Stumps(**arrays), at_least
