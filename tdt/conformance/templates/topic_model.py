"""A topic model turns a topic's members into one similarity for each story."""

from dataclasses import dataclass

import tdt


@dataclass(frozen=True)
class Template(tdt.TopicModel):
    """The cosine with the centroid of the topic's latest members.

    Attributes:
        members: How many members count.
    """

    members: tdt.Count = 3

    def similarity(self, view: tdt.View, topic: tdt.Topic, stories: tdt.Ints) -> tdt.Floats:
        return view.profile(tdt.Topic.of(topic.members[-self.members :]))(stories)
