"""A system's decisions in the form that NIST's scorer takes, written and read."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from tdt.base import InputError
from tdt.components import System
from tdt.corpus import Stories, Table
from tdt.evaluation import Detection, Measures
from tdt.tasks.nist.index import Index, read_index
from tdt.tasks.nist.lines import Line, beside, lines_of, source_id, text_of
from tdt.tasks.nist.trials import File, docno, pair_table

OUTPUT = "nist-output.txt"
TOPIC_FOLDER = "nist-output"
UNSCORED = -9e99
"""The score of a story that the output need not or cannot point to, as in NIST's scorer."""

POINTERS = {"RECID": "recid", "TIME": "second", "DOCNO": "id"}
_VERDICT = ("decision", "score")


def write_new_events(
    file: File, scores: pl.DataFrame, stories: Stories, system: System, folder: Path
) -> None:
    rows = _with_places(scores, stories, read_index(file).paths)
    worded = stories.frame["text"].str.len_bytes() > 0
    pointed = "recid" in rows and not rows["recid"].filter(worded).has_nulls()
    kind = "RECID" if pointed else "DOCNO"
    records = rows.select("path", POINTERS[kind], *_VERDICT).drop_nulls()
    _write(folder / OUTPUT, f"{_name(system)} YES {system.deferral} {kind}", records)


def write_links(file: File, scores: pl.DataFrame, system: System, folder: Path) -> None:
    rows = pair_table(read_index(file)).frame.join(scores, ["a", "b"], maintain_order="left")
    records = rows.select("first", "second", *_VERDICT).unique(maintain_order=True)
    _write(folder / OUTPUT, f"{_name(system)} {system.deferral}", records)


def write_tracking(
    file: File,
    nt: dict[str, int],
    scores: pl.DataFrame,
    stories: Stories,
    system: System,
    folder: Path,
) -> None:
    """A file for each topic, and a list of them. Only a DOCNO can point to an empty story."""
    (folder / TOPIC_FOLDER).mkdir()
    by_topic, names = scores.partition_by("topic", as_dict=True), []
    for topic in read_index(file).topics:
        rows = _with_places(by_topic.get((topic.name,), scores.clear()), stories, [*topic.starts])
        header = f"{_name(system)} YES {nt[topic.name]} {topic.name} DOCNO"
        names.append(f"{TOPIC_FOLDER}/{topic.name}.trk")
        _write(folder / names[-1], header, rows.select("path", "id", *_VERDICT))
    (folder / OUTPUT).write_text("".join(f"{name}\n" for name in names), "utf-8")


def is_output(file: File) -> bool:
    """Whether a file of scores is in NIST's form, which has no names of columns."""
    first = next(lines_of(Path(file)), None)
    if first is None or first.is_comment:
        return first is not None
    return "score" not in re.split(r"[\s,;\"]", " ".join(first.words).lower())


def read_output(file: File, index: Index, stories: Stories) -> pl.DataFrame:
    """The table of scores for the index's task."""
    if index.task == "link":
        return _links(file)
    return _tracking(file, index, stories) if index.topics else _new_events(file, stories)


def with_omissions(measures: Measures) -> Measures:
    """Says how many trials the output left to be a NO."""
    if isinstance(measures, Detection) and (count := (measures.scores == UNSCORED).sum()):
        note = f"The output omits {count:,} trials, which count as NO with the lowest score."
        return replace(measures, notes=[*measures.notes, note])
    return measures


def _links(file: File) -> pl.DataFrame:
    header, table = _read(Path(file), "PATH:DOCNO PATH:DOCNO")
    header.fields("SYSTEM DEFERRAL")
    return _verdicts(table).select(*_VERDICT, a=docno(pl.col("place")), b=docno(pl.col("pointer")))


def _new_events(file: File, stories: Stories) -> pl.DataFrame:
    header, table = _read(Path(file), "PATH POINTER")
    _, boundaries, _, kind = header.fields("SYSTEM YES DEFERRAL RECID")
    return _by_story(header, boundaries, kind, table, stories, sparse=False)


def _tracking(file: File, index: Index, stories: Stories) -> pl.DataFrame:
    """From a list of the topics' files, or from the file of a single topic."""
    lines = (line for line in lines_of(Path(file)) if not line.is_comment)
    first = next(lines, None)
    is_list = first is not None and len(first.words) == 1
    paths = [beside(line) for line in (first, *lines) if line] if is_list else [Path(file)]
    known, parts = {topic.name for topic in index.topics}, {}
    for path in paths:
        header, table = _read(path, "PATH POINTER")
        _, boundaries, _, topic, kind = header.fields("SYSTEM YES NT TOPIC RECID")
        if topic not in known or topic in parts:
            fault = "has output already" if topic in parts else f"is not in {index.path}"
            raise header.error(f"the topic {topic[:40]} {fault}")
        rows = _by_story(header, boundaries, kind, table, stories, sparse=True)
        parts[topic] = rows.with_columns(topic=pl.lit(topic))
    return pl.concat(parts.values())


def _name(system: System) -> str:
    return re.sub(r"[^\w.-]", "_", system.name, flags=re.ASCII) or "system"


def _with_places(scores: pl.DataFrame, stories: Stories, paths: list[str]) -> pl.DataFrame:
    """The scores with each story's `id`, its `recid` if known, and its file's `path`."""
    places = stories.frame.select(pl.selectors.by_name("id", "file", "recid", require_all=False))
    places = places[stories.positions(scores["story"])]
    named = {source_id(path): path for path in paths}
    path = places["file"].replace_strict(named, default=None, return_dtype=pl.String)
    return places.hstack(scores.select(_VERDICT)).with_columns(path=path)


def _write(path: Path, header: str, records: pl.DataFrame) -> None:
    lines = records.write_csv(separator=" ", include_header=False, quote_style="never")
    path.write_text(f"{header}\n{lines}", "utf-8", newline="\n")


def _read(path: Path, form: str) -> tuple[Line, Table]:
    """The header, and the records. There may be millions, so they are split as columns."""
    text = pl.Series("words", text_of(path).split("\n")).str.replace("#.*", "")
    rows = text.str.extract_all(r"\S+").to_frame().with_row_index("line", 1)
    if (rows := rows.filter(pl.col("words").list.len() > 0)).is_empty():
        raise InputError("the file is empty", path, 1)
    header, rows = Line(path, *rows.row(0)), rows[1:]
    for row in rows.filter(pl.col("words").list.len() != 4).head(1).rows():
        Line(path, *row).fields(f"{form} YES|NO SCORE")
    names = ("place", "pointer", *_VERDICT)
    frame = rows.select(pl.col("words").list.get(i).alias(name) for i, name in enumerate(names))
    return header, Table(frame, str(path), rows["line"].to_list())


def _verdicts(table: Table) -> pl.DataFrame:
    decisions = table.frame["decision"].str.to_uppercase()
    table.refuse(~decisions.is_in(["YES", "NO"]), "decision", "expected YES or NO, not {}")
    return table.frame.with_columns(decisions, score=table.numbers("score"))


def _by_story(
    header: Line, boundaries: str, kind: str, table: Table, stories: Stories, *, sparse: bool
) -> pl.DataFrame:
    """Rows of `story`, `decision` and `score`. With `sparse`, DOCNO output may omit stories."""
    if boundaries.upper() != "YES":
        raise header.error("only output for the given story boundaries (YES) can be scored")
    if (column := POINTERS.get(kind.upper())) is None:
        raise header.error(f"the pointers must be {', '.join(POINTERS)}, not {kind[:40]!r}")
    rows = _verdicts(table)
    if column == "id":
        rows = rows.select(*_VERDICT, story="pointer")
        if table.frame.height and stories.positions(rows["story"]).null_count() == rows.height:
            raise header.error("none of the DOCNOs below is among the stories")
        exempt = stories.frame.filter(sparse & ~pl.col("id").is_in(rows["story"].implode()))
    else:
        if column not in stories.frame or stories.frame[column].null_count() == len(stories):
            raise header.error(f"{kind} pointers need the corpus's token and boundary files")
        named = {path: source_id(path) for path in rows["place"].unique()}
        file = rows["place"].replace_strict(named, default=None, return_dtype=pl.String)
        starts = stories.frame.select("file", story="id", pointer=pl.col(column).cast(pl.Float64))
        rows = rows.with_columns(file=file, pointer=table.numbers("pointer"))
        rows = rows.join(starts, ["file", "pointer"]).select(*_VERDICT, "story")
        exempt = stories.frame.filter(pl.col(column).is_null(), pl.col("text").fill_null("") == "")
    unscored = exempt.select("id").with_columns(decision=pl.lit("NO"), score=pl.lit(UNSCORED))
    return pl.concat([rows, unscored.select(*_VERDICT, story="id")])
