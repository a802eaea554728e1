"""What the antecedent annotator and the fusion comparator share: signals in, a logit out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

import tdt
from tdt_plugins.learned import shipped
from tdt_plugins.learned.model import Batch, Model, Term
from tdt_plugins.learned.signals import Pairs, Signal, gathered

BATCH_PAIRS = 4096
MODES = {"timed": True, "untimed": False}


@dataclass(frozen=True, kw_only=True)
class Combiner(tdt.Component, ABC):
    """Holds a model for each purpose, one for pairs with times and one for those without."""

    part: ClassVar[str]
    purposes: ClassVar[tuple[str, ...]]

    signals: dict[str, Signal] = field(default_factory=dict)
    time: bool = True
    weights: Path | None = None
    pull: tdt.Positive = 20.0
    trained: Mapping[str, Model] | None = tdt.learned()

    def __post_init__(self) -> None:
        if all(signal.uses_time for signal in self.signals.values()):
            raise ValueError("it needs a signal that works without times")

    @abstractmethod
    def batch(self, stream: tdt.Stream, purpose: str, timed: bool) -> Batch:
        """The training data that a labelled stream holds."""

    @cached_property
    def models(self) -> Mapping[str, Model]:
        if self.trained is not None:
            return self.trained
        tables = shipped.load(self.weights, self.part)
        return {
            name: Model(table["intercept"], {n: Term(*term) for n, term in table["terms"].items()})
            for name, table in tables.items()
        }

    def needs_training(self) -> bool:
        """A signal that the weights do not know would silently count for nothing."""
        known = {name.partition(".")[0] for model in self.models.values() for name in model.terms}
        used = (label for label, s in self.signals.items() if self.time or not s.uses_time)
        return not known.issuperset(used)

    def fit(self, training: tdt.Stream) -> Self:
        if (fitted := self.fitted([training], self.pull)).needs_training():
            cause = "a new signal needs training stories with topics of two stories or more"
            raise tdt.InputError(cause, training.stories.name)
        return fitted

    def fitted(self, streams: Sequence[tdt.Stream], pull: float) -> Self:
        models = dict(self.models)
        for purpose in self.purposes:
            for mode, timed in MODES.items():
                if self.time or not timed:
                    name = f"{purpose}, {mode}"
                    batches = [self.batch(stream, purpose, timed) for stream in streams]
                    models[name] = models[name].fitted(batches, pull)
        return replace(self, trained=models)

    def logits(self, pairs: Pairs, purpose: str) -> tdt.Floats:
        timed = pairs.timed & self.time
        known = {view: pairs.similarity(view) for view in self._views()}

        def score(rows: slice) -> tdt.Floats:
            earlier, later = pairs.earlier[rows], pairs.later[rows]
            batch = Pairs(pairs.stream, earlier, later, lambda view: known[view][rows])
            features, found = gathered(self.signals, batch, timed[rows].any()), np.empty(len(later))
            for mode, wanted in MODES.items():
                if (own := timed[rows] == wanted).any():
                    model = self.models[f"{purpose}, {mode}"]
                    found[own] = model.logits(features, len(later))[own]
            return found

        return np.concatenate(
            [np.empty(0), *tdt.parallel_map(score, tdt.batches(len(timed), BATCH_PAIRS))]
        )

    def _views(self) -> set[str]:
        return {view for signal in self.signals.values() for view in signal.reads()}
