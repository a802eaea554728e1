"""Passages: windows of sentences are retrieved, and those that overlap are merged."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl
from msgspec import Meta

import tdt

# A full stop after one of these, or after an initial, rarely ends a sentence.
ABBREVIATIONS = frozenset(
    "Mr Mrs Ms Dr Prof St Mt Ft Sen Rep Gov Gen Col Lt Sgt Capt Rev Jr Sr vs "
    "Jan Feb Aug Sept Oct Nov Dec".split()
)


def bodies(stories: tdt.Stories) -> pl.Series:
    """The text that offsets count in: a story's `text`, or its title if that is all it has."""
    body = pl.coalesce(pl.col("text").replace("", None), "title", pl.lit(""))
    return stories.frame.select(body).to_series()


def sentences(texts: pl.Series) -> pl.DataFrame:
    """A row of `story`, `offset` and `end` for each sentence, without the white space around it."""
    tokens, (begins, ends) = tdt.Tokens.of(texts), tdt.Tokens.offsets(texts)
    width = begins - np.roll(ends, 1)
    shortened = tokens.where(lambda w: w in ABBREVIATIONS or (len(w) == 1 and w.isupper()))
    unspaced = tokens.unspaced[tokens.ids]
    inside_a_word = (width == 1) & ~unspaced & ~np.roll(unspaced, 1)  # 3.5 and example.org
    after_abbreviation = np.roll(shortened, 1) & (width <= 2)
    stops = (tokens.gaps == tdt.Gap.STOP) & ~inside_a_word & ~after_abbreviation
    first = np.flatnonzero(stops | (tokens.gaps == tdt.Gap.START))
    story, opens = tokens.story[first], tokens.gaps[first] == tdt.Gap.START
    last = np.append(first[1:], len(begins))[: len(first)] - 1

    # Marks that touch a sentence's first word, such as quotes, are its own. The others close the
    # sentence before.
    strings = texts.to_list()
    word, previous = begins[first], np.where(opens, 0, np.roll(ends[last], 1))
    gaps = pl.Series(sliced(strings, story, previous, word), dtype=pl.String)
    opening = gaps.str.extract(r"\s(\S*)$").str.len_chars().fill_null(0).cast(pl.Int64).to_numpy()
    offset = np.where(opens & (opening == 0) & ~_has_space(gaps), 0, word - opening)
    limit = np.where(
        np.roll(opens, -1), texts.str.len_chars().to_numpy()[story], np.roll(offset, -1)
    )
    closing = pl.Series(sliced(strings, story, ends[last], limit), dtype=pl.String)
    end = ends[last] + closing.str.strip_chars_end().str.len_chars().to_numpy()
    return pl.DataFrame({"story": story, "offset": offset, "end": end}).cast(pl.Int64)


def _has_space(texts: pl.Series) -> tdt.Bools:
    return texts.str.contains(r"\s").to_numpy()


def sliced(texts: list[str], story: tdt.Ints, begins: tdt.Ints, ends: tdt.Ints) -> list[str]:
    """Python cuts by character in constant time. Polars would walk each text from its start."""
    spans = zip(story.tolist(), begins.tolist(), ends.tolist(), strict=True)
    return [texts[row][begin:end] for row, begin, end in spans]


@dataclass(frozen=True)
class Passages(tdt.Component):
    """Retrieves windows of sentences, and merges them until none overlap.

    Attributes:
        sentences: The sentences in a window.
        overlap: The sentences that a window shares with the next.
        windows: How many windows a query retrieves before they are merged.
    """

    sentences: tdt.Count = 2
    overlap: Annotated[int, Meta(ge=0)] = 1
    windows: tdt.Count = 5000

    def __post_init__(self) -> None:
        if self.overlap >= self.sentences:
            raise tdt.InputError("the overlap must be less than the sentences in a window")

    def cut(self, stories: tdt.Stories) -> tuple[tdt.Stories, pl.DataFrame]:
        """The windows as stories of their own, and the `story`, `offset` and `end` of each."""
        texts = bodies(stories)
        place, count = pl.int_range(pl.len()).over("story"), pl.len().over("story")
        begins_one = (place % (self.sentences - self.overlap) == 0) & (
            (place == 0) | (place + self.overlap < count)
        )
        end = pl.col("end").shift(1 - self.sentences).fill_null(pl.col("end").last()).over("story")
        spans = sentences(texts).with_columns(end).filter(begins_one)
        if spans.is_empty():
            raise tdt.InputError("no story has a word to make a passage of", stories.name)
        # Gathering many rows from a frame in chunks takes polars a thousand times as long.
        windows = stories.frame.rechunk()[spans["story"]].with_columns(
            id=pl.int_range(pl.len()).cast(pl.String),
            title=pl.lit(None, pl.String),
            text=pl.Series(sliced(texts.to_list(), *(column.to_numpy() for column in spans))),
        )
        if "translation" in windows:  # it is the whole story's, and no window's
            windows = windows.with_columns(translation=pl.lit(None, pl.String))
        return tdt.Stories(windows, stories.name), spans


def merged(ranking: pl.DataFrame, spans: pl.DataFrame) -> pl.DataFrame:
    """Joins each query's overlapping windows. A passage takes its best window's place and score.

    Merging pairs until none overlap ends with the runs of windows that each overlap the one before,
    so one pass in text order finds them.
    """
    hits = ranking.with_row_index("place").sort("query", "story")
    hits = hits.with_columns(spans[hits["story"]])
    continues = (
        (pl.col("query") == pl.col("query").shift())
        & (pl.col("story") == pl.col("story").shift())
        & (pl.col("offset") < pl.col("end").shift())
    )
    passage = (~continues).fill_null(True).cum_sum().alias("passage")
    passages = hits.group_by(passage).agg(
        pl.col("query", "story", "offset").first(), pl.max("score", "end"), pl.min("place")
    )
    length = pl.col("end") - pl.col("offset")
    return passages.sort("place").select("query", "story", "score", "offset", length=length)
