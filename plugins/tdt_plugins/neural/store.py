"""Vectors kept on disk, by the text and by the model's content."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np

import tdt
from tdt_plugins.neural.encoder import Encoder, Vector

FILE = "embeddings-1.sqlite"  # the number is the format's version
SECONDS_TO_WAIT_FOR_A_LOCK = 60
TEXTS_BETWEEN_SAVES = 128


def vectors_of(texts: Sequence[str], encoder: Encoder) -> Vector:
    """A row for each text. Only new texts are encoded, and an interruption loses few of them."""
    identity = encoder.identity()
    keys = [hashlib.sha256(identity + text.encode()).digest() for text in texts]
    distinct = dict(zip(keys, texts, strict=True))
    with _database() as database:
        query = "SELECT key, vector FROM vectors WHERE key = ?"
        known = dict(row for key in distinct for row in database.execute(query, (key,)))
        if missing := [key for key in distinct if key not in known]:
            encode = encoder.load()
            for span in tdt.progress(tdt.batches(len(missing), TEXTS_BETWEEN_SAVES), "Embedding"):
                found = tdt.parallel_map(encode, [distinct[key] for key in missing[span]])
                packed = (vector.astype("<f4").tobytes() for vector in found)
                known.update(new := list(zip(missing[span], packed, strict=True)))
                with database:
                    database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", new)
    return np.array([np.frombuffer(known[key], "<f4") for key in keys], np.float32)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = tdt.cache_folder() / FILE
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=SECONDS_TO_WAIT_FOR_A_LOCK)) as database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
            )
            yield database
    except (sqlite3.Error, OSError) as error:
        raise tdt.InputError(f"embeddings cannot be kept here: {error}", path) from error
