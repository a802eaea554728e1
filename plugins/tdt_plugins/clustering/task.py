"""The task that NIST calls topic detection."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

import tdt
from tdt_plugins.clustering.linkage import Linkage, Method
from tdt_plugins.clustering.listing import Listing
from tdt_plugins.clustering.measures import Agreement, Measure
from tdt_plugins.clustering.page import page

TUNING_ROUNDS = 3
# A calibrated score of a pair or a topic assumes equal priors, and few events are a story's own.
CALIBRATED_THRESHOLD = 0.998


@dataclass(frozen=True, kw_only=True)
class Clustering(tdt.Task):
    """Puts each story, as it arrives, in an earlier event or in a new one that bears its id.

    Attributes:
        method: How a story is scored against an event: by the event's "nearest" story, by the
            "average" of its stories that are among the `k` nearest, or by the "topic" model.
        k: The last two methods look at the events of this many nearest stories in each view.
        measure: What training tunes the threshold for.
        costs: The costs of a miss and a false alarm, and the prior, for the detection cost.
        min_size: The list of events leaves out those with fewer stories, not counting copies.
        since: A date or a time. The list then has only the events with a story from then on.
    """

    name = "cluster"
    key_columns: ClassVar[tuple[str, ...]] = ("story", "event")

    method: Method = "nearest"
    k: tdt.Count = 10
    measure: Measure = "b_cubed_f1"
    costs: tdt.Costs = field(default_factory=tdt.Costs)
    min_size: tdt.Count = 2
    since: str | None = None
    trained_threshold: float | None = tdt.learned()
    listings: list[Listing] = tdt.learned()

    def prepare(self, stories: tdt.Stories) -> Self:
        if self._since() is not None and not stories.dated:
            raise tdt.InputError("--since needs times, but no story has one", stories.name)
        return replace(self, listings=[])

    def fit(self, training: tdt.Scorer) -> Self:
        """Tries thresholds across the range of the scores, and then ever closer to the best."""
        if not training.system.tune_thresholds or (key := self._key(training.stories)) is None:
            return self
        rows, truth = key
        linkage = Linkage.of(self.method, training, self.k)
        sign = -1 if truth.directions.get(self.measure) == "lower" else 1
        scores = np.unique(linkage.assign(np.inf).scores)
        choices = np.append((scores[:-1] + scores[1:]) / 2, np.nextafter(scores[-1], np.inf))
        tried: dict[int, float] = {}
        low, high, best = 0, len(choices) - 1, 0
        for _ in range(TUNING_ROUNDS):
            for place in set(np.linspace(low, high, linkage.tries).astype(int)) - set(tried):
                found = replace(truth, cluster=linkage.assign(choices[place]).events[rows])
                tried[place] = sign * found.value(self.measure)
            best = max(sorted(tried), key=tried.__getitem__)
            low = max((place for place in tried if place < best), default=best)
            high = min((place for place in tried if place > best), default=best)
        return replace(self, trained_threshold=float(choices[best]))

    def threshold(self, system: tdt.System) -> tuple[float, str]:
        """The least similarity at which a story joins an event, and where that comes from."""
        if self.trained_threshold is not None:
            return self.trained_threshold, "training"
        calibrated = system.comparator.calibrated() and not system.rescorers
        if calibrated and self.method != "nearest" and system.tune_thresholds:
            return CALIBRATED_THRESHOLD, "method"
        if self.name in system.thresholds:
            return system.thresholds[self.name], "system"
        if tdt.NewEvents.name in system.thresholds:  # a story that is not new joins an event
            return round(1 - system.thresholds[tdt.NewEvents.name], 12), "system"
        raise tdt.InputError("the system has no thresholds.cluster. Give --threshold or --train.")

    def run(self, scorer: tdt.Scorer) -> pl.DataFrame:
        threshold, ids = self.threshold(scorer.system)[0], scorer.stories.ids
        events, scores = Linkage.of(self.method, scorer, self.k).assign(threshold)
        return pl.DataFrame({"story": ids, "event": ids.gather(events), "score": scores})

    def evaluate(self, scores: pl.DataFrame, stories: tdt.Stories) -> Agreement | None:
        if (key := self._key(stories)) is None:
            return None
        rows, truth = key
        return replace(truth, cluster=_clusters(scores, stories.ids.gather(rows)))

    def settings(self, scorer: tdt.Scorer) -> dict[str, Any]:
        threshold, origin = self.threshold(scorer.system)
        chosen = {"costs": vars(self.costs), "threshold": threshold, "threshold_from": origin}
        return super().settings(scorer) | chosen

    def listing(self, scores: pl.DataFrame, stories: tdt.Stories) -> Listing:
        """The events for people. The files and the summary share one."""
        made = [] if self.listings is None else self.listings
        if not (made and made[0].assignments is scores and made[0].stories is stories):
            made[:] = [Listing(scores, stories, self.min_size, self._since())]
        return made[0]

    def highlights(self, scores: pl.DataFrame, stories: tdt.Stories, count: int) -> tdt.Highlights:
        listing = self.listing(scores, stories)
        shown = pl.col("^(status|added|stories|sources)$"), pl.col("first").dt.date(), "headline"
        return tdt.Highlights(listing.summary, listing.events.head(count).select(shown))

    def write(self, scores: pl.DataFrame, stories: tdt.Stories, folder: Path) -> None:
        listing = self.listing(scores, stories)
        scores.write_csv(folder / "clusters.tsv", separator="\t")
        listing.write(folder / "events.tsv")
        (folder / "events.html").write_text(page(listing), "utf-8")

    def _since(self) -> datetime | None:
        if self.since is None:
            return None
        try:
            time = datetime.fromisoformat(self.since)
        except ValueError:
            cause = f"--since needs a date such as 2024-05-31, or a time, not {self.since!r}"
            raise tdt.InputError(cause) from None
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)

    def _key(self, stories: tdt.Stories) -> tuple[tdt.Ints, Agreement] | None:
        """The positions of the stories that NIST's rules judge, and their true events."""
        labels, brief = (stories.frame[n].list.len().to_numpy() for n in ("topics", "brief"))
        reasons = {
            "stories on several topics": labels > 1,
            "stories with a brief mention": (labels <= 1) & (brief > 0),
            "stories without labels": (labels + brief == 0) & (not stories.complete),
        }
        rows = np.flatnonzero(~np.any(list(reasons.values()), axis=0))
        if not labels[rows].any():
            return None
        topic = stories.frame["topics"].gather(rows).list.first()
        names = topic.drop_nulls().unique(maintain_order=True)
        left_out = {what: int(mask.sum()) for what, mask in reasons.items()}
        rule = "Each story with one label is compared with the others."
        if not labels[rows].all():
            rule += " Stories on no topic count only in the detection cost."
        notes = [f"{rule} Stories: {len(rows):,}. True events: {len(names):,}."]
        if listed := "; ".join(f"{count:,} {what}" for what, count in left_out.items() if count):
            notes.append(f"Left out: {listed}.")
        extras = {"rule": rule, "left_out": left_out}
        codes = tdt.places_in(names, topic)
        return rows, Agreement(names.to_list(), codes, rows, self.costs, notes, extras)


def _clusters(assignments: pl.DataFrame, judged: pl.Series) -> tdt.Ints:
    """A number for each judged story's cluster. A story that is missing must not count as right."""
    given = assignments.select(pl.col("story", "event").cast(pl.String).replace("", None))
    given = given.drop_nulls().unique(maintain_order=True)
    for story in given["story"].filter(given["story"].is_duplicated()).head(1):
        raise tdt.InputError(f"the story {story!r} is in two events")
    places = tdt.places_in(given["story"], judged)
    if len(missing := judged.filter(places < 0)):
        examples = ", ".join(map(repr, missing.head(3)))
        raise tdt.InputError(f"{len(missing):,} stories have no event, such as {examples}")
    return tdt.Groups.of(given["event"]).codes[places]
