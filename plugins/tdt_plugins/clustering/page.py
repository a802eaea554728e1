"""The events as one HTML file that needs no network."""

import os
from importlib.resources import files

import polars as pl

import tdt
from tdt_plugins.clustering.listing import Listing

MOST_EVENTS = 500
MOST_STORIES = 30
SLOTS = 60  # the bars of a timeline


def page(listing: Listing) -> str:
    import jinja2

    events, times = listing.events.head(MOST_EVENTS), listing.members["time"]
    elapsed = (pl.col("time") - pl.col("time").min()).dt.total_seconds()
    slot = (elapsed * SLOTS // (elapsed.max() + 1)).alias("slot")
    if not listing.stories.dated:
        slot = (pl.col("position") * SLOTS // pl.len()).alias("slot")
    members = listing.members.with_columns(slot).join(
        events, "event", "semi", maintain_order="left"
    )
    bars = members.group_by("event", "slot", maintain_order=True).len()
    bars = bars.group_by("event").agg(bars=pl.struct("slot", height=pl.col("len") / pl.max("len")))
    # Of a long event that has grown, the latest stories are the news.
    place = pl.int_range(pl.len()) if listing.since is None else pl.int_range(pl.len()).reverse()
    shown = members.filter(~pl.col("copy")).filter(place.over("event") < MOST_STORIES)
    shown = shown.with_columns(headline=tdt.Task.headlines(shown["story"], listing.stories))
    reports = shown.group_by("event").agg(reports=pl.struct("time", "source", "headline"))
    for part in (bars, reports):
        events = events.join(part, "event", "left", maintain_order="left")
    source = (files(__package__) / "events.html.jinja").read_text("utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return template.render(
        name=os.path.basename(listing.stories.name or ""),
        summary=listing.summary,
        events=events.to_dicts(),
        more=len(listing.events) - len(events),
        start=times[0],
        end=times[-1],
        slots=SLOTS,
    )
