"""JSON Lines."""

import codecs
import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

import tdt

BATCH_BYTES = 1 << 20


@dataclass(frozen=True)
class JsonLines(tdt.Reader):
    """One JSON object a line, in UTF-8, plain or gzipped."""

    def read(self, path: Path) -> tdt.Stories:
        records, done = tdt.Records(str(path)), 0
        opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
        with tdt.reading(path), opener(path, "rb") as file:
            while lines := file.readlines(BATCH_BYTES):
                if not done:
                    lines[0] = lines[0].removeprefix(codecs.BOM_UTF8)
                numbers = [
                    n for n, line in enumerate(lines, done + 1) if line and not line.isspace()
                ]
                records.add([_decoded(lines[n - done - 1], path, n) for n in numbers], numbers)
                done += len(lines)
        return records.stories()


def _decoded(line: bytes, path: Path, number: int) -> Any:
    try:
        return msgspec.json.decode(line)
    except (ValueError, RecursionError):
        pass  # Python's own json writes NaN and lone surrogates, and only it reads them
    try:
        return json.loads(line.decode())
    except UnicodeDecodeError:
        raise tdt.InputError("the text is not UTF-8", path, number) from None
    except (ValueError, RecursionError) as error:
        cause = (
            f"{error.msg}, column {error.colno}"
            if isinstance(error, json.JSONDecodeError)
            else error
        )
        raise tdt.InputError(f"this is not valid JSON: {cause}", path, number) from None
