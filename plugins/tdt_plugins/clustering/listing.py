"""Events for people: what each is about, how widely it was reported, and when."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

import tdt
from tdt_plugins.clustering.copies import copies

TERMS = 6
SOURCES_NAMED = 5
LEAD_CHARACTERS = 2000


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
        events = tdt.Groups.of(self.assignments["event"]).codes
        return self.stories.frame.select(
            position=pl.int_range(pl.len()),
            story="id",
            event=self.assignments["event"],
            time=pl.col("time").forward_fill().backward_fill(),
            source="source",
            copy=copies(tdt.Stream(self.stories).tokens(), events),
        )

    @cached_property
    def events(self) -> pl.DataFrame:
        """The listed events, those with the most independent sources first."""
        listed = self._changed.filter(pl.col("distinct") >= self.min_size)
        listed = listed.sort("sources", "distinct", descending=True, maintain_order=True)
        listed = listed.with_columns(headline=tdt.Task.headlines(listed["event"], self.stories))
        listed = listed.join(self._terms(listed["event"]), "event", "left", maintain_order="left")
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
        # A spreadsheet would run a headline that begins like a formula.
        texts = pl.col(pl.String).str.replace(r"^(\s*[=+\-@])", "'${1}")
        table = self.events.with_columns(texts)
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

    def _terms(self, events: pl.Series) -> pl.DataFrame:
        """The terms that most of an event's stories lead with, and few others do."""
        leads = self.stories.frame.with_columns(pl.col("text").str.head(LEAD_CHARACTERS))
        stream = tdt.Stream(tdt.Stories(leads))
        view = tdt.build(
            tdt.Sparse, {"use": "sparse", "analyzer": "by-language", "weighting": "tf-idf"}
        )
        counts, tokens = view.inside(stream).counts(), stream.tokens()
        idf = np.log((len(stream) + 1) / np.maximum(np.bincount(counts.ids), 1))
        codes = np.where(self.members["copy"], -1, tdt.places_in(events, self.members["event"]))
        counts = counts.keep(codes[counts.story] >= 0)
        entries = pl.DataFrame(
            {
                "code": codes[counts.story],
                "term": counts.ids,
                "weight": (1 + np.log(counts.tf)) * idf[counts.ids],
                "word": tokens.ids[counts.first_token],
            }
        )
        totals = entries.group_by("code", "term", maintain_order=True).agg(
            pl.col("weight").sum() * pl.len(), pl.col("word").last()
        )
        best = totals.sort("weight", descending=True, maintain_order=True)
        best = best.group_by("code", maintain_order=True).head(TERMS)
        # A stem is shown as a word that gave it. A term that spans tokens is shown as it is.
        shown = pl.DataFrame(
            {
                "event": events.gather(best["code"]),
                "term": counts.vocabulary.gather(best["term"]),
                "word": pl.Series(tokens.words, dtype=pl.String).gather(best["word"]),
            }
        )
        spans = pl.col("term").str.len_chars() > pl.col("word").str.len_chars()
        word = pl.when(spans).then("term").otherwise(pl.col("word").str.to_lowercase())
        return shown.group_by("event").agg(terms=word.str.join(", "))
