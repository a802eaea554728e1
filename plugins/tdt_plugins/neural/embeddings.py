"""The annotator of sentence embeddings."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

import tdt
from tdt_plugins.neural.encoder import TOKENIZER, Encoder, Pooling, download, require_extra
from tdt_plugins.neural.store import vectors_of

MINILM = "Xenova/all-MiniLM-L6-v2"
MINILM_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the one that `neural` was trained on


@dataclass(frozen=True, kw_only=True)
class SentenceEmbeddings(tdt.Annotator):
    """Provides a vector for each story, for a `dense` view. It needs the extra `neural`.

    Vectors are kept on disk. A story without text gets zeros, and so is like no other.

    Attributes:
        model: A model on the Hugging Face hub, with ONNX weights and a `tokenizer.json`.
        revision: A commit, tag or branch of it. The default model has a fixed commit.
        folder: A folder with such files, in place of the hub's model.
        file: The ONNX file, within the model or the folder.
        field: "text" (title and text), "body", "title" or any other text column.
        max_tokens: How many of a story's first tokens the model reads.
        pooling: "mean" averages the tokens' vectors; "first" takes the first token's.
        prefix: Goes before each text, for a model that expects one, such as "query: ".
        column: The name of the column that it provides.
    """

    model: str = MINILM
    revision: str | None = None
    folder: Path | None = None
    file: str = "onnx/model_quantized.onnx"
    field: str = "text"
    max_tokens: Annotated[int, Meta(ge=4)] = 128
    pooling: Pooling = "mean"
    prefix: str = ""
    column: str = "embedding"

    def __post_init__(self) -> None:
        if self.folder and (self.model != MINILM or self.revision):
            raise ValueError("name either a 'folder' or a hub 'model' and 'revision', not both")

    def needs(self) -> tuple[str, ...]:
        return tdt.columns_of(self.field)

    def provides(self) -> tuple[str, ...]:
        return (self.column,)

    def encoder(self) -> Encoder:
        """Finds the model's files, and downloads those of a hub model once."""
        require_extra()
        revision = self.revision or (MINILM_REVISION if self.model == MINILM else None)
        graph, tokenizer = (
            Path(self.folder, name) if self.folder else download(self.model, revision, name)
            for name in (self.file, TOKENIZER)
        )
        return Encoder(graph, tokenizer, self.max_tokens, self.pooling)

    def annotate(self, stream: tdt.Stream) -> Mapping[str, Any]:
        texts = stream.texts(self.field).fill_null("").str.strip_chars()
        # The stand-in gives a row of the right size, even if no story has any text.
        vectors = vectors_of([self.prefix + (text or ".") for text in texts], self.encoder())
        return {self.column: vectors * np.asarray(texts != "")[:, None]}
