"""A task chooses trials, has a system score them, and measures the scores."""

from dataclasses import dataclass

import numpy as np
import polars as pl

import tdt


@dataclass(frozen=True, kw_only=True)
class Template(tdt.DetectionTask):
    """Decides for each story whether it is on the topic of the story just before it."""

    name = "template-name"
    key_columns = ("story",)

    def scores(self, scorer: tdt.Scorer) -> pl.DataFrame:
        later = np.arange(1, len(scorer.stories))
        scores = scorer.pairs(later - 1, later)
        return pl.DataFrame({"story": scorer.stories.ids[1:], "score": scores})

    def key(self, stories: tdt.Stories) -> tdt.Key | None:
        if not stories.labelled.any():
            return None
        own, before = pl.col("topics"), pl.col("topics").shift()
        same = own.list.set_intersection(before).list.len() > 0
        trials = stories.frame.select(story="id", topic=pl.lit("all"), target=same)[1:]
        judged = stories.labelled[1:] & stories.labelled[:-1]
        left_out = {"stories without labels, or after one": int((~judged).sum())}
        return tdt.Key(trials.filter(judged), "Each story meets the one before it.", left_out)
