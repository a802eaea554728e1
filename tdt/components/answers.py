"""A reranker's answers, kept on disk by the two texts and by all that the reranker is."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np

from tdt.base import InputError, PluginError, batches, progress
from tdt.base.folders import cache_folder
from tdt.components.base import checked
from tdt.components.rescorers import Reranker
from tdt.corpus import Floats, Ints, read_only
from tdt.space import Stream

FILE = "answers-1.sqlite"  # the number is the format's version
SECONDS_TO_WAIT_FOR_A_LOCK = 60


class Answers:
    """Asks a reranker about each distinct pair of texts once, and saves each batch at once."""

    def __init__(self, step: Reranker, stream: Stream, *, remember: bool) -> None:
        if step.band is not None and step.band[0] > step.band[1]:
            raise InputError(f"a reranker's band must run from low to high, not {step.band}")
        self._step, self._stream, self._remember = step, stream, remember

    def of(self, earlier: Ints, later: Ints) -> Floats:
        if not len(later):
            return np.empty(0)
        texts = self._texts(np.union1d(earlier, later))
        digests = {story: _digest(text.encode()) for story, text in texts.items()}
        pairs = list(zip(earlier.tolist(), later.tolist(), strict=True))
        keys = [_digest(self._identity, digests[a], digests[b]) for a, b in pairs]
        distinct = dict(zip(keys, pairs, strict=True))
        with self._database() as database:
            query = "SELECT key, answer FROM answers WHERE key = ?"
            known = dict(row for key in distinct for row in database.execute(query, (key,)))
            missing = [key for key in distinct if key not in known]
            for span in progress(batches(len(missing), self._step.batch), "Reranking"):
                sides = ([texts[distinct[key][side]] for key in missing[span]] for side in (0, 1))
                answers = checked(self._step.judge(*sides), len(missing[span]), self._step)
                known.update(new := list(zip(missing[span], answers.tolist(), strict=True)))
                with database:
                    database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", new)
        return np.array([known[key] for key in keys])

    def _texts(self, stories: Ints) -> dict[int, str]:
        texts = self._step.texts(self._stream, read_only(stories))
        if len(texts) != len(stories) or not all(isinstance(text, str) for text in texts):
            raise PluginError(
                f"{type(self._step).__name__}.texts must give a string for each story"
            )
        return dict(zip(stories.tolist(), texts, strict=True))

    @cached_property
    def _identity(self) -> bytes:
        from tdt.components.answer_keys import answer_key  # only a reranker pays for this import

        return answer_key(self._step).encode()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        path = cache_folder() / FILE if self._remember else ":memory:"
        try:
            if isinstance(path, Path):
                path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, timeout=SECONDS_TO_WAIT_FOR_A_LOCK)) as database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer REAL)"
                )
                yield database
        except (sqlite3.Error, PermissionError, NotADirectoryError, FileExistsError) as error:
            raise InputError(
                f"the rerankers' answers cannot be kept here: {error}", path
            ) from error


def _digest(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()
