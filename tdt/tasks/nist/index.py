"""Index and key files, which list NIST's trials."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tdt.base import InputError
from tdt.tasks.nist.lines import Line, beside, lines_of, source_id

TASKS = {"FIRST_STORY": "new-events", "LINK_DETECTION": "link", "TRACKING": "track"}
ANSWERS = {"TARGET": True, "NONTARGET": False, "OTHER": None}
VARIABLE_NT_DIGITS = 7


class Pair(NamedTuple):
    """Two stories, each written as PATH:DOCNO. In a key, `target` is None unless it is scored."""

    line: int
    first: str
    second: str
    target: bool | None = None
    topic: str | None = None


class IndexedTopic(NamedTuple):
    """A topic's training stories by their files' paths, and where each test file's trials start."""

    path: Path
    name: str
    training: dict[str, str]
    starts: dict[str, float]
    by_time: bool


@dataclass(frozen=True)
class Index:
    """One of NIST's index files, or a control file with the tracking indexes that it lists.

    Attributes:
        task: The task's name here.
        paths: The source files in stream order, where the index gives that.
        nt: How many training stories the control file asks for.
    """

    path: Path
    task: str
    paths: list[str] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    topics: list[IndexedTopic] = field(default_factory=list)
    nt: int | None = None

    @property
    def stream(self) -> list[str]:
        return list(dict.fromkeys(map(source_id, self.paths)))

    def layers(self) -> dict[str, str]:
        """For each source file that is named, the form of its text, such as `tkn` or `mtas0`."""
        paths = dict.fromkeys(self.paths)
        for pair in self.pairs:
            paths |= dict.fromkeys(side.rpartition(":")[0] for side in (pair.first, pair.second))
        for topic in self.topics:
            paths |= dict.fromkeys([*topic.training.values(), *topic.starts])
        layers: dict[str, str] = {}
        for path in paths:
            layer = path.rpartition(".")[2].lower()
            if (other := layers.setdefault(source_id(path), layer)) != layer:
                raise InputError(f"{source_id(path)} is in both {other} and {layer}", self.path)
        return layers

    @staticmethod
    def forms_of(layer: str) -> tuple[str, str]:
        """A layer of tokens, and the one that holds the same words as SGML documents."""
        return layer, re.sub(r"as\d", "asr", layer) + "_sgm"


def read_index(file: str | os.PathLike[str]) -> Index:
    """Reads one of NIST's index files, a link key, or a control file of tracking indexes."""
    path = Path(file)
    if not (lines := list(lines_of(path))):
        raise InputError("the file is empty", path, 1)
    task = _task(lines[0])
    if task is None:
        index = _controlled(lines)
    elif task == "track":
        index = Index(path, task, topics=[_topic(lines)])
    elif task == "link":
        listed = [line for line in lines if line.words[:2] == ["#", "SOURCE_FILE"]]
        paths = [line.fields("# SOURCE_FILE NUMBER PATH")[3] for line in listed]
        index = Index(path, task, paths, [_pair(line) for line in _records(lines)])
    else:
        index = Index(path, task, [line.words[0] for line in _records(lines)])
    if not (index.pairs or index.topics or (index.paths and task != "link")):
        raise InputError("there are no trials in it", path)
    return index


def _task(first: Line) -> str | None:
    return TASKS.get(first.words[1]) if first.is_comment and first.words[1:] else None


def _records(lines: list[Line]) -> Iterator[Line]:
    return (line for line in lines if not line.is_comment)


def _pair(line: Line) -> Pair:
    if len(line.words) == 2:
        pair = Pair(line.number, line.words[0], line.words[1])
    else:
        first, second, answer, topic = line.fields("PATH:DOCNO PATH:DOCNO TARGET|NONTARGET TOPIC")
        if answer.upper() not in ANSWERS:
            raise line.error(f"expected TARGET, NONTARGET or OTHER, not {answer[:40]!r}")
        pair = Pair(line.number, first, second, ANSWERS[answer.upper()], topic)
    if ":" not in pair.first or ":" not in pair.second:
        raise line.error("each story of a pair must be written as PATH:DOCNO")
    return pair


def _topic(lines: list[Line]) -> IndexedTopic:
    head = lines[0]
    name = next((word[6:] for word in head.words if word.startswith("TOPIC=")), "")
    if not (name.isascii() and name.isdigit()):
        raise head.error("expected # TRACKING RECID TOPIC=NUMBER")
    if len(name) == VARIABLE_NT_DIGITS:
        raise head.error("topics with a variable number of training stories are not supported")
    training, starts = {}, {}
    for line in lines:
        if line.words[:2] == ["#", "Topic_training_story"]:
            _, _, story, path, _, _ = line.fields("# Topic_training_story DOCNO PATH BEGIN END")
            training[story] = path
        elif not line.is_comment:
            starts[line.words[0]] = _start(line)
    if not training:
        raise InputError("there is no '# Topic_training_story' line", head.path)
    return IndexedTopic(head.path, name, training, starts, "TIME" in map(str.upper, head.words))


def _start(line: Line) -> float:
    try:
        start = float(line.words[1]) if line.words[1:] else 0
    except ValueError:
        start = math.nan
    if not math.isfinite(start):
        raise line.error("expected PATH, and the number at which its trials start")
    return start


def _controlled(lines: list[Line]) -> Index:
    """A control file's first line is `# SOURCES TRAINING-LANGUAGE TEST-LANGUAGE NT`."""
    head, topics = lines[0], dict[str, IndexedTopic]()
    if not all(line.words[0].lower().endswith((".ndx", ".ndx.gz")) for line in _records(lines)):
        kinds = ", ".join(f"'# {kind}'" for kind in TASKS)
        raise head.error(f"an index starts with one of {kinds}, or lists tracking indexes (.ndx)")
    for line in _records(lines):
        own = list(lines_of(beside(line)))
        if not own or _task(own[0]) != "track":
            raise line.error("this is not a tracking index")
        if (topic := _topic(own)).name in topics:
            raise line.error(f"the topic {topic.name} is listed twice")
        topics[topic.name] = topic
    nt = head.words[-1] if head.is_comment and len(head.words) == 5 else ""
    known = nt.isdecimal() and len(nt) < 4 and int(nt) > 0
    return Index(head.path, "track", topics=list(topics.values()), nt=int(nt) if known else None)
