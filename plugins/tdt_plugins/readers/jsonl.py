"""JSON Lines and JSON documents. Extensions often mislead, so the content tells them apart."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

import tdt
from tdt_plugins.readers.base import TableReader

BATCH_BYTES = 1 << 20
BATCH_RECORDS = 2048
STORY_LISTS = ("articles", "items", "stories", "entries", "results", "news", "documents", "data")
Columns = dict[str, list[Any]]

_decode = msgspec.json.Decoder().decode
_EMPTY = re.compile(rb"\[\s*\]")
_STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+")|NaN|-?Infinity')


@dataclass(frozen=True)
class JsonLines(TableReader):
    """One JSON object a line, or an array of them: alone, or in an object as news APIs give it.

    Attributes:
        encoding: The file's encoding.
    """

    suffixes = (".json", ".ndjson", ".jl", ".jsonlines")

    encoding: str = "utf-8"

    @classmethod
    def recognises_start(cls, start: bytes) -> bool:
        return re.match(rb'\s*(\[\s*[{\]]|\{\s*["}])', start) is not None

    def read(self, path: Path) -> tdt.Stories:
        records = tdt.Records(str(path), self.layout)
        for batch, lines in self.batches(path):
            if isinstance(batch, dict):
                records.add_columns(batch, lines)
            else:
                records.add(batch, lines)
        return records.stories()

    def records(self, path: Path) -> Iterator[tuple[Any, int]]:
        """Each record with the line that it begins on."""
        for batch, lines in self.batches(path):
            if isinstance(batch, dict):
                batch = [
                    dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)
                ]
            yield from zip(batch, lines, strict=True)

    def batches(self, path: Path) -> Iterator[tuple[list[Any] | Columns, Sequence[int]]]:
        """Records or their columns, and the line that each record begins on."""
        with tdt.open_input(path, self.encoding) as file:
            start = file.tell()
            is_document = _is_document(file)
            file.seek(start)
            if is_document:
                yield from _document(file.read(), path, self.layout)
            else:
                yield from _lines(file, path)


def _is_document(file: BinaryIO) -> bool:
    """Whether the file holds one value, which may take many lines."""
    start = file.read(4096).lstrip()
    if re.match(rb'\[\s*[{\]]|\{\s*\n|\{\s*"[^"\n]*"\s*:\s*[\[{]\s*[\n{"]', start):
        # Unless the first of many lines happens to begin with a list or an object.
        return start.startswith(b"[") or not _has_second_object(start, file)
    return start.startswith(b"{") and not _has_second_object(start, file)


def _has_second_object(start: bytes, file: BinaryIO) -> bool:
    """Whether another object starts a line, straight after the first line."""
    top = start + file.readline(tdt.limits.STORY_BYTES) + file.read(4096)
    first = re.match(rb"[^\r\n]*+\s*+", top)
    assert first
    line, rest = first[0].rstrip(), top[first.end() :]
    return bool(rest) and (line.endswith(b"}") or (rest[:1] == b"{" and line[-1:] not in b"[,:"))


def _lines(file: BinaryIO, path: Path) -> Iterator[tuple[list[Any] | Columns, Sequence[int]]]:
    done = 0
    names: tuple[str, ...] = ()
    while block := file.read(BATCH_BYTES):
        block += file.readline(tdt.limits.STORY_BYTES)
        if names and (found := _columns(block, names)):
            count = len(found[names[0]])
            yield found, range(done + 1, done + count + 1)
            done += count
            continue
        lines = block.splitlines()
        if len(lines[-1]) > tdt.limits.STORY_BYTES:
            raise tdt.InputError(tdt.limits.STORY_TOO_LARGE, path, done + len(lines))
        numbers = [number for number, line in enumerate(lines, done + 1) if line.strip()]
        records = [_parsed(lines[number - done - 1], path, number) for number in numbers]
        yield records, numbers
        done += len(lines)
        if len(block) >= BATCH_BYTES:
            names = tuple(dict.fromkeys(chain(names, *records)))


def _columns(block: bytes, names: tuple[str, ...]) -> Columns | None:
    """The fast path: sound lines, none blank, with no field that has not been seen before."""
    try:
        rows = _decoder(names).decode_lines(block)
    except (ValueError, RecursionError):
        return None
    if (
        len(rows) != block.count(b"\n") + (not block.endswith(b"\n"))
        or len(block) > tdt.limits.STORY_BYTES
    ):
        return None
    return {name: list(map(attrgetter(f"f{i}"), rows)) for i, name in enumerate(names)}


@lru_cache(maxsize=8)
def _decoder(names: tuple[str, ...]) -> "msgspec.json.Decoder[Any]":
    fields = [(f"f{i}", Any, msgspec.field(default=None, name=n)) for i, n in enumerate(names)]
    return msgspec.json.Decoder(
        msgspec.defstruct("Row", fields, forbid_unknown_fields=True, gc=False)
    )


def _document(
    content: bytes, path: Path, layout: tdt.Layout
) -> Iterator[tuple[list[Any], Sequence[int]]]:
    try:
        items = _items(content, layout)
    except (ValueError, RecursionError):
        content = _STRING_OR_NAN.sub(lambda found: found[1] or b"null", content)
        try:
            items = _items(content, layout)
        except (ValueError, RecursionError):
            # It is broken, and this says where; or it has what only Python's json reads.
            content = msgspec.json.encode(_repaired(_parsed(content, path, 1), path))
            items = _items(content, layout)
    if items is None:
        first_line = content.count(b"\n", 0, content.index(b"{")) + 1
        records = _rows(_parsed(content, path, 1), layout)
        texts = (value for story in records for value in story.values() if isinstance(value, str))
        if max(map(len, texts), default=0) > tdt.limits.STORY_BYTES:
            raise tdt.InputError(tdt.limits.STORY_TOO_LARGE, path, first_line)
        yield records, [first_line] * len(records)
        return
    position, line = 0, 1
    for start in range(0, len(items), BATCH_RECORDS):
        records, lines = [], []
        for item in map(bytes, items[start : start + BATCH_RECORDS]):
            found = content.find(item[:256], position)
            line += content.count(b"\n", position, found)
            if len(item) > tdt.limits.STORY_BYTES:
                raise tdt.InputError(tdt.limits.STORY_TOO_LARGE, path, line)
            records.append(_parsed(item, path, line))
            lines.append(line)
            position, line = found + len(item), line + item.count(b"\n")
        yield records, lines


def _items(content: bytes, layout: tdt.Layout) -> list[msgspec.Raw] | None:
    """The stories in an array, still as text, or None if the document is some other object."""
    top = msgspec.json.decode(content, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
    if isinstance(top, list):
        return top
    starts = {name: bytes(memoryview(value)[:4096]) for name, value in top.items()}
    arrays = [name for name, start in starts.items() if re.match(rb"\[\s*\{", start)]
    # A story with a list of authors or images is no wrapper, but a feed with a title is.
    own = {layout.field_of(name) or name.lower() for name in top if starts[name][:1] not in b"[{"}
    lists = [start for name, start in starts.items() if name.lower() in STORY_LISTS]
    if "text" in own or ("title" in own and own & {"id", "time", "url"}):
        arrays = [name for name in arrays if name.lower() in STORY_LISTS]
    elif not top or (not arrays and "title" not in own and any(map(_EMPTY.match, lists))):
        return []  # how news APIs say that nothing was found
    for name in sorted(arrays, key=lambda name: -len(top[name])):
        items = msgspec.json.decode(top[name], type=list[msgspec.Raw])
        first = msgspec.json.decode(items[0], type=dict[str, msgspec.Raw])
        if {"text", "title"} & set(map(layout.field_of, first)) or len(top) == 1:
            return items
    return None


def _rows(document: dict[str, Any], layout: tdt.Layout) -> list[Any]:
    """A single story; or pandas' default form, an object for each column; or stories by id."""
    values = list(document.values())
    if not values or not all(isinstance(value, dict) for value in values):
        return [document]
    if {"text", "title"} & set(map(layout.field_of, document)):
        keys = dict.fromkeys(key for column in values for key in column)
        return [{name: column.get(key) for name, column in document.items()} for key in keys]
    if any("id" in map(layout.field_of, story) for story in values):
        return values
    return [{"id": key, **story} for key, story in document.items()]


def _repaired(value: Any, path: Path) -> Any:
    """The value without halves of surrogate pairs."""
    try:
        text = json.dumps(value, ensure_ascii=False).encode(errors="replace")
        return json.loads(text)
    except RecursionError:
        raise tdt.InputError(tdt.limits.TOO_DEEP, path, 1) from None


def _parsed(content: bytes, path: Path, line: int) -> Any:
    """The JSON value that begins on a line."""
    try:
        return _decode(content)
    except (ValueError, RecursionError):
        pass  # Python's own json writes NaN and lone surrogates, and only it reads them
    if b"\0" in content[:2]:
        raise tdt.InputError("the text is not UTF-8. Name its encoding with --encoding", path, line)
    # Files that were joined end to end have a byte-order mark each.
    text = tdt.decoded(content, path, first_line=line).removeprefix("\ufeff")
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise tdt.InputError(tdt.limits.TOO_DEEP, path, line) from None
    except json.JSONDecodeError as error:
        near = text[max(error.pos - 15, 0) : error.pos + 15]
        cause = f"this is not valid JSON: {error.msg.removesuffix(' at')}, column {error.colno}"
        cause += f", near {near!r}"
        raise tdt.InputError(cause, path, line + error.lineno - 1) from None
    except ValueError:
        raise tdt.InputError("a number has too many digits", path, line) from None
