"""A small model from named features to a logit: linear, plus one layer of smooth units."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import tdt
from tdt_plugins.learned.signals import Features

LIMIT = 5.0  # standard deviations: an odd stream must not send a feature far from what was seen

Loss = Callable[[tdt.Floats], tuple[float, tdt.Floats]]
"""From logits to a loss, and its gradient."""


@dataclass(frozen=True)
class Batch:
    """One stream's training features, and its loss as a mean over its topics."""

    features: Features
    loss: Loss
    topics: int


@dataclass(frozen=True)
class Model:
    """A feature that is absent or NaN counts as its mean.

    Attributes:
        layer: A row for each feature and then for a constant. Column 0 is the linear part, and
            each other column feeds a unit.
        outputs: The units' weights in the logit.
    """

    names: tuple[str, ...]
    means: tdt.Floats
    scales: tdt.Floats
    layer: tdt.Floats
    outputs: tdt.Floats

    @classmethod
    def blank(cls, units: int) -> "Model":
        return cls((), np.empty(0), np.empty(0), np.zeros((1, units + 1)), np.zeros(units))

    @classmethod
    def from_json(cls, table: Mapping[str, Any]) -> "Model":
        arrays = (np.array(table[key], float) for key in ("means", "scales", "layer", "outputs"))
        return cls(tuple(table["names"]), *arrays)

    def to_json(self) -> dict[str, Any]:
        return {key: np.asarray(value).tolist() for key, value in vars(self).items()}

    def logits(self, features: Features, count: int) -> tdt.Floats:
        return _logits(self._inputs(features, count), self.layer, self.outputs)

    def fitted(self, batches: Sequence[Batch], pull: float, unit_pull: float) -> "Model":
        """Moves from these weights toward the batches. The pulls hold it back, counted in topics.

        Each stream has an intercept of its own, so that differences between streams bend nothing.
        """
        from scipy.optimize import minimize

        if not (batches := [batch for batch in batches if batch.topics]):
            return self
        prior = self._extended(batches)
        inputs = [prior._inputs(b.features, len(next(iter(b.features.values())))) for b in batches]
        centre = np.concatenate([prior.layer.ravel(), prior.outputs, np.zeros(len(batches))])
        pulls = np.full(prior.layer.shape, unit_pull)
        pulls[:, 0], pulls[-1, 0] = pull, pull / 10
        rest = np.repeat(
            [unit_pull, 0.01 if len(batches) > 1 else 1e6], [len(self.outputs), len(batches)]
        )
        strengths = np.append(pulls, rest) / sum(batch.topics for batch in batches)

        def split(values: tdt.Floats) -> list[tdt.Floats]:
            layer, *others = np.split(values, [prior.layer.size, len(values) - len(batches)])
            return [layer.reshape(prior.layer.shape), *others]

        def objective(values: tdt.Floats) -> tuple[float, tdt.Floats]:
            total, gradient = strengths @ (values - centre) ** 2, 2 * strengths * (values - centre)
            (layer, outputs, shifts), (by_layer, by_outputs, by_shift) = (
                split(values),
                split(gradient),
            )
            for i, (x, batch) in enumerate(zip(inputs, batches, strict=True)):
                sums = layer.T @ x
                roots = np.sqrt(1 + sums[1:] ** 2)
                loss, errors = batch.loss(sums[0] + outputs @ (sums[1:] / roots) + shifts[i])
                total, errors = total + loss / len(batches), errors / len(batches)
                by_layer += (
                    x @ np.vstack([errors, outputs[:, None] * errors / (roots * roots * roots)]).T
                )
                by_outputs += (sums[1:] / roots) @ errors
                by_shift[i] += errors.sum()
            return total, gradient

        start = centre + np.random.default_rng(0).normal(0, 0.05, len(centre)) * (not self.names)
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
        layer, outputs, shifts = split(found.x)
        layer[-1, 0] += shifts.mean()
        return replace(prior, layer=layer, outputs=outputs)

    def _extended(self, batches: Sequence[Batch]) -> "Model":
        """With a row of zeros for each feature that is new to it."""
        new = [name for name in batches[0].features if name not in self.names]
        columns = [np.concatenate([batch.features[name] for batch in batches]) for name in new]
        known = [
            values[~np.isnan(values)] if (values == values).any() else [0.0] for values in columns
        ]
        return Model(
            (*self.names, *new),
            np.append(self.means, [np.mean(values) for values in known]),
            np.append(self.scales, [max(float(np.std(values)), 1e-3) for values in known]),
            np.insert(self.layer, [len(self.names)] * len(new), 0, axis=0),
            self.outputs,
        )

    def _inputs(self, features: Features, count: int) -> tdt.Floats:
        inputs = np.zeros((len(self.names) + 1, count))
        inputs[-1] = 1
        for row, name, mean, scale in zip(
            inputs, self.names, self.means, self.scales, strict=False
        ):
            if name in features:
                _standardise(np.array(features[name], np.float64), mean, scale, row)
        return inputs


def logistic_loss(related: tdt.Bools, weights: tdt.Floats) -> Loss:
    def loss(logits: tdt.Floats) -> tuple[float, tdt.Floats]:
        total = weights @ np.logaddexp(0, np.where(related, -logits, logits))
        return float(total), weights * (sigmoid(logits) - related)

    return loss


def sigmoid(logits: tdt.Floats) -> tdt.Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


@tdt.kernel
def _standardise(values: tdt.Floats, mean: float, scale: float, found: tdt.Floats) -> None:
    for i, value in enumerate(values):
        found[i] = 0 if np.isnan(value) else min(max((value - mean) / scale, -LIMIT), LIMIT)


@tdt.kernel
def _logits(inputs: tdt.Floats, layer: tdt.Floats, outputs: tdt.Floats) -> tdt.Floats:
    """In one fixed order: a matrix product would round differently with the batch."""
    logits, sums = np.zeros(inputs.shape[1]), np.empty(inputs.shape[1])
    for unit in range(layer.shape[1]):
        sums[:] = 0
        for feature in range(len(layer)):
            weight = layer[feature, unit]
            for i in range(len(sums)):
                sums[i] += weight * inputs[feature, i]
        for i, total in enumerate(sums):
            logits[i] += outputs[unit - 1] * total / np.sqrt(1 + total * total) if unit else total
    return logits
