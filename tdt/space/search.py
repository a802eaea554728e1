"""Exact top-k search by inner product.

Common terms have long postings and small weights. So a query adds up its rare terms first, and
bounds what the rest could add by Cauchy-Schwarz. Once few stories could still win, it scores just
those. Bounds use float32 and a margin; every returned score comes from `dot`, so the pruning can
change the time but never the result.
"""

import numpy as np

from tdt.base import batches, parallel_map, progress
from tdt.corpus import Floats, Ints
from tdt.space.index import TIERS, Segment, first_posting
from tdt.space.kernels import at, fixed, kernel, rough_kernel, scratch, signed
from tdt.space.ranking import Neighbours, offer
from tdt.space.vectors import Vectors, dot, kth_greatest, scatter

SEGMENT_STORIES = 16384  # its partial sums stay in the processor's cache
QUERIES_A_CALL = 512
LONG_LIST = 100
BLOCK = 128  # stories that share one bound
MARGIN = 1e-4  # far above float32's rounding, relative to the two norms
NEARLY = np.float32(0.99999)
SCORED = np.float32(-1e30)
POSTINGS_PER_EXACT_ENTRY = 3.0  # what scoring a story costs for each of its terms, in postings


def search(
    stories: Vectors, queries: Vectors, rows: Ints, first: Ints, end: Ints, found: Neighbours
) -> Neighbours:
    """Fills the heaps `found` for some rows of `queries`, each among stories `first` up to `end`.

    `first` and `end` must not decrease. The index holds only segments that a query still needs.
    """
    rows, first, end = (fixed(array, np.int64) for array in (rows, first, end))
    spans = batches(len(stories.starts) - 1, SEGMENT_STORIES)
    index: dict[int, Segment] = {}

    def indexed(span: slice) -> Segment:
        return index.get(span.start) or Segment.of(stories, span.start, span.stop)

    def run(calls: slice) -> None:
        limits = rows[calls], first[calls], end[calls]
        # The newest segment first: its good matches let the others be pruned sooner.
        for segment in reversed(index.values()):
            _search(segment, stories, queries, *limits, *found.rows(calls), scratch(stories.size))

    for batch in progress(batches(len(rows), 2 * SEGMENT_STORIES), "Searching"):
        needed = [s for s in spans if s.stop > first[batch.start] and s.start < end[batch.stop - 1]]
        index = {span.start: index[span.start] for span in needed if span.start in index}
        index = {segment.first: segment for segment in parallel_map(indexed, needed)}
        size = min(QUERIES_A_CALL, 1 + len(rows) // 8)
        calls = range(batch.start, batch.stop, size)
        slices = [slice(start, min(start + size, batch.stop)) for start in calls]
        parallel_map(run, slices, "Comparing")
    return found.in_order()


@kernel
def _search(
    segment: Segment,
    stories: Vectors,
    queries: Vectors,
    rows: Ints,
    first: Ints,
    end: Ints,
    best: Ints,
    scores: Floats,
    dense: Floats,
) -> None:
    count = segment.end - segment.first
    sums, ceilings = np.empty(count, np.float32), np.empty(count // BLOCK + 1, np.float32)
    work, squares = np.empty(TIERS + 1), np.empty(TIERS + 1)
    exact_cost = POSTINGS_PER_EXACT_ENTRY * len(segment.stories) / count + 50
    longest = _greatest(segment.rests[0])
    for i, row in enumerate(rows):
        low, high = max(first[i] - segment.first, 0), min(end[i] - segment.first, count)
        if low >= high:
            continue
        _plan(segment, queries, row, (high - low) / count, work, squares)
        if work[0] == 0:
            continue
        margin = MARGIN * np.sqrt(squares[0]) * longest
        scatter(queries, row, dense, 1.0)
        partial, base = sums[low:high], segment.first + low
        partial[:] = 0
        bounds = ceilings[: (high - low + BLOCK - 1) // BLOCK]
        for tier in range(1, TIERS + 1):
            _add_postings(segment, queries, row, tier - 1, low, high, sums)
            if 0 < work[tier] < (high - low) / 4 + len(best[i]) * exact_cost:
                continue  # cheaper to add the rest than to bound it
            rest, norm = segment.rests[tier, low:high], np.float32(np.sqrt(squares[tier]))
            _bound_blocks(partial, rest, norm, bounds, 0, len(bounds))
            # Raise the score to beat: by the likeliest stories, or for a long list by the sums.
            least, long_list = 0.0, len(best[i]) > LONG_LIST
            if long_list and work[tier] == 0 and len(best[i]) < high - low:
                least = kth_greatest(partial.astype(np.float64), len(best[i])) - 2 * margin
            for _ in range(0 if long_list else min(len(best[i]), len(bounds))):
                story = _take_likeliest(partial, rest, norm, bounds, _bar(scores[i], margin))
                if story < 0:
                    break
                offer(best[i], scores[i], base + story, dot(stories, base + story, dense))
            if work[tier] > 0:
                budget = (work[tier] - work[tier + 1] + (high - low) / 4) / exact_cost
                if _too_many_left(partial, rest, norm, bounds, _bar(scores[i], margin), budget):
                    continue
            bar = max(_bar(scores[i], margin), np.float32(least))
            for block, bound in enumerate(bounds):
                if bound >= bar:
                    for story in range(block * BLOCK, min(block * BLOCK + BLOCK, high - low)):
                        if partial[at(story)] + norm * rest[at(story)] >= bar:
                            score = dot(stories, base + story, dense)
                            offer(best[i], scores[i], base + story, score)
                            bar = max(bar, _bar(scores[i], margin))
            break
        scatter(queries, row, dense, 0.0)


@kernel
def _bar(scores: Floats, margin: float) -> np.float32:
    """The bound below which a story cannot enter the heap."""
    return np.float32(max(scores[0] - margin, 1e-37))


@kernel
def _plan(
    segment: Segment, queries: Vectors, row: int, share: float, work: Floats, squares: Floats
) -> None:
    """For each tier and the commoner ones: the postings to read, and the query's squared norm."""
    work[:], squares[:] = 0, 0
    for entry in range(queries.starts[row], queries.starts[row + 1]):
        term = at(queries.ids[at(entry)])
        postings = segment.offsets[term + at(1)] - segment.offsets[term]
        work[segment.tiers[term]] += postings * share
        squares[segment.tiers[term]] += queries.weights[at(entry)] ** 2 * (postings > 0)
    for tier in range(TIERS - 1, -1, -1):
        work[tier] += work[tier + 1]
        squares[tier] += squares[tier + 1]


@kernel
def _add_postings(
    segment: Segment, queries: Vectors, row: int, tier: int, low: int, high: int, sums: Floats
) -> None:
    stories, weights = segment.stories, segment.weights
    for entry in range(queries.starts[row], queries.starts[row + 1]):
        term = at(queries.ids[at(entry)])
        if segment.tiers[term] != tier:
            continue
        start, stop = signed(segment.offsets[term]), signed(segment.offsets[term + at(1)])
        if low:
            start = first_posting(stories, start, stop, low)
        if high < segment.end - segment.first:
            stop = first_posting(stories, start, stop, high)
        weight = np.float32(queries.weights[at(entry)])
        for posting in range(start, stop):
            sums[stories[at(posting)]] += weight * weights[at(posting)]


@rough_kernel
def _greatest(values: Floats) -> np.float32:
    """At least 0. Positive floats sort as their bits do, and integer maxima compile to vectors."""
    bits = np.int32(0)
    for i in range(len(values)):
        bits = max(bits, np.float32(values[i]).view(np.int32))
    return np.int32(bits).view(np.float32)


@rough_kernel
def _bound_blocks(
    partial: Floats, rest: Floats, norm: np.float32, bounds: Floats, first: int, end: int
) -> None:
    for block in range(first, end):
        start, bits = at(block * BLOCK), np.int32(0)
        for i in range(min(BLOCK, len(partial) - block * BLOCK)):
            bound = np.float32(partial[start + at(i)] + norm * rest[start + at(i)])
            bits = max(bits, bound.view(np.int32))
        bounds[at(block)] = np.int32(bits).view(np.float32)


@rough_kernel
def _take_likeliest(
    partial: Floats, rest: Floats, norm: np.float32, bounds: Floats, bar: np.float32
) -> int:
    """The story with the highest bound, now marked as scored, or -1 if none reaches the bar."""
    highest, block = _greatest(bounds), 0
    if highest < bar:
        return -1
    while bounds[at(block)] < highest:
        block += 1
    story, last = block * BLOCK, min(block * BLOCK + BLOCK, len(partial)) - 1
    while story < last and partial[at(story)] + norm * rest[at(story)] < highest * NEARLY:
        story += 1
    if partial[story] == SCORED:
        return -1
    partial[story] = SCORED
    _bound_blocks(partial, rest, norm, bounds, block, block + 1)
    return story


@rough_kernel
def _too_many_left(
    partial: Floats, rest: Floats, norm: np.float32, bounds: Floats, bar: np.float32, budget: float
) -> bool:
    left = 0
    for block, bound in enumerate(bounds):
        if bound >= bar:
            start = at(block * BLOCK)
            for i in range(min(BLOCK, len(partial) - block * BLOCK)):
                left += partial[start + at(i)] + norm * rest[start + at(i)] >= bar
            if left > budget:
                return True
    return False
