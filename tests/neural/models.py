"""Models for tests: the hub's, if it can be had, and a tiny one that is written here."""

import json
from functools import cache

import numpy as np
import pytest

import tdt
from tdt_plugins.neural.embeddings import SentenceEmbeddings

WORDS = ["[UNK]", "quake", "vote", "storm"]


@cache
def _why_no_model():
    try:
        SentenceEmbeddings().encoder()
    except tdt.InputError as error:
        return str(error)
    return None


def require_hub_model():
    if reason := _why_no_model():
        pytest.skip(reason)


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields):
    """Protocol buffer fields, each a number and a value."""
    parts = (
        _varint(n << 3) + _varint(v)
        if isinstance(v, int)
        else _varint(n << 3 | 2) + _varint(len(v)) + v
        for n, v in fields
    )
    return b"".join(parts)


def write_model(folder, table=None):
    """Each of `WORDS` has a row of the table. By default it is an axis of its own."""
    table = np.asarray(np.eye(len(WORDS)) if table is None else table, "<f4")

    def port(name, element):
        return _message((1, name), (2, _message((1, _message((1, element))))))

    node = _message((1, b"table"), (1, b"input_ids"), (2, b"out"), (4, b"Gather"))
    tensor = _message(*((1, n) for n in table.shape), (2, 1), (8, b"table"), (9, table.tobytes()))
    ports = (11, port(b"input_ids", 7)), (12, port(b"out", 1))
    graph = _message((1, node), (2, b"tiny"), (5, tensor), *ports)
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    model = _message((1, 8), (7, graph), (8, _message((2, 13))))
    (folder / "onnx/model_quantized.onnx").write_bytes(model)
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer), "utf-8")
    return folder
