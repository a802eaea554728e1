"""Views of the names alone, and of everything but the names."""

from dataclasses import dataclass

import tdt
from tdt_plugins.entities.base import entity_mask


@dataclass(frozen=True, kw_only=True)
class EntityFilter(tdt.Filter):
    """A filter that treats names differently from other words.

    Attributes:
        column: The mask that an entity annotator provides.
    """

    column: str = "entities"

    def needs(self) -> tuple[str, ...]:
        return (self.column,)

    def in_names(self, terms: tdt.Terms, stream: tdt.ViewStream) -> tdt.Bools:
        """For each occurrence, whether it is part of a name."""
        return entity_mask(stream, stream.field, self.column)[terms.tokens]


@dataclass(frozen=True, kw_only=True)
class EntitiesOnly(EntityFilter):
    """Keeps only the terms that are part of a name."""

    def terms(self, terms: tdt.Terms, stream: tdt.ViewStream) -> tdt.Terms:
        return terms.keep(self.in_names(terms, stream))


@dataclass(frozen=True, kw_only=True)
class NoEntities(EntityFilter):
    """Drops the terms that are part of a name."""

    def terms(self, terms: tdt.Terms, stream: tdt.ViewStream) -> tdt.Terms:
        return terms.keep(~self.in_names(terms, stream))
