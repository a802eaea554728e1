"""Vectors kept on disk, by the text and by the model's content."""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np

import tdt
from tdt_plugins.neural.encoder import Encoder, Vector

FILE = "embeddings-1.sqlite"  # the number is the format's version
TEXTS_BETWEEN_SAVES = 128
_VECTORS = tdt.KeptValues("vectors", "vector", "BLOB", "embeddings", (OSError,))


def vectors_of(texts: Sequence[str], encoder: Encoder) -> Vector:
    """A row for each text. Only new texts are encoded, and an interruption loses few of them."""
    identity = encoder.identity()
    keys = [hashlib.sha256(identity + text.encode()).digest() for text in texts]
    distinct = dict(zip(keys, texts, strict=True))

    def encoded(missing: list[bytes]) -> Iterator[list[tuple[bytes, bytes]]]:
        encode = encoder.load()
        for span in tdt.progress(tdt.batches(len(missing), TEXTS_BETWEEN_SAVES), "Embedding"):
            found = tdt.parallel_map(encode, [distinct[key] for key in missing[span]])
            packed = (vector.astype("<f4").tobytes() for vector in found)
            yield list(zip(missing[span], packed, strict=True))

    kept = _VECTORS.fetch(tdt.cache_folder() / FILE, keys, encoded)
    return np.array([np.frombuffer(vector, "<f4") for vector in kept], np.float32)
