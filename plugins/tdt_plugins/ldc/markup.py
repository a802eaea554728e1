"""Stories from a source file's SGML, or from its tokens and boundaries. None of it is XML."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import NamedTuple

import tdt

_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_ENTITY = re.compile(r"&#?[A-Za-z0-9]{1,12};")
_ATTRIBUTE = re.compile(r"""\b(\w+) ?= ?(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_DOCUMENT = re.compile(r"<DOC(?:\s[^<>]*)?>")
_WORD = re.compile(r"""<W [^<>]*?\brecid=["']?(\d{1,9})\b[^<>]*>[ \t]*([^\r\n]*)""")


class Document(NamedTuple):
    """A story or a filler, such as an advertisement. `recid` and `second` say where it starts."""

    docno: str
    is_news: bool
    title: str | None
    text: str
    recid: int | None = None
    second: float | None = None


def tags(name: str, text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and the attributes of each tag of this name. Attribute names are in lower case."""
    line, counted = 1, 0
    for tag in re.finditer(rf"<{name}\s([^<>]*)", text, re.IGNORECASE):
        line, counted = line + text.count("\n", counted, tag.start()), tag.start()
        yield line, {key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(tag[1])}


def plain(markup: str) -> str:
    return _without_entities(_TAG.sub(" ", markup)).strip()


def documents(text: str, path: Path) -> list[Document]:
    before, *pieces = _DOCUMENT.split(text)
    if not pieces and plain(before):
        raise tdt.InputError("there is no <DOC> in it", path, 1)
    found, line = [], 1 + before.count("\n")
    for piece in pieces:
        if piece.count("</DOC>") != 1 or piece.count("<TEXT>") != piece.count("</TEXT>"):
            raise tdt.InputError("this <DOC> is cut short, or its tags do not pair up", path, line)
        if not (docno := _inside("DOCNO", piece).strip()):
            raise tdt.InputError("this <DOC> has no <DOCNO>", path, line)
        # A transcriber's comments are no part of the story.
        spoken, *commented = _inside("TEXT", piece).split("<ANNOTATION>")
        body = " ".join([spoken, *(part.rpartition("</ANNOTATION>")[2] for part in commented)])
        title = plain(_inside("HEADLINE", piece)) or None
        found.append(Document(docno, _is_news(_inside("DOCTYPE", piece)), title, plain(body)))
        line += piece.count("\n")
    return found


def bounded(tokens: str, path: Path, boundaries: str, boundary_path: Path) -> list[Document]:
    records = _WORD.findall(tokens)
    recids, words = [int(recid) for recid, _ in records], [word for _, word in records]
    if len(records) != tokens.count("<W ") + tokens.count("<W>") or recids != sorted(recids):
        raise tdt.InputError("every <W> must have a recid, and they must rise", path)
    _check_closed("BOUNDSET", boundaries, boundary_path)
    found = []
    for line, tag in tags("BOUNDARY", boundaries):
        try:
            first, last = (int(tag[end]) if end in tag else None for end in ("brecid", "erecid"))
            docno, second = tag["docno"], float(tag["bsec"]) if "bsec" in tag else None
        except (KeyError, ValueError):
            cause = "a <BOUNDARY> needs a docno, and numbers for Brecid, Erecid and Bsec"
            raise tdt.InputError(cause, boundary_path, line) from None
        text = ""
        if first is not None or last is not None:
            if first is None or last is None or not 0 <= first <= last <= max(recids[-1:] or [0]):
                cause = f"the words {first} to {last} are not in {path.name}"
                raise tdt.InputError(cause, boundary_path, line)
            text = " ".join(words[bisect_left(recids, first) : bisect_right(recids, last)])
        kind = tag.get("doctype", "")
        found.append(Document(docno, _is_news(kind), None, _without_entities(text), first, second))
    if words and not found:
        raise tdt.InputError("there is no <BOUNDARY> in it", boundary_path, 1)
    return found


def judgments(text: str, path: Path) -> Iterator[tuple[int, str, str, str]]:
    """The line, story, topic and level of each row of a relevance table."""
    _check_closed("TOPICSET", text, path)
    for line, tag in tags("ONTOPIC", text):
        level = tag.get("level", "").upper()
        if not {"docno", "topicid"} <= tag.keys() or level not in ("YES", "BRIEF", "NO"):
            cause = "an <ONTOPIC> needs a topicid, a docno, and the level YES, BRIEF or NO"
            raise tdt.InputError(cause, path, line)
        yield line, tag["docno"], tag["topicid"], level


def _check_closed(name: str, text: str, path: Path) -> None:
    """A list that lost its end would otherwise read as a shorter one."""
    if f"<{name}" in text and f"</{name}>" not in text:
        raise tdt.InputError(f"it is cut short: </{name}> is missing", path, text.count("\n") + 1)


def _inside(name: str, markup: str) -> str:
    return "\n".join(part.partition(f"</{name}>")[0] for part in markup.split(f"<{name}>")[1:])


def _is_news(doctype: str) -> bool:
    return doctype.upper().split()[:1] in ([], ["NEWS"])


def _without_entities(text: str) -> str:
    """The wires' own entities, such as &UR;, are printers' codes."""

    def character(entity: re.Match[str]) -> str:
        known = unescape(entity[0])
        return known if len(known) == 1 else " "

    return _ENTITY.sub(character, text)
