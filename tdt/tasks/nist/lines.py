"""What all of NIST's files share: lines of words, comments, and names of source files."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tdt.base import InputError
from tdt.corpus import read_text

ANY_BYTES = "latin-1"  # only ASCII matters, whatever the comments are written in
_BYTE_ORDER_MARK = "\xef\xbb\xbf"


class Line(NamedTuple):
    """A line that is not empty. A comment's first word is `#`."""

    path: Path
    number: int
    words: list[str]

    @property
    def is_comment(self) -> bool:
        return self.words[0] == "#"

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.number)

    def fields(self, form: str) -> list[str]:
        """The words, if they are as many as those of a form, which the message shows."""
        if len(self.words) != len(form.split()):
            raise self.error(f"expected {form}, not {' '.join(self.words)[:120]!r}")
        return self.words


def text_of(path: Path) -> str:
    return read_text(path, ANY_BYTES).removeprefix(_BYTE_ORDER_MARK)


def lines_of(path: Path, text: str | None = None) -> Iterator[Line]:
    for number, line in enumerate((text_of(path) if text is None else text).split("\n"), 1):
        content, mark, comment = line.partition("#")
        if words := content.split() or (mark and ["#", *comment.split()]):
            yield Line(path, number, list(words))


def beside(line: Line) -> Path:
    """The file that a line of a list names: beside the list, or else from the working folder."""
    (name,) = line.fields("FILE")
    for path in (line.path.parent / name, Path(name)):
        if os.path.isfile(path):
            return path
    raise line.error(f"there is no file {name[:200]!r}")


def source_id(path: str) -> str:
    """19980203_0600_0630_CNN_HDL, for tkn/19980203_0600_0630_CNN_HDL.ccap.tkn."""
    return path.rpartition("/")[2].partition(".")[0].upper()
