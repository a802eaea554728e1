"""A view cut down to each story's weightiest terms, which makes search fast."""

from dataclasses import dataclass, replace

import numpy as np

import tdt

TOP = 64


@dataclass(frozen=True)
class Sketch(tdt.ViewMaker):
    """Another sparse view, with only each story's greatest weights. It proposes neighbours.

    Attributes:
        view: The view to cut down.
        top: How many terms a story keeps.
    """

    view: str = "words"
    top: tdt.Count = TOP

    def reads(self) -> tuple[str, ...]:
        return (self.view,)

    def make(self, stream: tdt.Stream) -> tdt.View:
        return sketch_of(settled(stream, self.view), self.top)


def settled(stream: tdt.Stream, name: str) -> tdt.SparseView:
    view = stream.view(name)
    if not isinstance(view, tdt.SparseView):
        raise tdt.InputError(f"the view {name!r} must be sparse, with arrival or fixed statistics")
    return view


def sketch_of(view: tdt.SparseView, top: int = TOP) -> tdt.SparseView:
    kept = view.vectors.top(top)
    ids, used = tdt.factorise(kept.ids)  # fewer terms make a smaller index
    vectors = tdt.Vectors.of(kept.starts, ids, kept.weights, len(used))
    return replace(view, vectors=vectors, vocabulary=view.vocabulary[np.asarray(used)])
