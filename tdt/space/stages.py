"""Names for the steps of a run, so that a store can do each distinct one once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Stage:
    """A pure step. Its result depends on nothing but its settings and the stages before it.

    Attributes:
        name: What the step does, such as "tokens" or "search".
        settings: Components, stories, arrays and plain values.
        inputs: The stages whose results it reads.
        work: The function that does it, if no component among the settings stands for that code.
    """

    name: str
    settings: tuple[Any, ...] = ()
    inputs: tuple["Stage", ...] = ()
    work: Callable[[], Any] | None = None


class Store:
    """Keeps nothing. A cache overrides `fetch`."""

    def fetch(self, stage: Stage, compute: Callable[[], Value]) -> Value:
        return compute()
