"""A story of a few words matches little, and so would look like a new event."""

from dataclasses import dataclass

import tdt


@dataclass(frozen=True)
class ShortStories(tdt.Filter):
    """Sets short stories aside: they lose all their terms, so they match nothing and are never new.

    Attributes:
        min_words: The fewest words that a story may have. Stop words and Han characters count.
    """

    min_words: tdt.Count = 10

    def counts(self, counts: tdt.Counts, stream: tdt.ViewStream) -> tdt.Counts:
        return counts.keep(counts.spread(stream.tokens(stream.field).lengths >= self.min_words))
