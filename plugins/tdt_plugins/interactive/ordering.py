"""The order in which a visit lists its stories."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

import tdt
from tdt_plugins.interactive.policy import ACTIONS, Policy

KEYS = ("time", "score", "uncertainty")


@dataclass(frozen=True)
class Order:
    """By action, if `actions` lists them, and then by `key`. Ties keep the stream's order."""

    key: str = "time"
    actions: tuple[int, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        *actions, key = re.split(r"[\s,;]+", text.strip())
        if key not in KEYS or (actions and sorted(actions) != sorted(ACTIONS[1:])):
            raise tdt.InputError(
                f"the order {text!r} must be one of {', '.join(KEYS)}, "
                "alone or after all three actions, as in 'q,y+,y,score'"
            )
        return cls(key, tuple(map(ACTIONS.index, actions)))

    @property
    def looks_back(self) -> bool:
        """Whether a story that was passed over may still be listed. In time order it may not."""
        return self != Order("time")

    def sorted(self, stories: list[int], scores: tdt.Floats, policy: Policy) -> list[int]:
        """`stories` are places in `scores`, in stream order."""
        if len(stories) < 2:
            return stories
        if self.key != "time":
            keys = -scores[stories] if self.key == "score" else policy.certainty(scores[stories])
            stories = [stories[i] for i in np.argsort(keys, kind="stable")]
        if self.actions:
            return sorted(
                stories, key=lambda s: self.actions.index(policy.bands.at(scores.item(s)))
            )
        return stories
