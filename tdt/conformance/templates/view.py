"""A view is one representation of the stories."""

from dataclasses import dataclass

import numpy as np

import tdt


@dataclass(frozen=True)
class Template(tdt.ViewMaker):
    """A dense vector of the first letters of a story's words.

    Attributes:
        size: The length of a vector.
    """

    size: tdt.Count = 64

    def make(self, stream: tdt.Stream) -> tdt.View:
        tokens = stream.tokens()
        letters = np.array([ord(word[0]) % self.size for word in tokens.words], np.int64)
        vectors = np.zeros((len(stream), self.size))
        np.add.at(vectors, (tokens.story, letters[tokens.ids]), 1)
        return tdt.DenseView.of(vectors, stream.earliest, None)
