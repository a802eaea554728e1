"""NLTK's named entity chunker."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args

import numpy as np

import tdt
from tdt_plugins.entities.base import Recogniser, in_spans

DATA = (
    "tokenizers/punkt_tab",
    "taggers/averaged_perceptron_tagger_eng",
    "chunkers/maxent_ne_chunker_tab",
    "corpora/words",
)
EntityType = Literal["PERSON", "ORGANIZATION", "GPE", "GSP", "LOCATION", "FACILITY"]


@dataclass(frozen=True, kw_only=True)
class NltkEntities(Recogniser):
    """Marks the names that NLTK's chunker finds in English. It is slow, and needs NLTK's data.

    Attributes:
        types: The kinds of entity to mark. GPE and GSP are states, cities and their peoples.
    """

    types: tuple[EntityType, ...] = get_args(EntityType)

    def __post_init__(self) -> None:
        if missing := missing_data():
            command = " ".join(["python -m nltk.downloader", *missing])
            raise ValueError(f"NLTK's data is not installed. Run: {command}")

    def needs(self) -> tuple[str, ...]:
        return *super().needs(), "language"

    def mark(self, stream: tdt.Stream, tokens: tdt.Tokens) -> tdt.Bools:
        # Any other column is taken to be a translation.
        in_own_language = self.field in ("text", "body", "title")
        english = (stream.series("language").fill_null("en") == "en") | (not in_own_language)
        texts = stream.texts(self.field)
        spans = [
            (story, *span)
            for story in tdt.progress(english.arg_true().to_list(), "Finding names")
            for span in self._spans(texts[story])
        ]
        return in_spans(stream, self.field, *np.array(spans, np.int64).reshape(-1, 3).T)

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        sentences, words, tagger, chunker = _models()
        for begin, end in sentences.span_tokenize(text):
            places = [(begin + a, begin + b) for a, b in words.span_tokenize(text[begin:end])]
            chunks, done = chunker.parse(tagger.tag([text[a:b] for a, b in places])), 0
            for chunk in chunks:
                size = 1 if isinstance(chunk, tuple) else len(chunk)
                if not isinstance(chunk, tuple) and chunk.label() in self.types:
                    yield places[done][0], places[done + size - 1][1]
                done += size


def missing_data() -> list[str]:
    """The NLTK packages that are still to be downloaded."""
    import nltk

    def installed(path: str) -> bool:
        try:
            nltk.data.find(f"{path}/")
        except LookupError:
            return False
        return True

    return [path.partition("/")[2] for path in DATA if not installed(path)]


@cache
def _models() -> tuple[Any, Any, Any, Any]:
    """Loaded once. `nltk.ne_chunk` would load the chunker again for every sentence."""
    import nltk

    # NLTK's own word tokenizer rewrites quotes, and then often cannot say where its words stood.
    words = nltk.RegexpTokenizer(r"(?:\w\.){2,}|(?:Mrs?|Ms|Dr|St)\.|['’]s\b|\w+(?:-\w+)*|\S")
    return nltk.PunktTokenizer(), words, nltk.PerceptronTagger(), nltk.chunk.ne_chunker()
