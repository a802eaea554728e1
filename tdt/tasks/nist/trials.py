"""An index's trials, found among the stories."""

import os
from collections import defaultdict

import numpy as np
import polars as pl

from tdt.base import InputError
from tdt.corpus import Ints, Stories, Table
from tdt.tasks.detection import Key
from tdt.tasks.nist.index import Index, IndexedTopic, read_index
from tdt.tasks.nist.lines import source_id

File = str | os.PathLike[str]
MOST_FILES_WITHOUT_NEWS = 0.1
"""A file that holds only fillers has no story, so a share of the listed files may be absent."""


def checked_index(file: File, task: str, stories: Stories | None) -> Index:
    """An index of this task. Stories other than those it names would change the scores."""
    if (index := read_index(file)).task != task:
        raise InputError(f"this is an index for {index.task}, not for {task}", file)
    if stories is None:
        return index
    frame, advice = stories.frame, "Read the LDC's corpus folder with this index"
    if frame["file"].has_nulls():
        raise InputError(f"the stories do not say which source file they are in. {advice}", file)
    if index.stream:
        found = frame["file"].rle().struct.field("value").to_list()
        present = set(found)
        if found != [name for name in index.stream if name in present]:
            raise InputError(f"the stories are not those that it lists, in order. {advice}", file)
    listed = index.layers()
    absent = listed.keys() - set(frame["file"].unique())
    if len(absent) > MOST_FILES_WITHOUT_NEWS * len(listed):
        raise InputError(f"the stories lack {len(absent):,} of its source files. {advice}", file)
    if "layer" in frame:
        for name, layer in frame.select("file", "layer").unique(maintain_order=True).rows():
            if layer not in index.forms_of(listed.get(name, layer)):
                cause = f"it lists {name} in {listed[name]}, but the stories have it from {layer}"
                raise InputError(f"{cause}. {advice}", file)
    return index


def pair_table(index: Index) -> Table:
    """Columns `a` and `b` of ids, beside `first` and `second` as the index writes them."""
    schema = {"line": pl.Int64, "first": pl.String, "second": pl.String}
    frame = pl.DataFrame(
        index.pairs, schema | {"target": pl.Boolean, "topic": pl.String}, orient="row"
    )
    frame = frame.with_columns(a=docno(pl.col("first")), b=docno(pl.col("second")))
    return Table(frame, str(index.path), frame["line"].to_list())


def docno(side: pl.Expr) -> pl.Expr:
    return side.str.split(":").list.last()


def link_trials(
    index_file: File, key_file: File | None, stories: Stories | None
) -> tuple[pl.DataFrame, Key | None]:
    """The pairs to score, and their answers if there is a key. The index may itself be one."""
    table = keyed = pair_table(checked_index(index_file, "link", stories))
    if stories is not None:
        table.positions("a", stories), table.positions("b", stories)
    pairs = table.frame.select("a", "b").unique(maintain_order=True)
    if key_file is not None:
        keyed = pair_table(checked_index(key_file, "link", None))
    elif "topic" not in table:
        return pairs, None
    keyed.refuse(
        keyed.frame["topic"].is_null(), "a", "a key needs TARGET or NONTARGET, and a topic"
    )
    listed = keyed.frame.join(
        pairs.with_columns(listed=True), ["a", "b"], "left", maintain_order="left"
    )
    scored = listed["target"].is_not_null()
    keyed.refuse(scored & listed["listed"].is_null(), "a", "the index does not list this pair")
    trials = listed.filter(scored).select("a", "b", "topic", "target")
    left_out = {"pairs that the key does not score": pairs.join(trials, ["a", "b"], "anti").height}
    return pairs, Key(trials, "Pairs and their answers are those of NIST's key.", left_out)


def tracking_trials(
    file: File, nt: int | None, stories: Stories
) -> tuple[int | None, list[tuple[str, Ints, Ints]]]:
    """The Nt in force, and each topic's name and its training and test stories' positions."""
    index = checked_index(file, "track", stories)
    nt, trials = nt or index.nt, []
    for topic in index.topics:
        training = _training(topic, nt, stories)
        trials.append((topic.name, training, _tested(topic, training, stories)))
    return nt, trials


def _training(topic: IndexedTopic, nt: int | None, stories: Stories) -> Ints:
    """The last `nt` that are listed in each language, so that every `nt` has one test set."""
    by_language = defaultdict(list)
    for story, path in topic.training.items():
        language = source_id(path).rpartition("_")[2]
        by_language[language if language in ("MAN", "ARB") else "ENG"].append(story)
    if nt is not None and max(map(len, by_language.values())) < nt:
        raise InputError(f"it lists fewer than {nt} training stories", topic.path)
    chosen = pl.Series([story for own in by_language.values() for story in own[-(nt or 0) :]])
    positions = stories.positions(chosen)
    for story in chosen.filter(positions.is_null()):
        raise InputError(f"the training story {story} is not among the stories", topic.path)
    return positions.sort().to_numpy()


def _tested(topic: IndexedTopic, training: Ints, stories: Stories) -> Ints:
    starts = {source_id(path): start for path, start in topic.starts.items()}
    start = stories.frame["file"].replace_strict(starts, default=None, return_dtype=pl.Float64)
    name, origin = ("second", 0) if topic.by_time else ("recid", 1)
    pointer = stories.frame.get_column(
        name, default=pl.Series([None] * len(stories), dtype=pl.Int64)
    )
    if pointer.null_count() == len(stories) and (start > origin).any():
        raise InputError(f"trials start inside a file, but the stories have no {name}", topic.path)
    tested = np.flatnonzero((start.is_not_null() & (pointer >= start).fill_null(True)).to_numpy())
    if len(tested) and tested[0] <= training[-1]:
        cause = f"the test story {stories.ids[int(tested[0])]} does not follow the training stories"
        raise InputError(cause, topic.path)
    return tested
