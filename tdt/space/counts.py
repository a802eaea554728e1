"""How often each story holds each of its terms."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tdt.base import PluginError, batches, parallel_map
from tdt.corpus import Bools, Floats, Ints, read_only
from tdt.space.kernels import at, fixed, kernel, scratch, starts_of, stitched
from tdt.space.terms import Terms, places_in

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BATCH_STORIES = 2048


@dataclass(frozen=True, eq=False)
class Counts:
    """An *entry* is one distinct term of one story. Entries follow the terms' first occurrences.

    Attributes:
        vocabulary: The distinct terms.
        ids: For each entry, its term's place in `vocabulary`.
        tf: For each entry, the term's frequency in the story.
        starts: The i-th story has the entries from `starts[i]` up to `starts[i + 1]`.
        terms: The occurrences that were counted, if there were any.
        first_story: The stream position of the first story here; above 0 in a batch.
    """

    vocabulary: pl.Series
    ids: Ints
    tf: Floats
    starts: Ints
    terms: Terms | None = None
    first_story: int = 0

    def __post_init__(self) -> None:
        for name, dtype in (("ids", np.int32), ("tf", np.float32), ("starts", np.int64)):
            object.__setattr__(self, name, fixed(getattr(self, name), dtype))

    @classmethod
    def of(cls, terms: Terms) -> "Counts":
        def count(batch: slice) -> tuple[Ints, Floats, Ints]:
            starts = terms.starts[batch.start : batch.stop + 1]
            return _count(terms.ids, starts, scratch(len(terms.vocabulary)))

        parts = parallel_map(count, batches(len(terms.starts) - 1, BATCH_STORIES))
        ids, tf, lengths = stitched(parts)
        return cls(terms.vocabulary, ids, tf, starts_of(lengths), terms)

    def __len__(self) -> int:
        """The number of stories."""
        return len(self.starts) - 1

    @cached_property
    def story(self) -> Ints:
        """For each entry, its story's position in the stream."""
        return read_only(self.spread(np.arange(len(self), dtype=np.int32) + self.first_story))

    @cached_property
    def lengths(self) -> Floats:
        """For each story, its number of term occurrences."""
        return read_only(_row_sums(self.tf, self.starts))

    def spread(self, per_story: NDArray[Any]) -> NDArray[Any]:
        """Repeats each story's value for each of its entries."""
        return np.repeat(per_story, np.diff(self.starts))

    def keep(self, mask: Bools) -> "Counts":
        """Only the entries where the mask is true."""
        kept = np.flatnonzero(mask)
        starts = np.searchsorted(kept, self.starts)
        return replace(self, ids=self.ids[kept], tf=self.tf[kept], starts=starts)

    def batch(self, stories: slice) -> "Counts":
        starts = self.starts[stories.start : stories.stop + 1]
        entries, first = slice(starts[0], starts[-1]), self.first_story + stories.start
        ids, tf = self.ids[entries], self.tf[entries]
        return Counts(self.vocabulary, ids, tf, starts - starts[0], self.terms, first)

    def occurrences(self, token_mask: Bools) -> Floats:
        """For each entry, how many of its occurrences are at tokens where the mask is true."""
        return self._over_occurrences(fixed(token_mask, np.bool_))[0]

    @cached_property
    def first_token(self) -> Ints:
        """For each entry, the token of its first occurrence."""
        return read_only(self._over_occurrences(fixed((), np.bool_))[1])

    def matrix(self, vocabulary: pl.Series | None = None) -> "csr_array":
        """Stories by terms. Another vocabulary, such as a model's, may give the columns."""
        from scipy.sparse import csr_array

        counts = self
        if vocabulary is not None:
            ids = places_in(vocabulary, self.vocabulary)[self.ids]
            counts = Counts(vocabulary, ids, self.tf, self.starts).keep(ids >= 0)
        arrays = counts.tf.copy(), counts.ids.copy(), counts.starts.copy()  # scipy sorts in place
        return csr_array(arrays, shape=(len(self), len(counts.vocabulary)))

    def _over_occurrences(self, token_mask: Bools) -> tuple[Floats, Ints]:
        if self.terms is None:
            raise PluginError("a filter replaced the counts, so they no longer know their tokens")
        terms, slots = self.terms, scratch(len(self.vocabulary))
        if 0 < len(token_mask) <= (terms.tokens[-1] if len(terms.tokens) else 0):
            raise PluginError("the mask must have one value for each token of the view's field")
        starts = terms.starts[self.first_story :]
        return _attributes(
            self.ids, self.starts, terms.ids, terms.tokens, starts, token_mask, slots
        )


@kernel
def _count(occurrences: Ints, starts: Ints, seen: Floats) -> tuple[Ints, Floats, Ints]:
    room = starts[-1] - starts[0] + 1
    ids, tf = np.empty(room, np.int32), np.empty(room, np.float32)
    lengths, count = np.empty(len(starts) - 1, np.int64), 0
    for story in range(len(lengths)):
        before = count
        for term in occurrences[starts[story] : starts[story + 1]]:
            ids[at(count)] = term
            count += seen[at(term)] == 0
            seen[at(term)] += 1
        for entry in range(before, count):
            tf[at(entry)] = seen[at(ids[at(entry)])]
            seen[at(ids[at(entry)])] = 0
        lengths[story] = count - before
    return ids[:count], tf[:count], lengths


@kernel
def _row_sums(values: Floats, starts: Ints) -> Floats:
    sums = np.zeros(len(starts) - 1)
    for row in range(len(sums)):
        for value in values[starts[row] : starts[row + 1]]:
            sums[row] += value
    return sums


@kernel
def _attributes(
    ids: Ints,
    starts: Ints,
    terms: Ints,
    tokens: Ints,
    term_starts: Ints,
    token_mask: Bools,
    slots: Floats,
) -> tuple[Floats, Ints]:
    # Slot 0 takes the occurrences of terms that have no entry any more.
    hits, first = np.zeros(len(ids) + 1, np.float32), np.zeros(len(ids) + 1, np.int32)
    for story in range(len(starts) - 1):
        for entry in range(starts[story], starts[story + 1]):
            slots[at(ids[at(entry)])] = entry + 1
        for i in range(term_starts[story + 1] - 1, term_starts[story] - 1, -1):
            slot, token = at(slots[at(terms[at(i)])]), tokens[at(i)]
            first[slot] = token
            if token < len(token_mask):
                hits[slot] += token_mask[at(token)]
        for term in ids[starts[story] : starts[story + 1]]:
            slots[at(term)] = 0
    return hits[1:], first[1:]
