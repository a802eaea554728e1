"""From a path to UTF-8 bytes: gzip, the user's encoding and the byte-order mark."""

import codecs
import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tdt.base import InputError, reading
from tdt.corpus import limits

GZIP_START = b"\x1f\x8b"


def suffix_of(path: Path) -> str:
    """The extension that tells the format, in lower case: `.csv` for `news.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    """The file's bytes, decompressed if they are gzipped."""
    with reading(path), open(path, "rb") as file:
        if not file.peek(2).startswith(GZIP_START):
            yield file
            return
        content = io.BytesIO()
        with gzip.open(file) as packed:
            while block := packed.read(limits.MIB):
                # Against what has been read so far, so that the refusal comes early.
                if content.tell() + len(block) > limits.expansion_limit(file.tell()):
                    raise InputError(limits.EXPANDS_TOO_FAR, path)
                content.write(block)
        content.seek(0)
        yield content


@contextmanager
def open_input(path: Path, encoding: str = "utf-8") -> Iterator[BinaryIO]:
    """A text file as UTF-8 bytes without a byte-order mark. `decoded` checks them."""
    with open_binary(path) as file:
        if _codec(encoding) not in ("utf-8", "utf-8-sig"):
            text = decoded(file.read(), path, encoding).removeprefix("\ufeff")
            yield io.BytesIO(text.encode(errors="replace"))
            return
        if not file.seekable():
            file = io.BytesIO(file.read())
        file.seek(3 if file.read(3) == codecs.BOM_UTF8 else 0)
        yield file


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """A whole text file, plain or gzipped."""
    with open_input(path, encoding) as file:
        return decoded(file.read(), path)


def decoded(content: bytes, path: Path, encoding: str = "utf-8", first_line: int = 1) -> str:
    try:
        return content.decode(encoding)
    except UnicodeError as error:
        before = content[: getattr(error, "start", 0)]
        cause = (
            f"the text is not {encoding.upper()}. "
            "Name its encoding with --encoding, such as cp1252, utf-16 or gb18030"
        )
        raise InputError(cause, path, first_line + before.count(b"\n")) from None


def _codec(encoding: str) -> str:
    try:
        "a".encode(encoding)  # unlike a look-up, this refuses codecs that are not for text
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {encoding!r}") from None
    return codecs.lookup(encoding).name
