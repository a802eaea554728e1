"""Finds the stories that repeat an earlier story of their event, as syndicated copies do."""

import zlib

import numpy as np

import tdt

BINS = 128
LEAST_OVERLAP = 0.7
SHORTEST_CUT = 0.25  # a copy that was cut keeps at least this share of the original
MOST_COMPARED = 1000
EMPTY = np.uint32(0xFFFFFFFF)
MIXER = np.uint64(0x9E3779B97F4A7C15)


def copies(tokens: tdt.Tokens, events: tdt.Ints) -> tdt.Bools:
    """For each story, whether most of its runs of three words stand in one such earlier story."""
    hashes = np.array([zlib.crc32(word.casefold().encode()) for word in tokens.words], np.uint64)
    order = np.argsort(events, kind="stable")
    order = order[np.bincount(events)[events[order]] > 1]
    found = np.zeros(len(events), np.bool_)
    sketches = _sketches(hashes, tokens.ids, tokens.starts, order)
    found[order] = _repeats(sketches, np.diff(tokens.starts)[order], events[order].astype(np.int64))
    return found


@tdt.kernel
def _sketches(hashes: np.ndarray, words: tdt.Ints, starts: tdt.Ints, rows: tdt.Ints) -> np.ndarray:
    """One-permutation MinHash: each run of words falls in a bin, which keeps its least hash."""
    sketches = np.full((len(rows), BINS), EMPTY, np.uint32)
    for row, story in enumerate(rows):
        start, end = starts[story], starts[story + 1]
        for first in range(start, max(end - 2, min(start + 1, end))):
            mixed = np.uint64(0)
            for token in range(first, min(first + 3, end)):
                mixed = (mixed ^ (mixed >> np.uint64(29)) ^ hashes[words[token]]) * MIXER
            place = np.int64(mixed >> np.uint64(48)) % BINS
            sketches[row, place] = min(sketches[row, place], np.uint32(mixed >> np.uint64(16)))
    return sketches


@tdt.kernel
def _repeats(sketches: np.ndarray, lengths: tdt.Ints, events: tdt.Ints) -> tdt.Bools:
    """The rows are in order of event, and then of time."""
    found = np.zeros(len(events), np.bool_)
    for row in range(len(events)):
        for other in range(row - 1, max(row - MOST_COMPARED, 0) - 1, -1):
            if events[other] != events[row] or found[row]:
                break
            equal = filled = 0
            for place in range(BINS):
                a, b = sketches[row, place], sketches[other, place]
                equal += (a == b) & (a != EMPTY)
                filled += (a != EMPTY) | (b != EMPTY)
            shared = equal / max(equal + filled, 1) * (lengths[row] + lengths[other])
            found[row] = shared >= LEAST_OVERLAP * max(lengths[row], SHORTEST_CUT * lengths[other])
    return found
