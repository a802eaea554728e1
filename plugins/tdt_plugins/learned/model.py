"""A linear model from named features to a logit. Nonlinear ones carry worse to other news."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

import tdt
from tdt_plugins.learned.signals import Features

LIMIT = 5.0  # standard deviations: an odd stream must not send a feature far from what was seen

FEW_TOPICS = 100

Loss = Callable[[tdt.Floats], tuple[float, tdt.Floats]]
"""From logits to a loss, and its gradient."""


class Batch(NamedTuple):
    """One stream's training features, and its loss as a mean over its topics."""

    features: Features
    loss: Loss
    topics: int


class Term(NamedTuple):
    mean: float
    scale: float
    weight: float


@dataclass(frozen=True)
class Model:
    """A feature that is absent or NaN counts as its mean."""

    intercept: float = 0.0
    terms: Mapping[str, Term] = field(default_factory=dict)

    def logits(self, features: Features, count: int) -> tdt.Floats:
        # Feature by feature: a matrix product would round differently with the batch.
        logits = np.full(count, self.intercept)
        for name, term in self.terms.items():
            if name in features:
                _add(logits, tdt.read_only(np.ascontiguousarray(features[name])), *term)
        return logits

    def fitted(self, batches: Sequence[Batch], pull: float) -> "Model":
        """Moves from these weights toward the batches. `pull` holds it back, counted in topics.

        Each stream has an intercept of its own, so that differences between streams bend nothing.
        A blank model's first feature is free: what the others add is shrunk toward it alone.
        """
        from scipy.optimize import minimize

        if not (batches := [batch for batch in batches if batch.topics]):
            return self
        terms = {name: self.terms.get(name) or _new(name, batches) for name in batches[0].features}
        inputs = [
            np.array([_standard(b.features[n], t) for n, t in terms.items()]) for b in batches
        ]
        size, streams = len(terms), len(batches)
        prior = np.array([*(term.weight for term in terms.values()), *[self.intercept] * streams])
        pulls = np.repeat([pull, pull / 10 if self.terms else 0.0], [size, streams])
        pulls[0] *= bool(self.terms)
        pulls[:size] /= [1 if not self.terms or name in self.terms else 10 for name in terms]
        strengths = pulls * caution(sum(batch.topics for batch in batches))

        def objective(values: tdt.Floats) -> tuple[float, tdt.Floats]:
            total, gradient = strengths @ (values - prior) ** 2, 2 * strengths * (values - prior)
            for stream, (x, batch) in enumerate(zip(inputs, batches, strict=True)):
                loss, errors = batch.loss(values[:size] @ x + values[size + stream])
                total += loss / streams
                gradient[:size] += x @ errors / streams
                gradient[size + stream] += errors.sum() / streams
            return total, gradient

        found = minimize(objective, prior, jac=True, method="L-BFGS-B").x
        weights = zip(terms.items(), found[:size].tolist(), strict=True)
        fitted = {name: term._replace(weight=weight) for (name, term), weight in weights}
        return Model(float(found[size:].mean()), fitted)


def caution(topics: int) -> float:
    """Scales a pull to a mean loss. A handful of topics moves next to nothing."""
    return (1 + FEW_TOPICS / topics) / topics


def logistic_loss(related: tdt.Bools, weights: tdt.Floats) -> Loss:
    def loss(logits: tdt.Floats) -> tuple[float, tdt.Floats]:
        total = weights @ np.logaddexp(0, np.where(related, -logits, logits))
        return float(total), weights * (sigmoid(logits) - related)

    return loss


def sigmoid(logits: tdt.Floats) -> tdt.Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def _new(name: str, batches: Sequence[Batch]) -> Term:
    values = np.concatenate([batch.features[name] for batch in batches])
    known = values[~np.isnan(values)]
    return Term(known.mean(), max(known.std(), 1e-3), 0.0) if len(known) else Term(0.0, 1.0, 0.0)


def _standard(values: tdt.Floats, term: Term) -> tdt.Floats:
    found = np.zeros(len(values))
    _add(found, tdt.read_only(np.ascontiguousarray(values)), term.mean, term.scale, 1.0)
    return found


@tdt.kernel
def _add(logits: tdt.Floats, values: tdt.Floats, mean: float, scale: float, weight: float) -> None:
    for i in range(len(logits)):
        standard = min(max((values[i] - mean) / scale, -LIMIT), LIMIT)
        logits[i] += 0 if np.isnan(values[i]) else weight * standard
