"""Stories of different kinds are less likely to be about one event."""

from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True)
class RoiPenalty(tdt.PairFactor):
    """Lowers the similarity of two stories in different classes. An unclassified one is spared.

    In tracking, a story that shares its class with m of a topic's n members gets the factor
    1/3 + (2/3) m/n.

    Attributes:
        factor: Multiplies the similarity where the classes differ.
        soft: Whether to use the probability p that the classes agree: factor + (1 - factor) p.
        column: The classifier's column, or any other column of classes.
    """

    factor: tdt.Fraction = 1 / 3
    soft: bool = False
    column: str = "roi"

    def needs(self) -> tuple[str, ...]:
        return (self.column, f"{self.column}_probabilities") if self.soft else (self.column,)

    def factors(self, earlier: tdt.Ints, later: tdt.Ints, stream: tdt.Stream) -> tdt.Floats:
        classes = stream.groups(self.column)
        a, b = classes.codes[earlier], classes.codes[later]
        unknown = classes.values.index(None) if None in classes.values else -1
        spared = (a == unknown) | (b == unknown)
        if not self.soft:
            return np.where(spared | (a == b), 1.0, self.factor)
        chances = stream.column(f"{self.column}_probabilities")
        agreement = np.minimum(sum(column[earlier] * column[later] for column in chances.T), 1)
        return np.where(spared, 1.0, self.factor + (1 - self.factor) * agreement)
