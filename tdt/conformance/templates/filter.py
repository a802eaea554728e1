"""A filter changes or drops a view's terms."""

from dataclasses import dataclass

import tdt


@dataclass(frozen=True)
class Template(tdt.Filter):
    """Keeps only the start of each story.

    Attributes:
        words: How many of a story's words count.
    """

    words: tdt.Count = 40

    def terms(self, terms: tdt.Terms, stream: tdt.ViewStream) -> tdt.Terms:
        # The arrays of `terms` have a row for each occurrence of a term.
        positions = terms.tokens - stream.tokens(stream.field).starts[terms.story]
        return terms.keep(positions < self.words)
