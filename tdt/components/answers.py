"""A reranker's answers, kept on disk by the two texts and by all that the reranker is."""

import hashlib
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tdt.base import InputError, KeptValues, PluginError, batches, progress
from tdt.base.folders import cache_folder
from tdt.components.base import checked
from tdt.components.rescorers import Reranker
from tdt.corpus import Floats, Ints, read_only
from tdt.space import Stream

FILE = "answers-1.sqlite"  # the number is the format's version
# Not every OSError: a reranker's own, such as a lost connection, must reach its user unchanged.
_FAULTS = (PermissionError, NotADirectoryError, FileExistsError)
_ANSWERS = KeptValues("answers", "answer", "REAL", "the rerankers' answers", _FAULTS)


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

        def judged(missing: list[bytes]) -> Iterator[list[tuple[bytes, float]]]:
            for span in progress(batches(len(missing), self._step.batch), "Reranking"):
                sides = ([texts[distinct[key][side]] for key in missing[span]] for side in (0, 1))
                answers = checked(self._step.judge(*sides), len(missing[span]), self._step)
                yield list(zip(missing[span], answers.tolist(), strict=True))

        path = cache_folder() / FILE if self._remember else None
        return np.array(_ANSWERS.fetch(path, keys, judged))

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


def _digest(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()
