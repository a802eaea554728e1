"""The two topic models that average their members."""

from dataclasses import dataclass

import tdt


@dataclass(frozen=True)
class Centroid(tdt.TopicModel):
    """The cosine with the mean of the members' vectors.

    Attributes:
        length: Keeps only this many of the centroid's terms, those of greatest weight.
    """

    length: tdt.Count | None = None

    def similarity(self, view: tdt.View, topic: tdt.Topic, stories: tdt.Ints) -> tdt.Floats:
        return view.profile(topic, self.length)(stories)


@dataclass(frozen=True)
class GroupAverage(tdt.TopicModel):
    """The mean of the cosines with each member."""

    def similarity(self, view: tdt.View, topic: tdt.Topic, stories: tdt.Ints) -> tdt.Floats:
        return view.profile(topic, unit=False)(stories)
