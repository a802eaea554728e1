"""Finds the words in UTF-8 bytes and numbers them, without making a Python object for any."""

import unicodedata
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdt.corpus import Ints
from tdt.space.kernels import GOLDEN_RATIO, at, kernel, signed

Bytes = NDArray[np.uint8]


class Gap(IntEnum):
    """The strongest thing that stands between a token and the one before it."""

    NONE = 0
    SPACE = 1
    NEWLINE = 2
    PUNCTUATION = 3
    STOP = 4  # a full stop or the like, or an empty line
    START = 5  # the story's first token


# A character's class is a Gap or one of these. Zero means that it has not been met yet.
LETTER, UNSPACED, _CONTINUED, MARK = 8, 9, 10, 11
_SPACE, _NEWLINE, _STOP = int(Gap.SPACE), int(Gap.NEWLINE), int(Gap.STOP)
_UNSPACED_SCRIPTS = (
    "CJK",
    "IDEOGRAPHIC",
    "HIRAGANA",
    "KATAKANA",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
)
_STOPS = ".!?。！？؟۔।\u2029"
PADDING = bytes(8)  # words are read eight bytes at a time


@cache
def character_class(character: str) -> int:
    category = unicodedata.category(character)
    if character == "\u200b":  # the zero-width space
        return Gap.SPACE
    if category[0] == "M" or category == "Cf":
        return MARK
    if category[0] in "LN":
        name = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "")
        return UNSPACED if name.startswith(_UNSPACED_SCRIPTS) and category != "Nd" else LETTER
    if character == "\n":
        return Gap.NEWLINE
    if character.isspace():
        return Gap.SPACE
    return Gap.STOP if character in _STOPS else Gap.PUNCTUATION


_classes = np.zeros(0x110000, np.uint8)
_classes[:128] = [character_class(chr(code)) for code in range(128)]


def find_words(data: bytes, separators: Ints) -> tuple[Ints, Ints, Bytes, Ints]:
    """Each token's first byte, end and gap, and each text's number of tokens.

    A separator byte stands before each text, and `PADDING` after the last.
    """
    array = np.frombuffer(data, np.uint8)
    kinds, unmet = _classify(array, _classes)
    if len(unmet):
        codes = np.flatnonzero(np.bincount(unmet))
        _classes[codes] = [character_class(chr(code)) for code in codes.tolist()]
        kinds = _classify(array, _classes)[0]
    kinds[separators] = Gap.START
    begins, ends, gaps = _find_words(kinds)
    firsts = np.searchsorted(begins, separators.astype(np.int32))
    return begins, ends, gaps, np.diff(firsts, append=len(begins))


def number_words(data: bytes, begins: Ints, ends: Ints, expected: int = 0) -> tuple[Ints, bytes]:
    """Each token's number, in order of first appearance, and the distinct words, a line each."""
    array = np.frombuffer(data, np.uint8)
    eights = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,))
    bits = max(4, min(17, len(begins).bit_length() + 1), expected.bit_length() + 1)
    while (found := _number_words(array, eights, begins, ends, bits))[2]:
        bits += 2
    return found[0], found[1].tobytes()


@kernel
def _decode(data: Bytes, i: int) -> tuple[int, int]:
    """The code point that starts at a byte above 127, and its size."""
    size = 2 + (data[i] >= 0xE0) + (data[i] >= 0xF0)
    code = np.int64(data[i]) & (0x7F >> size)
    for j in range(1, size):
        code = code << 6 | (np.int64(data[i + j]) & 0x3F)
    return int(code), size


@kernel
def _classify(data: Bytes, classes: Bytes) -> tuple[Bytes, Ints]:
    """Each byte's class, and the characters that have none yet."""
    kinds, unmet, count = np.empty(len(data), np.uint8), np.empty(len(data) // 2, np.int32), 0
    for i in range(len(data)):
        kinds[i] = classes[data[i]]
    for chunk in range(0, len(data), 256):
        size, high = min(256, len(data) - chunk), np.uint8(0)
        for i in range(size):
            high = max(high, data[at(chunk + i)])
        for i in range(chunk, chunk + size if high >= 0xC0 else chunk):
            if data[i] < 0xC0:
                continue
            code, width = _decode(data, i)
            kind = rest = classes[code]
            unmet[count] = code
            count += kind == 0
            if kind == MARK:  # belongs to whatever it follows
                kind = rest = kinds[i - 1] if i and kinds[i - 1] >= LETTER else _SPACE
                kind = _CONTINUED if kind == UNSPACED else kind
            for j in range(1, width):
                kinds[i + j] = _CONTINUED if rest == UNSPACED else rest
            kinds[i] = kind
    return kinds, unmet[:count]


@kernel
def _find_words(kinds: Bytes) -> tuple[Ints, Ints, Bytes]:
    edges = np.empty(len(kinds), np.uint8)  # 1: a token begins here; 2: one has just ended
    for i in range(len(kinds) - 1):
        previous, kind = kinds[i], kinds[i + 1]
        begins_here = (kind == UNSPACED) | ((kind == LETTER) & (previous != LETTER))
        edges[i] = begins_here + 2 * ((previous >= LETTER) & (begins_here | (kind < LETTER)))
    begins, ends = np.empty(len(kinds) // 2 + 2, np.int32), np.empty(len(kinds) // 2 + 2, np.int32)
    count = ended = 0
    for i in range(len(kinds) - 1):
        # Always write, and keep only by counting on: a branch here would often be mispredicted.
        begins[at(count)] = ends[at(ended)] = i + 1
        count, ended = count + signed(edges[i] & 1), ended + signed(edges[i] >> 1)
    gaps, end = np.empty(count, np.uint8), 0
    for token in range(count):
        gap = kinds[at(end)] if end < begins[token] else 0
        for i in range(end + 1, begins[token]):
            kind = kinds[at(i)]
            gap = _STOP if kind == _NEWLINE and gap == _NEWLINE else max(gap, kind)
        gaps[token], end = gap, ends[token]
    return begins[:count], ends[:count], gaps


@kernel
def _number_words(
    data: Bytes, eights: NDArray[Any], begins: Ints, ends: Ints, bits: int
) -> tuple[Ints, Bytes, bool]:
    """A hash table keyed by a word's length and first and last eight bytes. True: it filled up."""
    slots = np.zeros(1 << bits, np.int32)  # a word's number plus one
    known = np.empty((len(slots) // 2 + 1, 4), np.uint64)  # head, tail, length, place in `lines`
    numbers, lines = np.empty(len(begins), np.int32), np.empty(len(data) + len(begins), np.uint8)
    count = written = 0
    for token in range(len(begins)):
        begin, length = begins[token], ends[token] - begins[token]
        spare = np.uint64(8 * (8 - min(length, 8)))
        head = eights[at(begin)] << spare
        tail = eights[at(begin + max(length - 8, 0))] << spare
        mixed = (head ^ (head >> np.uint64(29)) ^ (tail * GOLDEN_RATIO >> np.uint64(7))) + at(
            length
        )
        for middle in range(8, length - 8, 8):
            mixed = mixed * GOLDEN_RATIO + eights[at(begin + middle)]
        slot = mixed * GOLDEN_RATIO >> np.uint64(64 - bits)
        word = np.int64(slots[slot])
        while word:
            same = (known[at(word), 0] == head) & (known[at(word), 1] == tail)
            same &= known[at(word), 2] == at(length)
            if same and length > 16:
                for j in range(8, length - 8):
                    same &= data[begin + j] == lines[known[word, 3] + at(j)]
            if same:
                break
            slot = (slot + at(1)) & at(len(slots) - 1)
            word = np.int64(slots[slot])
        if not word:
            if count == len(slots) // 2:
                return numbers, lines, True
            count += 1
            slots[slot], word = count, np.int64(count)
            known[word, 0], known[word, 1] = head, tail
            known[word, 2], known[word, 3] = length, written
            for j in range(length):
                lines[written + j] = data[begin + j]
            lines[written + length] = 10
            written += length + 1
        numbers[token] = word - 1
    return numbers, lines[:written], False
