"""Trains the learned parts of a system from nothing, on several labelled streams at once."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import tdt
from tdt_plugins.learned import shipped
from tdt_plugins.learned.combiner import MODES, Combiner
from tdt_plugins.learned.families import FAMILIES
from tdt_plugins.learned.model import Model
from tdt_plugins.learned.weighting import FEATURES, PLAIN_TF_IDF, LearnedWeighting
from tdt_plugins.learned.weighting_fit import Problem, fitted_theta

WEIGHTING_PULL = 60.0
PULL, UNIT_PULL = 5.0, 5.0
UNITS = 8


def train_weights(system: tdt.System, corpora: Sequence[tdt.Stories], out: Path) -> None:
    """Writes a file for the `weights` parameter of the weighting, `antecedents` and `fusion`."""
    pipelines = [tdt.Pipeline(system, stories) for stories in corpora]
    parts: dict[str, Any] = {}
    for address, step in system.steps().items():
        fitted: tdt.Component
        if isinstance(step, tdt.Sparse) and isinstance(step.weighting, LearnedWeighting):
            plain = replace(step.weighting, trained=PLAIN_TF_IDF)
            streams = [pipeline.stream(step, address, labels=True) for pipeline in pipelines]
            problems = [Problem.of(plain, step.inside(stream)) for stream in streams]
            theta = fitted_theta(problems, PLAIN_TF_IDF, WEIGHTING_PULL)
            fitted = replace(step, weighting=replace(plain, trained=theta))
            rows = (dict(zip(FEATURES, row, strict=True)) for row in theta.tolist())
            parts["weighting"] = dict(zip(FAMILIES, rows, strict=True))
        elif isinstance(step, Combiner):
            blank = {f"{p}, {mode}": Model.blank(UNITS) for p in step.purposes for mode in MODES}
            streams = [pipeline.stream(step, address, labels=True) for pipeline in pipelines]
            fitted = replace(step, trained=blank).fitted(streams, PULL, UNIT_PULL)
            parts[step.part] = {name: model.to_json() for name, model in fitted.models.items()}
        else:
            continue
        system = system.with_step(address, fitted)
        for pipeline in pipelines:
            pipeline.system = system
    shipped.save(out, **parts)
