"""A study's file, checked in full before any story is read."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from tdt.base import InputError, reading, registry, unknown
from tdt.components import Component, System, build, describe
from tdt.components.building import Located, as_table, parameters
from tdt.experiments.inputs import ReadOptions, read, read_training
from tdt.experiments.specs import Spec, merged, read_toml
from tdt.experiments.studies.splits import Fold, Split
from tdt.experiments.studies.variants import (
    BASE,
    DESIGNS,
    Change,
    Factor,
    Variant,
    factors_of,
    table_of,
)
from tdt.tasks import Link, NewEvents, Task, Tracking

DEFAULT_TASKS = (NewEvents.name, Link.name, Tracking.name)
COSTS = ("min_cost", "actual_cost")
CORPUS_KEYS = ("stories", "train", "split", "tasks")
READING_KEYS = ("complete", *ReadOptions.__annotations__)


@dataclass(frozen=True, kw_only=True)
class Analysis(Component):
    """How results are compared.

    Attributes:
        measure: The measure that tables and plots are about. By default, each task's main one.
        reference: The variant that the others are compared with. By default, the first.
        resamples: The number of bootstrap samples.
        alpha: The level of the tests. Intervals have the confidence 1 - alpha.
        seed: Seeds the splits by topic, the bootstrap and the randomisation test.
        breakdown: Columns to split the costs by, or "language_pair".
    """

    measure: str | None = None
    reference: str | None = None
    resamples: Annotated[int, Meta(ge=100)] = 1000
    alpha: Annotated[float, Meta(gt=0, lt=1)] = 0.05
    seed: Annotated[int, Meta(ge=0)] = 0
    breakdown: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Corpus:
    """Stories, where their training data comes from, and task parameters of their own."""

    stories: Any
    train: Any = None
    split: Split | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    tasks: Mapping[str, Any] = field(default_factory=dict)

    @property
    def trains(self) -> bool:
        return self.train is not None or self.split is not None

    def folds(self, seed: int) -> list[Fold]:
        stories = read(_beside_the_study(self.stories), **self.reading)
        if self.split is not None:
            return self.split.apply(stories, seed)
        if self.train is None:
            return [Fold(stories, None)]
        return [Fold(stories, read_training(_beside_the_study(self.train), **self.reading))]

    def indexed(self, task: Task) -> Task:
        """As with `--index`, the index that chose the stories also lists its task's trials."""
        index = self.reading.get("index")
        if index is None or not isinstance(task, Link | NewEvents | Tracking) or task.index:
            return task
        return replace(task, index=Path(index)) if task.name == self._task_of_index else task

    @cached_property
    def _task_of_index(self) -> str:
        from tdt.tasks.nist.index import read_index

        return read_index(self.reading["index"]).task

    def check_files(self) -> None:
        for source in map(_beside_the_study, (self.stories, self.train)):
            for path in source if isinstance(source, list) else [source]:
                if isinstance(path, Path):
                    with reading(path):
                        path.stat()


class Cell(NamedTuple):
    """One row of the results, with the components that make it. Scores need no system."""

    variant: Variant
    corpus: str
    label: str
    task: Task
    system: System | None


@dataclass(frozen=True, eq=False)
class Study:
    title: str
    base: Spec
    corpora: Mapping[str, Corpus]
    tasks: Mapping[str, Mapping[str, Any]]
    variants: Sequence[Variant]
    analysis: Analysis
    factors: Sequence[Factor] = ()
    file: str | None = None

    @classmethod
    def of(cls, source: str | os.PathLike[str] | Mapping[str, Any]) -> "Study":
        if isinstance(source, Mapping):
            return cls._from_table(source)
        table = {"title": Path(source).stem, **read_toml(Path(source))}
        with _within(os.fspath(source)):
            return replace(cls._from_table(table), file=os.fspath(source))

    @classmethod
    def _from_table(cls, table: Mapping[str, Any]) -> "Study":
        settings = parameters(Analysis)
        _check_keys(table, ("title", "system", "set", "corpora", "tasks", *DESIGNS, *settings))
        with _within("system"):
            base = Spec.of(table.get("system", "baseline"))
        with _within("set"):
            base = base.changed(table_of(table.get("set", {}), "a table of changes"))
            base = replace(base, set_from=None)  # it may add a view for its variants to read
        with _within("tasks"):
            tasks = _tasks(table.get("tasks", DEFAULT_TASKS))
        with _within("corpora"):
            corpora = _corpora(table.get("corpora"), tasks)
        variants = {BASE: Variant(BASE)}
        for design in filter(DESIGNS.__contains__, table):
            with _within(design):
                for variant in DESIGNS[design](table[design]):
                    if variant.name in variants and (variant.changes or variant.name != BASE):
                        raise InputError(f"two variants are named {variant.name!r}")
                    variants[variant.name] = variant
        analysis = build(Analysis, {name: table[name] for name in settings if name in table})
        title, factors = str(table.get("title", "Study")), factors_of(table.get("factorial", {}))
        study = cls(title, base, corpora, tasks, list(variants.values()), analysis, factors)
        if isinstance(table.get("leave_one_out"), list | tuple):
            with _within("leave_one_out"):
                study._check_present(table["leave_one_out"])
        return study

    @property
    def reference(self) -> str:
        return self.analysis.reference or self.variants[0].name

    def cells(self) -> list[Cell]:
        """Every run, in the study's order: by variant, then corpus, then task."""
        with _within(self.file):
            if self.reference not in (names := [variant.name for variant in self.variants]):
                raise InputError("reference: " + unknown("variant", self.reference, names))
            cells = [cell for variant in self.variants for cell in self._cells(variant)]
            if not cells:
                raise InputError("there is nothing to run: no task is left for any corpus")
            _check_measure(self.analysis.measure, [cell.task for cell in cells])
            return cells

    def _cells(self, variant: Variant) -> Iterator[Cell]:
        with _within(f"variant {variant.name!r}"):
            spec, task_changes = _applied(self.base, variant.changes)
            systems: dict[str, System] = {}
            known: set[str] = set()
            for name, corpus in self.corpora.items():
                for label, table in self.tasks.items():
                    if (own := corpus.tasks.get(label, {})) is False:
                        continue
                    table = merged(table, own)
                    known |= (fields := parameters(_task_class(table)).keys())
                    for key in filter(fields.__contains__, task_changes):
                        for value in task_changes[key]:
                            table = merged(table, {key: value})
                    task = corpus.indexed(build(Task, _with_paths(table), f"tasks.{label}"))
                    if variant.scores:
                        if task.name in variant.scores:
                            yield Cell(variant, name, label, task, None)
                        continue
                    if task.name not in systems:
                        systems[task.name] = spec.system(task.name)
                    _check_trainable(systems[task.name], name, corpus)
                    yield Cell(variant, name, label, task, systems[task.name])
            for key in task_changes.keys() - known:
                raise InputError("task: " + unknown("parameter", key, known))

    def _check_present(self, addresses: Sequence[str]) -> None:
        """Leaving out a misspelt part would change nothing, and so look like a finding."""
        present: set[str] = set()
        for cell in self._cells(Variant(BASE)):
            present |= {
                *_addresses(describe(cell.system)),
                *_addresses(describe(cell.task), "task."),
            }
        for address in addresses:
            if address not in present:
                raise InputError(unknown("part of the base", address, present))


@contextmanager
def _within(place: str | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(str(error), place) from error


def _check_keys(table: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in table:
        if key not in known:
            raise InputError(unknown("key", key, known))


def _check_measure(measure: str | None, tasks: Sequence[Task]) -> None:
    """Other tasks name their measures only once they have run."""
    if measure not in (None, *COSTS) and all(task.name in DEFAULT_TASKS for task in tasks):
        raise InputError(unknown("measure", measure, COSTS))


def _check_trainable(system: System, name: str, corpus: Corpus) -> None:
    for address, step in system.steps().items():
        if step.needs_training() and not corpus.trains:
            raise InputError(f"{address} must be trained. Give {name!r} a 'train' or a 'split'.")


def _addresses(table: Mapping[str, Any], above: str = "") -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _addresses(value, f"{above}{key}.")
        if value is True or (value and isinstance(value, Mapping)):
            yield above + key


def _applied(spec: Spec, changes: Sequence[Change]) -> tuple[Spec, dict[str, list[Any]]]:
    """The changed system, and for each parameter of the task, the changes to it in order."""
    of_task: dict[str, list[Any]] = {}
    for change in changes:
        if "system" in change:
            spec = Spec.of(change["system"])
    start = spec.layers
    for change in changes:
        parents = change.get("extends", [])
        for parent in parents if isinstance(parents, list | tuple) else [parents]:
            # The first of several layers is a whole system, which would undo the base's choices.
            layers = Spec.of(parent).layers
            if layers[-1] in start:
                name = layers[-1].get("name")
                raise InputError(f"the base already extends {name!r}, so that would add nothing")
            added = [layer for layer in layers[len(layers) > 1 :] if layer not in spec.layers]
            spec = replace(spec, layers=(*spec.layers, *added))
        for address, value in change.items():
            first, *rest = address.split(".")
            if first == "task":
                for key in reversed(rest):
                    value = {key: value}
                for key, item in table_of(value, "a table of the task's parameters").items():
                    of_task.setdefault(key, []).append(item)
            elif address not in ("system", "extends"):
                spec = spec.changed({address: value})
    return spec, of_task


def _tasks(section: Any) -> dict[str, Mapping[str, Any]]:
    listed = [section] if isinstance(section, str | Task) else section
    if isinstance(listed, list | tuple):
        tables = [_task_table(item) for item in listed]
        section = {_task_class(table).name: table for table in tables}
        if len(section) < len(tables):
            raise InputError("to run a task twice, make 'tasks' a table with a label for each")
    if not (labelled := table_of(section, "a list of tasks, or a table for each")):
        raise InputError("a study needs at least one task")
    return {label: {"use": label, **_task_table(item)} for label, item in labelled.items()}


def _task_table(item: Any) -> Mapping[str, Any]:
    if isinstance(item, Task):
        return as_table(item)
    return item if isinstance(item, Mapping) else {"use": item}


def _task_class(table: Mapping[str, Any]) -> type[Task]:
    use = table.get("use")
    cls = registry.load("task", use) if isinstance(use, str) else use
    if not (isinstance(cls, type) and issubclass(cls, Task)):
        raise InputError(unknown("task", use, registry.names("task")))
    return cls


def _with_paths(table: Mapping[str, Any]) -> dict[str, Any]:
    """A parameter that takes a table of any kind, or a data set's name, takes a path too."""
    known = parameters(_task_class(table))
    found = dict(table)
    for name, value in table.items():
        if isinstance(value, Located) and name in known:
            if not isinstance(source := _beside_the_study(value), Path):
                found[name] = source
            elif known[name].hint is Any:
                found[name] = os.fspath(source)
    return found


def _beside_the_study(source: Any) -> Any:
    if isinstance(source, list) and all(isinstance(item, Located) for item in source):
        return list(map(_beside_the_study, source))
    if not isinstance(source, Located):
        return source
    path = source.folder / Path(source).expanduser()
    is_name = source.partition(":")[0] in ("synthetic", *registry.names("dataset"))
    return str(source) if is_name and not path.exists() else path


def _corpora(section: Any, tasks: Mapping[str, Any]) -> dict[str, Corpus]:
    listed = [section] if isinstance(section, str | os.PathLike) else section
    if isinstance(listed, list | tuple):
        if not all(isinstance(item, str | os.PathLike) for item in listed):
            raise InputError("a list may hold only paths and names. Use a table for each corpus.")
        section = {os.path.basename(item): item for item in listed}
        if len(section) < len(listed) or "" in section:
            section = {os.fspath(item): item for item in listed}
    if not section:
        raise InputError('a study needs at least one, such as corpora = ["stories.jsonl"]')
    corpora = {}
    for name, item in table_of(section, "a list of corpora, or a table for each").items():
        with _within(name):
            corpora[name] = _corpus(item if isinstance(item, Mapping) else {"stories": item}, tasks)
    return corpora


def _corpus(table: Mapping[str, Any], tasks: Mapping[str, Any]) -> Corpus:
    _check_keys(table, (*CORPUS_KEYS, *READING_KEYS))
    if table.get("stories") is None:
        raise InputError("'stories' must be given")
    for key in ("stories", "train"):
        if isinstance(table.get(key), int | float):
            raise InputError(f"{key!r} must name stories. For a share of them, use 'split'.")
    if not isinstance(table.get("complete", False), bool):
        raise InputError("'complete' must be true or false")
    for label, own in table_of(table.get("tasks", {}), "a table for each task").items():
        if label not in tasks:
            raise InputError("tasks: " + unknown("task", label, tasks))
        if own is not False:
            table_of(own, f"a table of parameters, or false, for {label!r}")
    if (split := table.get("split")) is not None:
        if table.get("train") is not None:
            raise InputError("give either 'train' or 'split', not both")
        split = build(Split, {"by": split} if isinstance(split, str) else split, "split")
    options = {key: table[key] for key in READING_KEYS if key in table}
    if "index" in options:
        options["index"] = _beside_the_study(options["index"])
    return Corpus(table["stories"], table.get("train"), split, options, table.get("tasks", {}))
