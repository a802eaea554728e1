"""What recognisers share, and how other components read their marks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True, kw_only=True)
class Recogniser(tdt.Annotator, ABC):
    """Marks the tokens that are part of a name.

    Attributes:
        field: The text to mark. A view that uses the marks must read the same field.
        column: The name of the mask that it provides.
    """

    field: str = "text"
    column: str = "entities"

    def needs(self) -> tuple[str, ...]:
        return tdt.columns_of(self.field)

    def provides(self) -> tuple[str, ...]:
        return (self.column,)

    def annotate(self, stream: tdt.Stream) -> Mapping[str, tdt.Bools]:
        return {self.column: self.mark(stream, stream.tokens(self.field))}

    @abstractmethod
    def mark(self, stream: tdt.Stream, tokens: tdt.Tokens) -> tdt.Bools: ...


def entity_mask(stream: tdt.Stream, field: str = "text", column: str = "entities") -> tdt.Bools:
    """A recogniser's marks, checked against the tokens that they will be applied to."""
    if column not in stream.annotations:
        raise tdt.InputError(
            f"no annotator marks {column!r}. To use the names that the stories list, "
            "set annotators.entities=given-entities"
        )
    mask = stream.column(column)
    if mask.dtype != np.bool_ or len(mask) != len(stream.tokens(field).ids):
        raise tdt.InputError(
            f"{column!r} does not mark the words of the field {field!r}. "
            "Give the entity annotator and the view the same 'field'."
        )
    return mask


def in_spans(
    stream: tdt.Stream, field: str, stories: tdt.Ints, begins: tdt.Ints, ends: tdt.Ints
) -> tdt.Bools:
    """Marks the tokens that overlap some spans of characters in `stream.texts(field)`."""
    token_rows = stream.tokens(field).story.astype(np.int64) << 32
    token_begins, token_ends = stream.offsets(field)
    filled = begins < ends
    rows = stories[filled].astype(np.int64) << 32
    first = np.searchsorted(token_rows + token_ends, rows + begins[filled], "right")
    after = np.searchsorted(token_rows + token_begins, rows + ends[filled])
    size = len(token_rows) + 1
    depth = np.cumsum(np.bincount(first, minlength=size) - np.bincount(after, minlength=size))
    return depth[:-1] > 0
