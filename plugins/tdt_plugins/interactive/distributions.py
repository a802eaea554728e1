"""Beta distributions of on-topic and off-topic scores, and the likelihood ratio that they give."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

import tdt

Shape = tuple[float, float]
"""A Beta distribution's alpha and beta."""

EDGE = 1e-12  # a density may be infinite at 0 and at 1
LEAST_VARIANCE = 1e-4  # as a share of the greatest possible: one score alone has none
GREATEST_LOG_RATIO = 600.0
BISECTIONS = 60


@dataclass(frozen=True)
class ScoreModel:
    """P(score | on topic) and P(score | off topic), as Beta distributions over `span`."""

    on_topic: Shape
    off_topic: Shape
    span: tuple[float, float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        on, off = (alpha / (alpha + beta) for alpha, beta in (self.on_topic, self.off_topic))
        if not all(map(math.isfinite, (*self.on_topic, *self.off_topic, *self.span))):
            raise tdt.InputError("the score distributions need finite numbers")
        if self.span[0] >= self.span[1]:
            raise tdt.InputError("the span must run from a lower score to a higher one")
        if on <= off:
            raise tdt.InputError("on-topic stories must score higher on average than the others")

    @classmethod
    def fitted(cls, scores: tdt.Floats, targets: tdt.Bools, weights: tdt.Floats) -> Self:
        """By moments, since the many scores of exactly 0 leave the likelihood without a maximum."""
        low, high = min(float(scores.min()), 0.0), max(float(scores.max()), 1.0)
        scaled = (scores - low) / (high - low)
        on, off = (_by_moments(scaled[side], weights[side]) for side in (targets, ~targets))
        return cls(on, off, (low, high))

    def log_ratio(self, scores: tdt.Floats) -> tdt.Floats:
        """The log of P(score | on topic) / P(score | off topic). It never falls as scores rise.

        Two fitted tails may cross where no story was seen. So the ratio is 0 below the stretch
        over which it rises, and keeps its peak above it.
        """
        (low, high), (start, stop) = self.span, self._rising
        scaled = (scores - low) / (high - low)
        x = scaled.clip(start, stop)
        alpha, beta = np.subtract(self.on_topic, self.off_topic)
        scale = _log_beta(self.off_topic) - _log_beta(self.on_topic)
        ratio = np.minimum(alpha * np.log(x) + beta * np.log1p(-x) + scale, GREATEST_LOG_RATIO)
        return np.where(scaled > start, ratio, -np.inf)

    def least_scores(self, ratios: tdt.Floats) -> tdt.Floats:
        """The score from which the ratio is at least each of these; infinite if it never is."""
        with np.errstate(divide="ignore"):
            wanted = np.maximum(np.log(ratios), -GREATEST_LOG_RATIO)
        low, high = (np.full(len(ratios), end) for end in self.span)
        reached = self.log_ratio(high) >= wanted
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            enough = self.log_ratio(middle) >= wanted
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        return np.where(reached, high, np.inf)

    @cached_property
    def _rising(self) -> tuple[float, float]:
        """The log ratio is a log x + b log(1 - x) + c, which turns at most once."""
        a, b = (on - off for on, off in zip(self.on_topic, self.off_topic, strict=True))
        start = a / (a + b) if a < 0 and b < 0 else 0.0
        stop = a / (a + b) if a > 0 and b > 0 else 1.0
        return max(start, EDGE), min(stop, 1 - EDGE)


def _by_moments(values: tdt.Floats, weights: tdt.Floats) -> Shape:
    mean = float(np.clip(np.average(values, weights=weights), 1e-6, 1 - 1e-6))
    variance = np.average(np.square(values - mean), weights=weights) / (mean * (1 - mean))
    size = 1 / float(np.clip(variance, LEAST_VARIANCE, 1 - LEAST_VARIANCE)) - 1
    return mean * size, (1 - mean) * size


def _log_beta(shape: Shape) -> float:
    return math.lgamma(shape[0]) + math.lgamma(shape[1]) - math.lgamma(sum(shape))
