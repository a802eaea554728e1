"""Finds the words in UTF-8 bytes and numbers them, without making a Python object for any."""

import unicodedata
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdt.corpus import Ints
from tdt.space.kernels import GOLDEN_RATIO, at, kernel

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
LETTER, UNSPACED, MARK = 8, 9, 10
_NEWLINE, _STOP, _START = int(Gap.NEWLINE), int(Gap.STOP), int(Gap.START)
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


def find_words(data: bytes, ends: Ints) -> tuple[Ints, Ints, Bytes, Ints]:
    """Each token's first byte, end and gap, and each text's number of tokens."""
    array = np.frombuffer(data, np.uint8)
    if not data.isascii():
        unmet = np.unique(_unmet_characters(array, _classes))
        _classes[unmet] = [character_class(chr(code)) for code in unmet.tolist()]
    return _find_words(array, ends, _classes)


def number_words(data: bytes, begins: Ints, ends: Ints) -> tuple[Ints, bytes]:
    """Each token's number, in order of first appearance, and the distinct words, a line each."""
    array = np.frombuffer(data, np.uint8)
    eights = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,))
    bits = max(4, min(17, len(begins).bit_length() + 1))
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
def _unmet_characters(data: Bytes, classes: Bytes) -> Ints:
    unmet, count = np.empty(len(data) // 2, np.int32), 0
    for i in range(len(data)):
        if data[i] >= 0xC0:
            code = _decode(data, i)[0]
            unmet[count] = code
            count += classes[code] == 0
    return unmet[:count]


@kernel
def _find_words(data: Bytes, text_ends: Ints, classes: Bytes) -> tuple[Ints, Ints, Bytes, Ints]:
    room = len(data) // 2 + len(text_ends) + 2
    begins, ends = np.empty(room, np.int32), np.empty(room, np.int32)
    gaps, lengths = np.empty(room, np.uint8), np.empty(len(text_ends), np.int64)
    count = i = end = 0
    for text, text_end in enumerate(text_ends):
        before, previous, gap = count, 0, _START
        while i < text_end:
            code, size = np.int64(data[at(i)]), 1
            if code >= 128:
                code, size = _decode(data, i)  # type: ignore[assignment]
            kind = np.int64(classes[at(code)])
            if kind == MARK:  # belongs to whatever it follows
                i += size
                if previous >= LETTER:
                    ends[count] = end = i
                continue
            # Always write, and keep only by counting on: a branch here would often be mispredicted.
            in_word = kind >= LETTER
            begins[at(count)], gaps[at(count)] = i, gap
            count += in_word & ((kind != LETTER) | (previous != LETTER))
            i += size
            end = i if in_word else end
            ends[at(count)] = end
            wider = _STOP if (kind == _NEWLINE) & (gap == _NEWLINE) else max(gap, int(kind))
            previous, gap = int(kind), 0 if in_word else wider
        lengths[text] = count - before
    return begins[:count], ends[1 : count + 1], gaps[:count], lengths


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
