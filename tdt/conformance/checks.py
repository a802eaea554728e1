"""The checks. Each changes something that must not matter, and compares what comes out."""

import os
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tdt.base import InputError, execution
from tdt.components import Trials
from tdt.conformance import samples
from tdt.conformance.subjects import Subject, SystemSubject, Tables, TaskSubject
from tdt.corpus import Stories

TOLERANCE = 1e-5  # single precision sums differ a little with their order
CUTS = ((1, 0.3), (1, 0.7), (3, 0.5))  # a deferral, and the share of the stream that has arrived
WORKER_IDLE_SECONDS = 60


class Fault(Exception):
    """What a check saw."""


class NotApplicable(Exception):
    """Why a check has nothing to test."""


@dataclass(frozen=True)
class Trial:
    """A subject with its data, and what it gives when nothing is changed."""

    untrained: Subject
    stories: Stories
    training: Stories

    @cached_property
    def subject(self) -> Subject:
        return self.untrained.fitted(fresh(self.training)).deferred(1)

    @cached_property
    def expected(self) -> Tables:
        return self.subject.observe(fresh(self.stories))


def fresh(stories: Stories) -> Stories:
    """A copy, so that a component that spoils its input spoils no other check."""
    return stories.select(slice(None))


def runs(trial: Trial) -> None:
    _ = trial.expected
    if not isinstance(trial.subject, SystemSubject):
        return
    scorer = trial.subject.scorer(fresh(trial.stories))
    if (weights := scorer.system.comparator.linear_weights(scorer.stream)) is not None:
        later, earlier = np.tril_indices(len(trial.stories), -1)
        trials = Trials("pair", scorer.stream, later, earlier)
        promised = sum(weight * trials.similarity(name) for name, weight in weights.items())
        if not _close(scorer.compare(trials), np.asarray(promised)).all():
            raise Fault("compare is not the weighted sum that linear_weights promises to search")


def no_look_ahead(trial: Trial) -> None:
    if not all(_by_story(table) for table in trial.expected.values()):
        raise NotApplicable("its scores have no column 'story', so no deadline")
    if getattr(trial.subject.component, "sees_whole_collection", False):
        raise NotApplicable("it works on a whole collection, not on a stream")
    for deferral, share in CUTS:
        subject, cut = trial.subject.deferred(deferral), round(share * len(trial.stories))
        whole = trial.expected if deferral == 1 else subject.observe(fresh(trial.stories))
        begun = subject.observe(trial.stories.select(slice(cut)))
        settled = pl.col("story") < int((trial.stories.deadlines(deferral) < cut).sum())
        first, second = ({n: t.filter(settled) for n, t in x.items()} for x in (begun, whole))
        _same(first, second, "when later stories were added")


def no_label_leak(trial: Trial) -> None:
    if trial.subject.component.uses_oracle():
        raise NotApplicable("it is an oracle, so its results are marked")
    try:
        blind = trial.subject.observe(samples.blinded(trial.stories))
    except InputError:
        if isinstance(trial.subject, TaskSubject):
            raise NotApplicable("its trials come from the labels") from None
        raise
    _same(trial.expected, blind, "when the labels were removed and the ids replaced")


def batch_equals_single(trial: Trial) -> None:
    with execution(batch_size=7):
        _same(trial.expected, trial.subject.observe(fresh(trial.stories)), "with smaller batches")
    for what, together, alone in trial.subject.singly(fresh(trial.stories)):
        for row in np.flatnonzero(~_close(together, alone))[:1]:
            raise Fault(f"{what} is {together[row]:.6g} in a batch, but {alone[row]:.6g} alone")


def repeatable(trial: Trial) -> None:
    again = Trial(trial.untrained, trial.stories, trial.training)
    _same(trial.expected, again.expected, "in a second run")


def survives_a_worker(trial: Trial) -> None:
    import cloudpickle

    parcel = cloudpickle.dumps((trial.subject, trial.stories))
    found = _worker().submit(_work, parcel, sys.path, os.getcwd(), dict(os.environ)).result()
    _same(trial.expected, found, "in another process")


def leaves_inputs_alone(trial: Trial) -> None:
    training, before = fresh(trial.training), _fields(trial.untrained.component)
    subject = trial.untrained.fitted(training)
    changed = [] if training.frame.equals(trial.training.frame) else ["the training stories"]
    if _fields(trial.untrained.component) != before:
        changed.append("its own fields, in fit")
    before = _fields(subject.component)
    changed += subject.changed_inputs(fresh(trial.stories))
    if _fields(subject.component) != before:
        changed.append("its own fields")
    if changed:
        raise Fault(f"it changed {' and '.join(changed)}")


def copes_with_odd_stories(trial: Trial) -> None:
    for what, stories in samples.odd(trial.stories).items():
        try:
            trial.subject.observe(stories)
        except Exception as error:
            # A task may rightly say that such a stream holds no trials.
            if not (isinstance(error, InputError) and isinstance(trial.subject, TaskSubject)):
                raise Fault(f"it failed on {what}") from error


class Check(NamedTuple):
    run: Callable[[Trial], None]
    advice: str
    symptom: str | None = None
    """Words in an error of the first run that make it a failure of this check."""


CHECKS = {
    "runs": Check(runs, "Return what the base class's docstrings ask for."),
    "no look-ahead": Check(
        no_look_ahead,
        "For story i, use only the stories up to stream.deadlines[i]. Replace a mean, a count or "
        "a vocabulary of the whole stream by a running one, or learn it in fit.",
    ),
    "no label leak": Check(
        no_label_leak,
        "Read 'topics' and 'category' only in fit, and read nothing into ids. If it is meant to "
        "know the answers, set oracle = True on the class.",
        "test label",
    ),
    "batch equals single": Check(
        batch_equals_single,
        "Work out each row from that row alone: no maximum, mean or rank over the batch.",
    ),
    "repeatable": Check(
        repeatable,
        "Make the seed a parameter, make each random generator from it where it is used, and "
        "carry nothing over from one call to the next.",
    ),
    "survives a worker": Check(
        survives_a_worker,
        "Keep files, locks and connections out of its fields, and open them on first use. Do not "
        "rely on globals that a script has set, on hash(), or on the order of a set.",
    ),
    "leaves its inputs alone": Check(
        leaves_inputs_alone,
        "Copy an array before changing it, as in x = x * 2 for x *= 2. In fit, return "
        "dataclasses.replace(self, ...).",
        "read-only",
    ),
    "copes with odd stories": Check(
        copes_with_odd_stories,
        "Expect null titles and texts, stories without terms, any script, and empty arrays. "
        "Guard each division.",
    ),
}


def _same(first: Tables, second: Tables, circumstance: str) -> None:
    for what, table in first.items():
        other = second.get(what)
        if other is None or table.shape != other.shape:
            raise Fault(f"{what} got other rows {circumstance}")
        for name in table.columns:
            a, b = table[name], other[name]
            for row in np.flatnonzero(~_agree(a, b))[:1].tolist():
                story = f" (story {table['story'][row] + 1})" if _by_story(table) else ""
                raise Fault(
                    f"{what}{story} went from {_shown(a, row)} to {_shown(b, row)} {circumstance}"
                )


def _by_story(table: pl.DataFrame) -> bool:
    return "story" in table and table["story"].dtype.is_integer()


def _agree(a: pl.Series, b: pl.Series) -> Any:
    if a.dtype.is_float() and b.dtype.is_float():
        return _close(a.to_numpy(), b.to_numpy())
    return np.array([x == y for x, y in zip(a.to_list(), b.to_list(), strict=True)], np.bool_)


def _close(a: Any, b: Any) -> Any:
    return np.isclose(a, b, rtol=TOLERANCE, atol=TOLERANCE / 10, equal_nan=True)


def _shown(values: pl.Series, row: int) -> str:
    value = values[row : row + 1].to_list()[0]
    return f"{value:.6g}" if isinstance(value, float) else f"{value!r:.60}"


def _fields(component: Any) -> list[str]:
    """Declared fields only: a model that is loaded on first use and then kept is no change."""
    plain = (str, int, float, list, dict, set, tuple, type(None))
    values = [getattr(component, name) for name in getattr(component, "__dataclass_fields__", ())]
    own = [
        repr(value)
        if isinstance(value, plain)
        else str(id(value)) + (str(hash(value.tobytes())) if isinstance(value, np.ndarray) else "")
        for value in values
    ]
    return own + [state for part in component.parts() for state in _fields(part)]


@cache
def _worker() -> Any:
    """One process for all checks, since starting it costs more than they do."""
    from joblib.externals.loky import ProcessPoolExecutor

    other_hashes = {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    return ProcessPoolExecutor(1, timeout=WORKER_IDLE_SECONDS, env=other_hashes)


def _work(parcel: bytes, path: list[str], folder: str, environment: dict[str, str]) -> Tables:
    sys.path[:] = path
    os.chdir(folder)
    os.environ.update(environment)
    subject, stories = pickle.loads(parcel)
    tables: Tables = subject.observe(stories)
    return tables
