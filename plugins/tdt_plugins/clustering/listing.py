"""Events for people: what each is about, how widely it was reported, and when."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

import polars as pl

import tdt
from tdt_plugins.clustering.copies import copies
from tdt_plugins.clustering.subjects import subjects

SOURCES_NAMED = 5
LEAST_FOCUS = 0.5


@dataclass(frozen=True, eq=False)
class Listing:
    """`assignments` has a row for each story, in stream order, as `Clustering.run` gives it."""

    assignments: pl.DataFrame
    stories: tdt.Stories
    min_size: int
    since: datetime | None

    @cached_property
    def members(self) -> pl.DataFrame:
        """Each story's `position`, `story`, `event`, `time`, `source`, and if it is a `copy`."""
        return self.stories.frame.select(
            position=pl.int_range(pl.len()),
            story="id",
            event=self.assignments["event"],
            time=pl.col("time").forward_fill().backward_fill(),
            source="source",
            copy=copies(tdt.Stream(self.stories)),
        )

    @cached_property
    def events(self) -> pl.DataFrame:
        """The listed events, those with the most independent sources first.

        Among equals, those with a subject of their own come before runs of routine reports.
        """
        listed = self._changed.filter(pl.col("distinct").clip(1) >= self.min_size)
        places = tdt.places_in(listed["event"], self.members["event"])
        about = subjects(self.stories, places, self.members["copy"].to_numpy())
        about = about.with_columns(event=listed["event"].gather(about["event"]))
        listed = listed.with_columns(headline=tdt.Task.headlines(listed["headline"], self.stories))
        listed = listed.join(about, "event", "left", maintain_order="left")
        order = "sources", pl.col("focus").fill_null(0) >= LEAST_FOCUS, "distinct"
        listed = listed.sort(order, descending=True, maintain_order=True)
        return listed.select(pl.exclude("top_sources"), "top_sources")

    @property
    def summary(self) -> str:
        count = self.assignments["event"].n_unique()
        text = f"{len(self.stories):,} stories form {count:,} events. Listed: {len(self.events):,}"
        if self.since is not None:
            new = int((self.events["status"] == "new").sum())
            since = f"{self.since:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
            text += f", of which {new:,} are new since {since} and the rest have grown"
        if hidden := len(self._changed) - len(self.events):
            text += f". Hidden: {hidden:,} with fewer than {self.min_size} distinct stories"
        return f"{text}."

    def write(self, path: Path) -> None:
        table = tdt.for_spreadsheets(self.events)
        table.write_csv(path, separator="\t", datetime_format="%Y-%m-%dT%H:%M:%SZ")

    @cached_property
    def _changed(self) -> pl.DataFrame:
        """Every event, or with `since`, each that has a story from then on."""
        original, time = ~pl.col("copy"), pl.col("time")
        table = self.members.group_by("event", maintain_order=True).agg(
            stories=pl.len(),
            distinct=original.sum(),
            sources=pl.col("source").filter(original).drop_nulls().n_unique(),
            first=time.min(),
            last=time.max(),
            headline=pl.coalesce(pl.col("story").filter(original).first(), pl.first("story")),
            top_sources=pl.col("source").filter(original).drop_nulls().unique(maintain_order=True),
            **({} if self.since is None else {"added": (time >= self.since).sum()}),
        )
        table = table.with_columns(pl.col("top_sources").list.head(SOURCES_NAMED).list.join(", "))
        if self.since is None:
            return table
        new = pl.col("first") >= self.since
        status = pl.when(new).then(pl.lit("new")).otherwise(pl.lit("grown")).alias("status")
        changed = table.filter(pl.col("added") > 0)
        return changed.select("event", status, "added", pl.exclude("event", "added"))
