"""Runs a study's cells: here, on worker processes, or on a Dask cluster."""

import traceback
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from tdt.base import InputError, PluginError, execution, progress
from tdt.base import jobs as threads_allowed
from tdt.components import System
from tdt.corpus import Stories
from tdt.evaluation import Measures
from tdt.experiments.cache.folder import results_folder
from tdt.experiments.cache.store import MISSING, Cache
from tdt.experiments.runs import execute
from tdt.experiments.studies.outcomes import Evaluated, Outcome, check_breakdown
from tdt.experiments.studies.splits import Fold
from tdt.experiments.studies.study import Analysis, Cell, Study
from tdt.space import Stage
from tdt.tasks import Task

Evaluate = Callable[[Any, Task, Stories], Measures]
"""Measures another tool's scores for a task."""

CONNECT_SECONDS = 10


@dataclass(frozen=True, eq=False)
class Job:
    """A system on a corpus's folds, with the task as prepared for each."""

    system: System
    tasks: tuple[Task, ...]
    folds: tuple[Fold, ...]
    analysis: Analysis

    @property
    def stage(self) -> Stage:
        return Stage("run", (self.system, self.tasks, self.folds, self.analysis))

    def outcome(self, cache: Cache) -> Outcome:
        def run(task: Task, fold: Fold) -> Evaluated:
            done = execute(task, self.system, fold.test, fold.train, cache, prepared=True)
            return Evaluated(done.task, done.stories, done.measures, done.scores, done.record)

        def compute() -> Outcome:
            return Outcome.of(list(map(run, self.tasks, self.folds)), self.analysis)

        try:
            with threadpool_limits(1):  # sums then do not depend on the number of jobs
                return cache.fetch(self.stage, compute)
        except Exception as error:
            return _failed(error)


class Results(NamedTuple):
    """An outcome for each cell, and how many stages of each name had to be computed."""

    study: Study
    cells: Sequence[Cell]
    outcomes: Sequence[Outcome]
    folds: dict[str, list[Fold]]
    computed: Counter[str]


def run_study(
    study: Study,
    evaluate: Evaluate,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
) -> Results:
    cells = study.cells()
    store = Cache(results_folder() if cache else None)
    with execution(jobs), _cluster(scheduler) as client:
        folds = {name: one.folds(study.analysis.seed) for name, one in study.corpora.items()}
        for own in folds.values():
            check_breakdown(study.analysis.breakdown, own[0].test)
        plans = list(_planned(cells, folds, study.analysis, store, evaluate))
        keys = [store.key(plan.stage) if isinstance(plan, Job) else "" for plan in plans]
        found = {key: store.find(key) for key in keys if key}
        pending = {
            key: plan
            for key, plan in zip(keys, plans, strict=True)
            if isinstance(plan, Job) and found[key] is MISSING
        }
        found |= _outcomes(pending, store, client)
    outcomes = [found[key] if key else plan for key, plan in zip(keys, plans, strict=True)]
    return Results(study, cells, outcomes, folds, store.computed)


def _planned(
    cells: Sequence[Cell],
    folds: dict[str, list[Fold]],
    analysis: Analysis,
    store: Cache,
    evaluate: Evaluate,
) -> Iterator[Any]:
    """For each cell a job, or its outcome if that needs no system. Trials are made once."""
    prepared: dict[tuple[str, str], tuple[Task, ...]] = {}
    # Only these change a run's outcome. The others act on the outcomes afterwards.
    analysis = Analysis(
        resamples=analysis.resamples, seed=analysis.seed, breakdown=analysis.breakdown
    )
    for cell in cells:
        own = folds[cell.corpus]
        try:
            if (key := (cell.corpus, store.keys.of(cell.task))) not in prepared:
                prepared[key] = tuple(cell.task.prepare(fold.test) for fold in own)
        except Exception as error:
            if cell.variant is cells[0].variant:  # then the study itself is at fault
                raise
            yield _failed(error)
            continue
        if cell.system is not None:
            system = replace(cell.system, name="variant", description="")
            yield Job(system, prepared[key], tuple(own), analysis)
            continue
        scores = cell.variant.scores[cell.task.name]
        measured = [
            Evaluated(task, fold.test, evaluate(scores, cell.task, fold.test))
            for task, fold in zip(prepared[key], own, strict=True)
        ]
        yield Outcome.of(measured, analysis)


def _outcomes(pending: dict[str, Job], store: Cache, client: Any) -> dict[str, Outcome]:
    workers = min(threads_allowed(), len(pending))
    if not pending or (client is None and workers == 1):
        return {key: pending[key].outcome(store) for key in progress(list(pending), "Runs")}
    from joblib import Parallel, delayed, parallel_config
    from joblib.externals.loky import get_reusable_executor

    threads = 1 if client else threads_allowed() // workers
    # A cluster's workers may be on other machines, so each uses its own cache folder.
    visit = _Visit(uuid.uuid4().hex, store.folder, client is not None, threads)
    backend: dict[str, Any] = {"backend": "dask", "n_jobs": -1}
    if client is None:
        backend = {"backend": "loky", "n_jobs": workers, "inner_max_num_threads": threads}
    found = {}
    try:
        with parallel_config(**backend):
            calls = (delayed(_work)(job, visit) for job in pending.values())
            answers = Parallel(return_as="generator", batch_size=1, max_nbytes=None)(calls)
            for key in progress(list(pending), "Runs"):
                found[key], computed, their_key = next(answers)
                store.computed.update(computed)
                if client and their_key == key and found[key].failure is None:
                    store.keep(key, found[key])
            answers.close()
    finally:
        if client is None:  # a worker that lived on would keep modules that are edited later
            get_reusable_executor(reuse=True).shutdown(kill_workers=True)
    return found


class _Visit(NamedTuple):
    """What a worker must know of the study that a job belongs to."""

    study: str
    folder: Path | None
    remote: bool
    threads: int


@lru_cache(1)
def _worker_cache(visit: _Visit) -> tuple[Cache, dict[str, Any]]:
    return Cache(results_folder() if visit.remote and visit.folder else visit.folder), {}


def _work(job: Job, visit: _Visit) -> tuple[Outcome, Counter[str], str]:
    store, _ = _worker_cache(visit)
    before = store.computed.copy()
    with execution(visit.threads):
        return job.outcome(store), store.computed - before, store.key(job.stage)


@contextmanager
def _cluster(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask: install the extra tdt-framework[dask]") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"the scheduler {address!r} cannot be reached: {error}") from error
    with client:
        yield client


def _failed(error: Exception) -> Outcome:
    if isinstance(error, InputError | PluginError):
        return Outcome(failure=str(error))
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(place.filename).name}, line {place.lineno}"
    return Outcome(failure=f"{type(error).__name__}: {error} ({where})")
