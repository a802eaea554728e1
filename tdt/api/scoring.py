"""Evaluating a table of scores that any system made."""

import os
from contextlib import suppress
from typing import Any

import polars as pl

from tdt.base import InputError, PluginError, registry
from tdt.components import build
from tdt.corpus import Stories, Table, TableSource, read_table, table_encoding
from tdt.evaluation import Detection, Measures
from tdt.experiments import StoriesSource, read
from tdt.experiments.inputs import split_read_options
from tdt.report import det_plot, output_folder, write_json
from tdt.report.result import METRICS_FORMAT
from tdt.tasks import DetectionTask, Link, NewEvents, Task, Tracking

File = str | os.PathLike[str]


def evaluate(
    scores: TableSource,
    stories: StoriesSource = None,
    *,
    task: str | None = None,
    complete: bool = False,
    index: File | None = None,
    out: File | None = None,
    **parameters: Any,
) -> Measures:
    """Measures a table in the form of scores.tsv, where `decision` is optional, or NIST's output.

    Args:
        scores: A file, a data frame or a list of dicts.
        stories: The labelled stories. Link pairs that have `same`, `grade` or a key need none.
        task: The task's name. By default it follows from the index or the table's columns.
        complete: Says that every story was judged for every topic.
        index: NIST's index or control file. Output in NIST's form needs it, or a link `key_file`.
        out: A folder for metrics.json and det.png.
        parameters: The task's own, such as `pairs`, `topics`, `nt`, `horizon_days` and `costs`,
            and the options of `read`.
    """
    reading, parameters = split_read_options(parameters)
    listing, table = index or parameters.get("key_file"), None
    file = os.fspath(scores) if isinstance(scores, str | os.PathLike) else None
    if index is not None:
        reading["index"] = parameters["index"] = index
    with table_encoding(reading.get("encoding")):
        if listing is not None:
            from tdt.tasks.nist import output
            from tdt.tasks.nist.index import read_index

            listed = read_index(listing)
            task = task or listed.task
        if listing is None or file is None or not output.is_output(file):
            table = read_table(scores, ())
            task, file = task or _task_of(table), table.file
        if task == Link.name and all(
            x is None for x in (listing, parameters.get("pairs"), stories)
        ):
            parameters["pairs"] = table  # the table may carry its own answers
        chosen = build(Task, {"use": task, **parameters}, task or "")
        if stories is None and not isinstance(chosen, Link):
            raise InputError(f"evaluating {task} needs the labelled stories", file)
        stream: Any = None if stories is None else read(stories, complete=complete, **reading)
        chosen = chosen.prepare(stream)
    if table is None:
        found = output.read_output(scores, listed, stream)
        measures = output.with_omissions(_measured(chosen, found, stream, file))
    else:
        measures = _measured(chosen, _typed(table, chosen), stream, file)
    if out is not None:
        with output_folder(out, stale=["det.png"]) as staged:
            write_json(staged / "metrics.json", {"format": METRICS_FORMAT, **measures.to_dict()})
            if isinstance(measures, Detection):
                label = os.path.basename(file or "scores")
                det_plot({label: measures}, chosen.name).savefig(staged / "det.png")
    return measures


def _measured(task: Task, scores: pl.DataFrame, stories: Stories, file: str | None) -> Measures:
    try:
        measures = task.evaluate(scores, stories)
    except InputError as error:
        raise InputError(str(error), file) from error
    if measures is None:
        raise InputError("there are no labels to evaluate against", getattr(stories, "name", None))
    return measures


def _task_of(table: Table) -> str:
    """The task with the most key columns, all of which the table has. The core's win a tie."""
    keys: dict[str, tuple[str, ...]] = {t.name: t.key_columns for t in (Link, Tracking, NewEvents)}
    known = {"score", "decision", "nearest", "same", "grade", "a", "b", "topic", "story"}
    if not known.issuperset(table.frame.columns):  # only then is it worth loading the plugins
        for entry in registry.entries("task"):
            with suppress(PluginError):
                keys.setdefault(entry.name, getattr(entry.load(), "key_columns", ()))
    if fitting := [
        name for name, own in keys.items() if own and set(own) <= {*table.frame.columns}
    ]:
        return max(fitting, key=lambda name: len(keys[name]))
    cause = (
        "beside 'score', there must be the columns 'story', 'a' and 'b', or 'topic' and 'story'. "
        "Output in NIST's form needs --index"
    )
    raise InputError(cause, table.file, table.header_line if table.file else None)


def _typed(table: Table, task: Task) -> pl.DataFrame:
    if not isinstance(task, DetectionTask):
        table = read_table(table, getattr(task, "key_columns", ()))
        if "score" in table:
            return table.frame.with_columns(score=table.numbers("score"))
        return table.frame
    table = read_table(table, (*task.key_columns, "score"))
    scores = pl.DataFrame([table.texts(name) for name in task.key_columns])
    scores = scores.with_columns(score=table.numbers("score"))
    if "topic" in scores:
        scores = scores.with_columns(table.labels("topic"))
    if "decision" in table:
        accepted = pl.Series(table.truths("decision"))
        scores = scores.with_columns(decision=accepted.replace_strict({True: "YES", False: "NO"}))
    return scores
