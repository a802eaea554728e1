"""The UMass comparator for normalised names."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True)
class PlainAndCoded(tdt.Comparator):
    """The mean of two cosines: of the stories as written, and with their names coded.

    Attributes:
        plain: The view of the stories as written.
        coded: The view with coded names.
        newswire_only: Use the plain cosine alone unless both stories' `medium` is "newswire".
            Against a topic, the coded cosine counts by the share of members that are newswire.
        k: With `newswire_only`, search scores this many neighbours from each view. Without it,
            search is exact.
    """

    plain: str = "words"
    coded: str = "sounds"
    newswire_only: bool = False
    k: tdt.Count = 20

    def __post_init__(self) -> None:
        if self.plain == self.coded:
            raise ValueError("'plain' and 'coded' must be different views")

    def needs(self) -> tuple[str, ...]:
        return ("medium",) if self.newswire_only else ()

    def reads(self) -> tuple[str, ...]:
        return self.plain, self.coded

    def compare(self, trials: tdt.Trials) -> tdt.Floats:
        share = 0.5 * _both_newswire(trials) if self.newswire_only else 0.5
        return (1 - share) * trials.similarity(self.plain) + share * trials.similarity(self.coded)

    def linear_weights(self, stream: tdt.Stream) -> Mapping[str, float] | None:
        return None if self.newswire_only else {self.plain: 0.5, self.coded: 0.5}

    def shortlist(self) -> int:
        return self.k


def _both_newswire(trials: tdt.Trials) -> tdt.Floats:
    media = trials.stream.groups("medium")
    if all(medium is None for medium in media.values):
        cause = "newswire_only needs the stories' 'medium', and no story has one"
        raise tdt.InputError(cause, trials.stream.stories.name)
    newswire = np.array(
        [str(medium).strip().lower() == "newswire" for medium in media.values], float
    )
    if trials.topic is None:
        partners = newswire[media.codes[trials.partners]]
    else:
        partners = newswire[media.codes[trials.topic.members]] @ trials.topic.shares
    return newswire[media.codes[trials.stories]] * partners
