"""The rescorer kinds. They act on similarity; new event detection takes novelty last."""

from abc import ABC, abstractmethod

from tdt.components.base import Component
from tdt.components.comparison import Trials
from tdt.corpus import Floats, Ints
from tdt.space import Stream


class Rescorer(Component):
    """Adjusts scores. Subclass one or more of the sorts below; pair factors run first."""

    kind = "rescorer"


class PairFactor(Rescorer, ABC):
    """Multiplies a similarity. Tracking takes the mean factor over the topic's members."""

    @abstractmethod
    def factors(self, earlier: Ints, later: Ints, stream: Stream) -> Floats:
        """A number from 0 to 1 for each pair of stream positions."""


class Normaliser(Rescorer, ABC):
    """Changes a score once the best match or the topic's score is known."""

    @abstractmethod
    def normalise(self, scores: Floats, trials: Trials) -> Floats:
        """The new scores. One trial's must not depend on which other trials are in the batch."""
