"""The plain comparators: one view, or a mean of several."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True)
class SingleView(tdt.Comparator):
    """The similarity in one view.

    Attributes:
        view: The view's label.
    """

    view: str = "words"

    def reads(self) -> tuple[str, ...]:
        return (self.view,)

    def compare(self, trials: tdt.Trials) -> tdt.Floats:
        return trials.similarity(self.view)

    def linear_weights(self, stream: tdt.Stream) -> Mapping[str, float]:
        return {self.view: 1.0}


@dataclass(frozen=True)
class Mean(tdt.Comparator):
    """The weighted mean of several views' similarities, leaving out any that is NaN.

    Attributes:
        views: The views' labels. By default, every view of the system.
        weights: One for each of `views`. By default they are equal.
        k: Search is exact, unless a view compares only within groups. It then scores this many
            neighbours from each view.
    """

    views: tuple[str, ...] = ()
    weights: tuple[tdt.Positive, ...] = ()
    k: tdt.Count = 20

    def __post_init__(self) -> None:
        if len(set(self.views)) < len(self.views):
            raise ValueError("a view is named twice")
        if self.weights and len(self.weights) != len(self.views):
            raise ValueError("there must be one weight for each of 'views'")

    def reads(self) -> tuple[str, ...]:
        return tuple(self.views) or ("*",)

    def compare(self, trials: tdt.Trials) -> tdt.Floats:
        total, present = np.zeros(len(trials)), np.zeros(len(trials))
        for name, weight in self._shares(trials.stream).items():
            similarity = trials.similarity(name)
            total += weight * np.nan_to_num(similarity)
            present += weight * ~np.isnan(similarity)
        return total / np.where(present > 0, present, np.nan)

    def linear_weights(self, stream: tdt.Stream) -> Mapping[str, float] | None:
        grouped = any(view.within is not None for view in stream.views.values())
        return None if grouped else self._shares(stream)

    def shortlist(self) -> int:
        return self.k

    def _shares(self, stream: tdt.Stream) -> dict[str, float]:
        weights = self.weights or [1.0] * len(stream.views)
        return {name: w / sum(weights) for name, w in zip(stream.views, weights, strict=True)}
