"""What interactive tracking costs, and how much work it asks of the user."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

import tdt

Floats = NDArray[np.float64]

DIRECTIONS: Mapping[str, Literal["lower", "higher"]] = {
    "actual_cost": "lower",
    "miss_rate": "lower",
    "false_alarm_rate": "lower",
    "activity": "lower",
    "judged": "lower",
    "examined": "lower",
    "buffer_precision": "higher",
    "visits": "lower",
    "n_off_topic": "higher",
    "n_on_topic": "lower",
    "y_off_topic": "lower",
    "y_on_topic": "higher",
    "q_off_topic": "lower",
    "q_on_topic": "higher",
    "t11su": "higher",
    "t11f": "higher",
    "tdt2004_utility": "higher",
}
SUMMARY = "actual_cost miss_rate false_alarm_rate activity judged examined buffer_precision visits"
LEAST_UTILITY = -0.5


def scaled_utility(hits: Any, false_alarms: Any, targets: Any, penalty: float) -> Any:
    """TREC's linear utility, as a share of the best possible, floored and scaled to 0 to 1."""
    utility = np.maximum((hits - penalty * false_alarms) / targets, LEAST_UTILITY)
    return (utility - LEAST_UTILITY) / (1 - LEAST_UTILITY)


@dataclass(frozen=True, eq=False, kw_only=True)
class InteractiveMeasures(tdt.Detection):
    """Every measure is a mean over topics, but `activity` is mean `judged` over mean `examined`.

    Attributes:
        listed: The presented trials: their rows of the scores, with `target`.
        visits: For each topic's name, how often the user came.
    """

    listed: pl.DataFrame
    visits: Mapping[str, int]

    @property
    def directions(self) -> Mapping[str, Literal["lower", "higher"]]:
        return DIRECTIONS

    def by_unit(self) -> Mapping[str, Floats]:
        return {**super().by_unit(), **self._by_topic}

    def resampled(self, weights: Floats) -> Mapping[str, Floats]:
        with np.errstate(invalid="ignore"):  # a topic without a value has no weight
            means = {
                name: weights @ np.nan_to_num(values) / (weights @ ~np.isnan(values))
                for name, values in self._by_topic.items()
            }
            return means | {"activity": means["judged"] / means["examined"]}

    def values(self) -> Mapping[str, float | None]:
        return self._means

    def to_dict(self) -> dict[str, Any]:
        content = super().to_dict()
        for place, topic in enumerate(self.units):
            own = {name: _number(values[place]) for name, values in self._by_topic.items()}
            content["per_topic"][topic] |= own
        return self._means | content | self._means  # first in the file, and equal to `values`

    def summary(self) -> list[dict[str, Any]]:
        names = SUMMARY.split() if self.units else []
        return [{"measure": name, "value": self._means[name]} for name in names]

    @cached_property
    def _means(self) -> dict[str, float | None]:
        means = self.resampled(np.ones((1, len(self.units))))
        return {name: _number(mean[0]) for name, mean in means.items()}

    @cached_property
    def _by_topic(self) -> dict[str, Floats]:
        places = {name: place for place, name in enumerate(self.topics)}
        counted = np.array([places[name] for name in self.units], np.int64)
        targets, others = (
            np.bincount(self.topic[side], minlength=len(places))[counted]
            for side in (self.targets, ~self.targets)
        )
        found = self._tallies()
        hits = found["y_on_topic"] + found["q_on_topic"]
        alarms = found["y_off_topic"] + found["q_off_topic"]
        miss_rate, false_alarm_rate = 1 - hits / targets, alarms / others
        with np.errstate(invalid="ignore"):
            activity = found["judged"] / (hits + alarms)
        found |= {
            "actual_cost": self.costs.of(miss_rate, false_alarm_rate),
            "miss_rate": miss_rate,
            "false_alarm_rate": false_alarm_rate,
            "activity": activity,
            "examined": hits + alarms,
            "visits": np.array([self.visits.get(name, 0) for name in self.units]),
            "n_off_topic": others - alarms,
            "n_on_topic": targets - hits,
            "t11su": scaled_utility(hits, alarms, targets, 0.5),
            "t11f": 1.25 * hits / (hits + alarms + 0.25 * targets),
            "tdt2004_utility": scaled_utility(hits, alarms, targets, 0.1),
        }
        return {name: found[name].astype(np.float64) for name in DIRECTIONS}

    def _tallies(self) -> dict[str, Floats]:
        """For each unit, what the examined stories add up to."""
        examined = self.listed.filter("examined").sort("rank")
        target, asked = pl.col("target"), pl.col("action") == "q"
        counts = examined.group_by("topic").agg(
            judged=pl.col("answer").is_not_null().sum(),
            y_off_topic=(~asked & ~target).sum(),
            y_on_topic=(~asked & target).sum(),
            q_off_topic=(asked & ~target).sum(),
            q_on_topic=(asked & target).sum(),
        )
        # Average precision is undefined for a visit that showed nothing on topic.
        precision = (target.cum_sum() / target.cum_count()).over("topic", "visit")
        precisions = (
            examined.with_columns(buffer_precision=precision)
            .filter(target)
            .group_by("topic", "visit", maintain_order=True)
            .agg(pl.mean("buffer_precision"))
            .group_by("topic")
            .agg(pl.mean("buffer_precision"))
        )
        units = pl.DataFrame({"topic": self.units}, {"topic": pl.String})
        table = units.join(counts, "topic", "left", maintain_order="left").fill_null(0)
        table = table.join(precisions, "topic", "left", maintain_order="left").drop("topic")
        return {column.name: column.cast(pl.Float64).to_numpy() for column in table}


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
