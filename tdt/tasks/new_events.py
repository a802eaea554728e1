"""New event detection, which NIST calls first story detection."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from tdt.components import Scorer, System
from tdt.corpus import Stories, first_story_trials
from tdt.tasks.base import Highlights
from tdt.tasks.detection import DetectionTask, Key, top_rows

WARM_UP_SHARE = 0.1


@dataclass(frozen=True, kw_only=True)
class NewEvents(DetectionTask):
    """Decides for each story whether it is the first on its topic.

    Its novelty is 1 minus its best similarity to an earlier story. A story without terms has a
    novelty of 0, and is never new.

    Attributes:
        index: NIST's first story index, which lists the source files. NIST's output is written too.
    """

    name = "new-events"
    key_columns = ("story",)

    index: Path | None = None

    def prepare(self, stories: Stories) -> Self:
        if self.index is not None:
            from tdt.tasks.nist.trials import checked_index

            checked_index(self.index, self.name, stories)
        return self

    def for_training(self, stories: Stories) -> Self:
        return replace(self, index=None)

    def scores(self, scorer: Scorer) -> pl.DataFrame:
        nearest, similarity = scorer.best_earlier()
        ids = scorer.stories.ids
        return pl.DataFrame(
            {
                "story": ids,
                "score": np.where(scorer.has_terms, 1 - similarity, 0.0),
                "nearest": ids.gather(pl.Series(nearest).replace(-1, None).cast(pl.UInt32)),
                "rejected": ~scorer.has_terms,
            }
        )

    def key(self, stories: Stories) -> Key | None:
        if not stories.labelled.any():
            return None
        trials, ambiguous = first_story_trials(stories)
        left_out = {
            "stories without labels": int((~stories.labelled).sum()),
            "stories that open one topic but follow in another": ambiguous,
        }
        rule = "A topic's first story is its target, and its later stories are its non-targets."
        return Key(trials.with_columns(story=stories.ids[trials["story"]]), rule, left_out)

    def export(self, scores: pl.DataFrame, stories: Stories, system: System, folder: Path) -> None:
        if self.index is not None:
            from tdt.tasks.nist.output import write_new_events

            write_new_events(self.index, scores, stories, system, folder)

    def highlights(self, scores: pl.DataFrame, stories: Stories, count: int) -> Highlights:
        # At the start everything looks new, for want of anything to compare it with.
        skipped = int(scores.height * WARM_UP_SHARE) if scores.height > 10 * count else 0
        top = top_rows(scores[skipped:], count)
        rows = top.select("score", "story", title=self.headlines(top["story"], stories))
        after = f", after the first {skipped:,}" if skipped else ""
        return Highlights(f"Most novel stories{after}", rows)
