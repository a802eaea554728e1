"""The small streams that the checks run on. Nothing in them happened."""

import random
from dataclasses import replace
from functools import cache
from typing import Any

import polars as pl

from tdt.corpus import Stories, synthetic_stories
from tdt.experiments import read

VECTOR_SIZE = 8
FOREIGN_EVERY = 7
ODD_TEXTS: tuple[tuple[str | None, str | None], ...] = (
    ("", "en"),
    ("the of and", "en"),
    ("诺维克发生地震，三十人受伤。救援队已经到达。", "zh"),
    (None, None),
    ("ضرب زِلْزَال مدينة نورفيك وأصيب ثلاثون شخصا", "ar"),
    (" \n?! … 🌋", None),
    ("诺维克地震 Norvik 747", "zh"),
    ("Землетрясение в Норвике: İstanbul, ΟΔΟΣ, ¿Straße?", "ru"),
    ("x" * 500, "en"),
    ("", "zh"),
)


@cache
def stream() -> Stories:
    """Labelled stories with every standard column, a `vector`, and some in a second language."""
    return _enriched(synthetic_stories(events=10, seed=1), "test")


@cache
def training() -> Stories:
    return _enriched(synthetic_stories(events=24, seed=2), "train")


def blinded(stories: Stories) -> Stories:
    """The stories without their labels, and without the ids that give those away."""
    frame = stories.frame.with_columns(
        pl.col("topics", "brief").list.head(0),
        category=pl.lit(None, pl.String),
        id=pl.format("story-{}", pl.int_range(pl.len())),
    )
    return replace(stories, frame=frame)


def odd(stories: Stories) -> dict[str, Stories]:
    """Streams that a component must cope with, by what is odd about them."""
    rows = stories.frame.head(2 * len(ODD_TEXTS)).to_dicts()
    mixed: list[dict[str, Any]] = [dict(row) for row in rows]
    for row, (text, language) in zip(mixed[::2], ODD_TEXTS, strict=False):
        english = None if language in (None, "en") else row["text"] if text else ""
        row |= {"title": None, "text": text, "language": language, "translation": english}
    nothing = {"title": "", "text": "", "language": "en", "translation": None}
    return {
        "empty and non-Latin stories": read(mixed),
        "a stream of empty stories": read([row | nothing for row in rows[:3]]),
        "a stream of one story": stories.select(slice(1)),
    }


def _enriched(stories: Stories, name: str) -> Stories:
    draw, rows = random.Random(name), stories.frame.to_dicts()
    centres: dict[str, list[float]] = {}
    for number, row in enumerate(rows):
        topic = row["topics"][0]
        centre = centres.setdefault(topic, [draw.gauss(0, 1) for _ in range(VECTOR_SIZE)])
        row["vector"] = [value + draw.gauss(0, 0.5) for value in centre]
        row["id"] = f"{topic}-{name}-{number}"  # as in corpora that have a folder for each event
        if number % FOREIGN_EVERY == FOREIGN_EVERY - 1:
            row["language"], row["translation"] = "fr", f"{row['title']}\n\n{row['text']}"
            row["title"], row["text"] = _foreign(row["title"]), _foreign(row["text"])
    return read(rows)


def _foreign(text: str) -> str:
    """Keeps the names, and makes up the other words."""
    return " ".join(word if word.istitle() else f"é{word}" for word in text.split())
