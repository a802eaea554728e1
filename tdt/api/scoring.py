"""Evaluating a table of scores that any system made."""

import os
from typing import Any

import polars as pl

from tdt.base import InputError
from tdt.components import build
from tdt.corpus import Table, TableSource, read_table
from tdt.evaluation import Detection, Measures
from tdt.experiments import StoriesSource, read
from tdt.report import det_plot, output_folder, write_json
from tdt.report.result import METRICS_FORMAT
from tdt.tasks import DetectionTask, Link, NewEvents, Task, Tracking


def evaluate(
    scores: TableSource,
    stories: StoriesSource = None,
    *,
    task: str | None = None,
    complete: bool = False,
    out: str | os.PathLike[str] | None = None,
    **parameters: Any,
) -> Measures:
    """Measures a table in the form of scores.tsv. `decision` is optional.

    Args:
        scores: A TSV file, a data frame or a list of dicts.
        stories: The labelled stories. Link pairs that have `same` or `grade` need none.
        task: The task's name. By default it follows from the table's columns.
        complete: Says that every story was judged for every topic.
        out: A folder for metrics.json and det.png.
        parameters: The task's own, such as `pairs`, `topics`, `nt`, `horizon_days` and `costs`.
    """
    table = read_table(scores, ("score",))
    name = task or _task_of(table)
    if name == Link.name and parameters.get("pairs") is None and stories is None:
        parameters["pairs"] = table  # the table may carry its own answers
    chosen = build(Task, {"use": name, **parameters}, name)
    if stories is None and not isinstance(chosen, Link):
        raise InputError(f"evaluating {name} needs the labelled stories", table.file)
    stream: Any = None if stories is None else read(stories, complete=complete)
    typed, chosen = _typed(table, chosen), chosen.prepare(stream)
    try:
        measures = chosen.evaluate(typed, stream)
    except InputError as error:
        raise InputError(str(error), table.file) from error
    if measures is None:
        raise InputError("there are no labels to evaluate against", stream and stream.name)
    if out is not None:
        with output_folder(out, stale=["det.png"]) as staged:
            write_json(staged / "metrics.json", {"format": METRICS_FORMAT, **measures.to_dict()})
            if isinstance(measures, Detection):
                label = os.path.basename(table.file or "scores")
                det_plot({label: measures}, name).savefig(staged / "det.png")
    return measures


def _task_of(table: Table) -> str:
    for task in (Link, Tracking, NewEvents):
        if set(task.key_columns) <= set(table.frame.columns):
            return task.name
    cause = "beside 'score', there must be the columns 'story', 'a' and 'b', or 'topic' and 'story'"
    raise InputError(cause, table.file, 1)


def _typed(table: Table, task: Task) -> pl.DataFrame:
    scores = table.frame.with_columns(score=table.numbers("score"))
    if not isinstance(task, DetectionTask):
        return scores
    keys = [read_table(table, task.key_columns).texts(name) for name in task.key_columns]
    scores = scores.select(*keys, "score")
    if "decision" in table:
        accepted = pl.Series(table.truths("decision"))
        scores = scores.with_columns(decision=accepted.replace_strict({True: "YES", False: "NO"}))
    return scores
