"""Learned fusion: views and stream signals in, a calibrated probability out."""

from dataclasses import dataclass

import numpy as np

import tdt
from tdt_plugins.learned.antecedents import likeliest
from tdt_plugins.learned.combiner import Combiner
from tdt_plugins.learned.examples import FALSE_ALARM_WEIGHT, Examples, Labels, cost_weights
from tdt_plugins.learned.model import Batch, logistic_loss, sigmoid
from tdt_plugins.learned.signals import Pairs, gathered


@dataclass(frozen=True, kw_only=True)
class Fusion(Combiner, tdt.Comparator):
    """The probability that two stories are related, learned for the topic-weighted cost.

    In search it scores only each story's likeliest antecedent, and gives the probability that the
    story follows any earlier one. It needs the annotators `nearest-stories` and `antecedents`.

    Attributes:
        signals: The evidence, by label. One that the weights do not know needs training.
        time: Whether to use the signals that need times.
        weights: A file of learned numbers, in place of the shipped one.
        pull: How firmly training holds to those numbers, as a count of topics.
        search: The view that finds hard examples in training.
    """

    part = "fusion"
    purposes = ("pair", "topic", "search")

    search: str = "sketch"

    def needs(self) -> tuple[str, ...]:
        return ("neighbours", "antecedents", *super().needs())

    def reads(self) -> tuple[str, ...]:
        return (*tdt.Component.reads(self), self.search)

    def calibrated(self) -> bool:
        return True

    def candidates(self, stream: tdt.Stream) -> tuple[tdt.Ints, tdt.Ints]:
        nearest = likeliest(stream)
        return nearest[nearest >= 0], np.flatnonzero(nearest >= 0)

    def compare(self, trials: tdt.Trials) -> tdt.Floats:
        earlier, later = (f(trials.partners, trials.stories) for f in (np.minimum, np.maximum))
        logits = self.logits(
            Pairs(trials.stream, earlier, later, trials.similarity), trials.purpose
        )
        # Training weights the false alarms; undoing that gives the odds under equal priors.
        shift = np.log(FALSE_ALARM_WEIGHT) * (-1 if trials.purpose == "search" else 1)
        return sigmoid(logits + shift)

    def examples(self, stream: tdt.Stream, purpose: str) -> Examples:
        labels = Labels(stream)
        if purpose == "search":
            return labels.follow_ups(likeliest(stream))
        return (
            labels.links() if purpose == "pair" else labels.tracks(stream.view(self.search).pairs)
        )

    def batch(self, stream: tdt.Stream, purpose: str, timed: bool) -> Batch:
        examples = self.examples(stream, purpose)
        examples = examples.keep(Pairs.of(stream, *examples[:2]).timed | (not timed))
        topics = len(np.unique(examples.topic))
        weights = cost_weights(examples, targets_are_related=purpose != "search") / max(topics, 1)
        features = gathered(self.signals, Pairs.of(stream, *examples[:2]), timed)
        return Batch(features, logistic_loss(examples.related, weights), topics)
