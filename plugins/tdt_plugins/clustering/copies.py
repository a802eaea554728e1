"""Finds the stories that repeat an earlier story, as syndicated copies and boilerplate pages do."""

import zlib

import numpy as np

import tdt

BINS = 128
LEAST_OVERLAP = 0.7
SHORTEST_CUT = 0.25  # a copy that was cut keeps at least this share of the original
SLOTS = 1 << 22  # fixed, so that later stories change no earlier answer
EMPTY = np.uint32(0xFFFFFFFF)
MIXER = np.uint64(0x9E3779B97F4A7C15)


def copies(stream: tdt.Stream) -> tdt.Bools:
    """For each story, whether most of its runs of three words stand in one earlier story.

    The words of its source's name are passed over, since each site puts its own in a copy.
    """
    tokens, sources = stream.tokens(), stream.tokens("source")
    sketches, lengths = _sketches(
        *(part for t in (tokens, sources) for part in (_hashes(t), t.ids, t.starts))
    )
    return _repeats(sketches, lengths)


def _hashes(tokens: tdt.Tokens) -> np.ndarray:
    return np.array([zlib.crc32(word.casefold().encode()) for word in tokens.words], np.uint64)


@tdt.kernel
def _sketches(
    hashes: np.ndarray,
    words: tdt.Ints,
    starts: tdt.Ints,
    name_hashes: np.ndarray,
    name_words: tdt.Ints,
    name_starts: tdt.Ints,
) -> tuple[np.ndarray, tdt.Ints]:
    """One-permutation MinHash: each run of words falls in a bin, which keeps its least hash."""
    sketches = np.full((len(starts) - 1, BINS), EMPTY, np.uint32)
    lengths = np.zeros(len(sketches), np.int64)
    for story in range(len(sketches)):
        first = second = np.uint64(0)
        for word in words[starts[story] : starts[story + 1]]:
            is_name = False
            for name in range(name_starts[story], name_starts[story + 1]):
                is_name |= name_hashes[name_words[name]] == hashes[word]
            if not is_name:
                mixed = ((first * MIXER ^ second) * MIXER ^ hashes[word]) * MIXER
                first, second, place = second, hashes[word], np.int64(mixed >> np.uint64(48)) % BINS
                least = min(sketches[story, place], np.uint32(mixed >> np.uint64(16)))
                sketches[story, place] = least
                lengths[story] += 1
    return sketches, lengths


@tdt.kernel
def _repeats(sketches: np.ndarray, lengths: tdt.Ints) -> tdt.Bools:
    """Compares each story with the last one that had each of its hashes."""
    found, latest = np.zeros(len(lengths), np.bool_), np.full(SLOTS, -1, np.int32)
    for story, sketch in enumerate(sketches):
        for place, value in enumerate(sketch):
            other = latest[value % SLOTS]
            latest[value % SLOTS] = story
            if value == EMPTY or found[story] or other in (-1, story):
                continue
            if sketches[other, place] == value:
                equal = filled = 0
                for i in range(BINS):
                    equal += (sketch[i] == sketches[other, i]) & (sketch[i] != EMPTY)
                    filled += (sketch[i] != EMPTY) | (sketches[other, i] != EMPTY)
                shared = equal / (equal + filled) * (lengths[story] + lengths[other])
                needed = LEAST_OVERLAP * max(lengths[story], SHORTEST_CUT * lengths[other])
                found[story] = shared >= needed
    return found
