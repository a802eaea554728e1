"""What the checks try: a system, a task or a reader, each as a function from stories to tables."""

import hashlib
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from tdt.base import PluginError
from tdt.components import Component, Pipeline, Reader, Scorer, System
from tdt.corpus import Floats, Ints, Stories
from tdt.space import Stream, Topic
from tdt.tasks import Task, Tracking

TOPICS = ((0,), (1, 2, 4))
SINGLES = 8

Tables = dict[str, pl.DataFrame]
"""What came out, by its name in a message. `story` is the position of the story decided on."""


class Subject(ABC):
    """Something to check. It is sent to a worker, so it holds only components and plain data."""

    @property
    @abstractmethod
    def component(self) -> Component: ...

    @abstractmethod
    def observe(self, stories: Stories) -> Tables: ...

    def fitted(self, training: Stories) -> Self:
        return self

    def deferred(self, deferral: int) -> Self:
        return self

    def singly(self, stories: Stories) -> Iterator[tuple[str, Floats, Floats]]:
        """Some scores from a batch, and the same ones asked for one at a time."""
        return iter(())

    def changed_inputs(self, stories: Stories) -> list[str]:
        """The names of the inputs that differ after a run."""
        before = stories.frame.to_dicts()
        self.observe(stories)
        return [] if stories.frame.to_dicts() == before else ["the stories"]


@dataclass(frozen=True)
class SystemSubject(Subject):
    system: System

    @property
    def component(self) -> Component:
        return self.system

    def fitted(self, training: Stories) -> Self:
        return replace(self, system=Pipeline(self.system, training).fit())

    def deferred(self, deferral: int) -> Self:
        return replace(self, system=replace(self.system, deferral=deferral))

    def scorer(self, stories: Stories) -> Scorer:
        return Scorer(Pipeline(self.system, stories), remember=False)

    def observe(self, stories: Stories) -> Tables:
        return self._tables(self.scorer(stories))

    def singly(self, stories: Stories) -> Iterator[tuple[str, Floats, Floats]]:
        scorer, (later, earlier) = self.scorer(stories), np.tril_indices(len(stories), -1)
        together = scorer.pairs(earlier, later)
        order = np.argsort(-together, kind="stable")  # the best are the ones that get reranked
        rows = np.append(order[: SINGLES // 2], order[:: len(order) // SINGLES + 1])
        alone = [scorer.pairs(earlier[[row]], later[[row]])[0] for row in rows]
        yield "the score of a pair", together[rows], np.array(alone)
        topic, tested = Topic.of(TOPICS[-1]), np.arange(TOPICS[-1][-1] + 1, len(stories))
        alone = [scorer.topic(topic, tested[[row]])[0] for row in range(len(tested))[:SINGLES]]
        yield "a story's score for a topic", scorer.topic(topic, tested)[:SINGLES], np.array(alone)

    def changed_inputs(self, stories: Stories) -> list[str]:
        scorer, plain = self.scorer(stories), Stream(stories.without_labels().select(slice(None)))
        expected = {"the stories": plain.stories.frame.to_dicts(), "the tokens": _tokens(plain)}
        before = self._shared(scorer)
        self._tables(scorer)
        seen = scorer.pipeline.stream(Component())
        found = {"the stories": seen.stories.frame.to_dicts(), "the tokens": _tokens(seen)}
        after = self._shared(scorer)
        return [name for name in expected if found[name] != expected[name]] + [
            name for name in before if not before[name].equals(after[name])
        ]

    def _shared(self, scorer: Scorer) -> Tables:
        """What the steps hand on to each other."""
        later, earlier = np.tril_indices(len(scorer.stories), -1)
        return self._columns(scorer) | {
            f"the view {name!r}": _table(later, scorer.pipeline.view(name).pairs(earlier, later))
            for name in self.system.views
        }

    def _tables(self, scorer: Scorer) -> Tables:
        count = len(scorer.stories)
        later, earlier = np.tril_indices(count, -1)
        tables = self._shared(scorer)
        tables["the score of a pair"] = _table(later, scorer.pairs(earlier, later))
        tables["the best earlier match"] = _table(np.arange(count), scorer.best_earlier().scores)
        ids = scorer.stories.ids
        listed = [(str(t), ids[story]) for t in TOPICS if t[-1] < count for story in t]
        scores = Tracking(topics=listed).prepare(scorer.stories).scores(scorer)
        tested = scorer.stories.positions(scores["story"])
        return tables | {"a story's score for a topic": _table(tested, scores["score"])}

    def _columns(self, scorer: Scorer) -> Tables:
        names = tuple(c for step in self.system.annotators.values() for c in step.provides())
        stream, tables = scorer.pipeline.stream(_Reading(names)), {}
        for name, values in stream.annotations.items():
            if not isinstance(values, np.ndarray | pl.Series | list):
                continue
            if len(values) == len(stream):
                rows = np.arange(len(stream))
            elif len(values) == len(stream.tokens().ids):
                rows = stream.tokens().story
            else:
                continue  # it marks another field's tokens, and shows in the scores
            if isinstance(values, np.ndarray) and values.ndim > 1:
                table = _table(np.repeat(rows, np.prod(values.shape[1:])), values.ravel())
            else:
                table = _table(rows, stream.series(name))
            tables[f"the column {name!r}"] = table
        return tables


@dataclass(frozen=True)
class TaskSubject(Subject):
    task: Task
    host: SystemSubject

    @property
    def component(self) -> Component:
        return self.task

    def fitted(self, training: Stories) -> Self:
        host = self.host.fitted(training)
        return replace(self, host=host, task=self.task.prepare(training).fit(host.scorer(training)))

    def deferred(self, deferral: int) -> Self:
        return replace(self, host=self.host.deferred(deferral))

    def observe(self, stories: Stories) -> Tables:
        task = self.task.prepare(stories)
        scores = task.run(self.host.scorer(stories))
        if not isinstance(scores, pl.DataFrame):
            raise PluginError(f"{type(task).__name__}.run must return a polars data frame")
        task.evaluate(scores, stories)
        positions = dict(zip(stories.ids, range(len(stories)), strict=True))
        named = [n for n in scores.columns if _holds_ids(scores[n], stories.ids)]
        columns = [pl.col(n).replace_strict(positions, return_dtype=pl.Int64) for n in named]
        return {"the table of scores": scores.with_columns(columns)}


@dataclass(frozen=True)
class ReaderSubject(Subject):
    reader: Reader
    write: Callable[[pl.DataFrame, Path], Path]

    @property
    def component(self) -> Component:
        return self.reader

    def observe(self, stories: Stories) -> Tables:
        return self._read(stories)[0]

    def changed_inputs(self, stories: Stories) -> list[str]:
        return ["the files that it read"] if self._read(stories)[1] else []

    def _read(self, stories: Stories) -> tuple[Tables, bool]:
        with tempfile.TemporaryDirectory() as name:
            path = self.write(stories.frame, Path(name))
            before = _contents(Path(name))
            found = self.reader.read(path)
            changed = before != _contents(Path(name))
        if len(found) != len(stories):
            raise PluginError(f"the reader gave {len(found)} of the {len(stories)} stories")
        texts = Stream(found).texts()
        for text, original in zip(texts, stories.frame["text"], strict=True):
            if not set((original or "").split()) <= set(text.split()):
                raise PluginError(f"the reader gave {text[:60]!r} for {original[:60]!r}")
        return {"the text": _table(np.arange(len(found)), texts)}, changed


@dataclass(frozen=True)
class _Reading(Component):
    columns: tuple[str, ...]
    oracle = True

    def needs(self) -> tuple[str, ...]:
        return self.columns


def _table(stories: Ints | pl.Series, values: Any) -> pl.DataFrame:
    # Copied, so that a later change to the source shows as a difference.
    copy = values.copy() if isinstance(values, np.ndarray) else values.to_list()
    return pl.DataFrame({"story": np.array(stories, np.int64), "value": copy})


def _tokens(stream: Stream) -> list[str]:
    return [stream.tokens().words[word] for word in stream.tokens().ids]


def _holds_ids(column: pl.Series, ids: pl.Series) -> bool:
    return column.dtype == pl.String and column.drop_nulls().is_in(ids.implode()).all()


def _contents(folder: Path) -> dict[Path, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files}
