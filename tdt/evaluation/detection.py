"""Miss and false-alarm rates, detection costs and DET curves."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdt.evaluation.costs import Costs
from tdt.evaluation.measures import Direction, Measures

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

CELLS_AT_ONCE = 1 << 22
RESOLUTION = 150  # rates closer than this, in parts of their log odds, look the same in a plot


class Curve(NamedTuple):
    """The rates when every score from a threshold up is a YES. It starts by rejecting all."""

    thresholds: Floats
    miss: Floats
    false_alarm: Floats


class Outline(NamedTuple):
    """As much of a DET curve as a plot can show. A point is a false-alarm and a miss rate.

    Attributes:
        pooled: Whether it is story-weighted, for want of a topic that counts.
    """

    points: Floats
    min_cost: float
    at_minimum: tuple[float, float]
    at_decisions: tuple[float, float] | None
    pooled: bool


@dataclass(frozen=True, eq=False)
class Detection(Measures):
    """Scored trials and their truth.

    Topic-weighted figures average over the topics that have both targets and non-targets, at one
    threshold for all. Story-weighted ones pool every trial. Equal scores are accepted together.

    Attributes:
        topics: The topics' names.
        topic: For each trial, its topic's place in `topics`.
        decisions: For each trial, whether the system said YES; None if it made no decisions.
        extras: More entries for metrics.json, such as counts of what was left out.
    """

    topics: Sequence[str]
    topic: NDArray[np.integer[Any]]
    scores: Floats
    targets: Bools
    decisions: Bools | None = None
    costs: Costs = field(default_factory=Costs)
    notes: Sequence[str] = ()
    extras: Mapping[str, Any] = field(default_factory=dict)

    @property
    def directions(self) -> Mapping[str, Direction]:
        names = ["min_cost"] if self.decisions is None else ["min_cost", "actual_cost"]
        return dict.fromkeys(names, "lower")

    @cached_property
    def units(self) -> Sequence[str]:
        return [self.topics[i] for i in np.flatnonzero(self._counted).tolist()]

    def curve(self, *, pooled: bool = False) -> Curve | None:
        """The DET curve, or None if there are no targets or no non-targets."""
        return self._pooled_curve if pooled else self._weighted_curve

    def outline(self) -> Outline | None:
        pooled = self.curve() is None
        if (curve := self.curve(pooled=pooled)) is None:
            return None
        points, figures = np.array([curve.false_alarm, curve.miss]), self.figures(pooled=pooled)
        odds = np.log((points + 1e-9) / (1 + 1e-9 - points))
        moved = np.diff(np.round(odds * RESOLUTION), axis=1, prepend=np.inf).any(axis=0)
        decided = figures["false_alarm_rate"], figures["miss_rate"]
        return Outline(
            points[:, moved],
            figures["min_cost"],
            tuple(points[:, self._best(curve)].tolist()),
            None if self.decisions is None else decided,
            pooled,
        )

    def subset(self, rows: Bools) -> "Detection":
        """The measures of some of the trials."""
        decisions = None if self.decisions is None else self.decisions[rows]
        trials = self.topic[rows], self.scores[rows], self.targets[rows]
        return Detection(self.topics, *trials, decisions, self.costs)

    def best_threshold(self) -> float | None:
        """A threshold of least topic-weighted cost, midway to the highest score that it rejects.

        None if no threshold does better than rejecting everything.
        """
        if (curve := self.curve()) is None or (best := self._best(curve)) == 0:
            return None
        scores = curve.thresholds[1:]
        middle = (scores[best - 1] + scores[min(best, len(scores) - 1)]) / 2
        return float(middle if best == len(scores) or middle > scores[best] else scores[best - 1])

    def by_unit(self) -> Mapping[str, Floats]:
        """A topic's `min_cost` is its cost at the threshold that is best for all topics."""
        curve = self.curve()
        accepted = {
            "min_cost": self.scores >= (curve.thresholds[self._best(curve)] if curve else 0)
        }
        if self.decisions is not None:
            accepted["actual_cost"] = self.decisions
        return {n: self.costs.of(*self._rates(yes))[self._counted] for n, yes in accepted.items()}

    def resampled(self, weights: Floats) -> Mapping[str, Floats]:
        shares = weights / weights.sum(axis=1, keepdims=True)
        steps = self._cost_steps
        least = [
            _least_running_sum(steps @ np.ascontiguousarray(rows.T))
            for rows in np.array_split(shares, 1 + len(shares) * steps.shape[0] // CELLS_AT_ONCE)
        ]
        found = {"min_cost": (self.costs.weights[0] + np.concatenate(least)).clip(0)}
        if self.decisions is not None:
            found["actual_cost"] = shares @ self.by_unit()["actual_cost"]
        return found

    def values(self) -> Mapping[str, float | None]:
        figures = self.figures()
        if not figures.keys() >= self.directions.keys():  # a subclass has measures of its own
            return super().values()
        return {name: figures[name] for name in self.directions}

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.figures(pooled=False),
            "story_weighted": self.figures(pooled=True),
            "costs": asdict(self.costs),
            "trials": len(self.scores),
            "targets": int(self.targets.sum()),
            "topics": len(self.units),
            "topics_left_out": len(self.topics) - len(self.units),
            **self.extras,
            "notes": list(self.notes),
            "per_topic": self._per_topic(),
        }

    def summary(self) -> list[dict[str, Any]]:
        names = {"min_cost": "min cost", "actual_cost": "actual cost"}
        names |= {"miss_rate": "miss rate", "false_alarm_rate": "false alarm rate"}
        rows = [
            {"weighted by": label} | {names[name]: figures[name] for name in names}
            for label, pooled in (("topic", False), ("story", True))
            if (figures := self.figures(pooled=pooled))["min_cost"] is not None
        ]
        graded = {
            name: self.extras[name] for name in ("pearson", "spearman") if name in self.extras
        }
        return [row | graded for row in rows] or ([graded] if graded else [])

    @cached_property
    def _sizes(self) -> tuple[Floats, Floats]:
        """Each topic's number of targets and of non-targets."""
        return self._tally(self.targets), self._tally(~self.targets)

    @cached_property
    def _counted(self) -> Bools:
        return (self._sizes[0] > 0) & (self._sizes[1] > 0)

    def _tally(self, mask: Bools) -> Floats:
        return np.bincount(self.topic[mask], minlength=len(self.topics)).astype(np.float64)

    def _rates(self, accepted: Bools) -> tuple[Floats, Floats]:
        """Each topic's miss and false-alarm rate; NaN without targets, or without non-targets."""
        with np.errstate(invalid="ignore"):
            misses = self._tally(self.targets & ~accepted) / self._sizes[0]
            return misses, self._tally(~self.targets & accepted) / self._sizes[1]

    @cached_property
    def _ranked(self) -> tuple[NDArray[np.integer[Any]], Floats, Bools, Floats]:
        """The trials of the topics that count, best first, and each one's share of its rate."""
        rows = np.flatnonzero(self._counted[self.topic])
        rows = rows[np.argsort(-self.scores[rows])]
        topic, targets = self.topic[rows], self.targets[rows]
        shares = 1 / np.where(targets, self._sizes[0][topic], self._sizes[1][topic])
        return topic, self.scores[rows], targets, shares

    @cached_property
    def _weighted_curve(self) -> Curve | None:
        return _sweep(*self._ranked[1:])

    @cached_property
    def _pooled_curve(self) -> Curve | None:
        order = np.argsort(-self.scores)
        return _sweep(self.scores[order], self.targets[order], 1.0)

    @cached_property
    def _cost_steps(self) -> Any:
        """Target scores by units, highest first: how a unit's cost changes as each is accepted."""
        from scipy.sparse import csr_array

        topic, scores, targets, shares = self._ranked
        # The cost is always least just after a target's score.
        tie = np.cumsum(np.append(False, scores[1:] != scores[:-1]))
        has_target = np.bincount(tie[targets], minlength=tie[-1] + 1) > 0
        cut: NDArray[np.int64] = (np.cumsum(has_target) - has_target)[tie]
        steps = shares * np.where(targets, -self.costs.weights[0], self.costs.weights[1])
        units = (np.cumsum(self._counted) - 1)[topic]
        shape = int(has_target.sum()) + 1, len(self.units)
        if shape[0] * shape[1] > min(4 * len(steps), 4 * CELLS_AT_ONCE):
            return csr_array((steps, (cut, units)), shape=shape)
        cells = np.bincount(cut * shape[1] + units, steps, shape[0] * shape[1])
        return csr_array(cells.reshape(shape))

    def _best(self, curve: Curve) -> int:
        return int(np.argmin(self.costs.of(curve.miss, curve.false_alarm)))

    def figures(self, *, pooled: bool = False) -> dict[str, Any]:
        """The costs, and the rates at the system's own decisions. None is undefined."""
        names = "min_cost actual_cost miss_rate false_alarm_rate min_threshold".split()
        figures: dict[str, float | None] = dict.fromkeys(names)
        if (curve := self.curve(pooled=pooled)) is None:
            return figures
        best = self._best(curve)
        figures["min_cost"] = float(self.costs.of(curve.miss[best], curve.false_alarm[best]))
        figures["min_threshold"] = float(curve.thresholds[best]) if best else None
        if self.decisions is not None:
            if pooled:
                rates = (
                    np.mean(~self.decisions[self.targets]),
                    np.mean(self.decisions[~self.targets]),
                )
            else:
                miss, false_alarm = self._rates(self.decisions)
                rates = miss[self._counted].mean(), false_alarm[self._counted].mean()
            figures["miss_rate"], figures["false_alarm_rate"] = map(float, rates)
            figures["actual_cost"] = float(self.costs.of(*rates))
        return figures

    def _per_topic(self) -> dict[str, dict[str, float | None]]:
        columns = dict(zip(("targets", "non_targets"), np.array(self._sizes, int), strict=True))
        if self.decisions is not None:
            columns["miss_rate"], columns["false_alarm_rate"] = self._rates(self.decisions)
        for name, values in self.by_unit().items():
            column = columns[name.replace("min_cost", "cost_at_min")] = np.full(
                len(self.topics), np.nan
            )
            column[self._counted] = values
        rows = zip(*(values.tolist() for values in columns.values()), strict=True)
        return {
            topic: {
                n: None if np.isnan(value) else value for n, value in zip(columns, row, strict=True)
            }
            for topic, row in zip(self.topics, rows, strict=True)
        }


def _least_running_sum(rows: Floats) -> Floats:
    """For each column, 0 included. Adding row to row is several times faster than `cumsum`."""
    for above, row in itertools.pairwise(rows):
        row += above
    return rows.min(axis=0, initial=0)


def _sweep(scores: Floats, targets: Bools, weights: Floats | float) -> Curve | None:
    """The scores are in falling order."""
    if targets.all() or not targets.any():
        return None
    ends_a_tie = np.append(scores[1:] != scores[:-1], True)
    hits, alarms = (np.cumsum(weights * side)[ends_a_tie] for side in (targets, ~targets))
    thresholds = np.append(np.inf, scores[ends_a_tie])
    return Curve(thresholds, np.append(1, 1 - hits / hits[-1]), np.append(0, alarms / alarms[-1]))
