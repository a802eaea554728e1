"""Link trials drawn from the labels, by the rules of NIST's index builder."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from tdt.corpus.arrays import Floats, Groups, Ints
from tdt.corpus.stories import Stories

TARGETS_IN_ONE_LANGUAGE = 100
TARGETS_ACROSS_LANGUAGES = 50
NON_TARGETS_PER_TARGET = 5
ROUNDS = 40  # a small corpus may not hold as many distinct non-targets as are wanted
BAND_EDGES = np.append(2.0 ** np.arange(17) - 1, np.inf)  # days; acceptance halves in each band


def acceptance(days_apart: Floats) -> Floats:
    """Non-targets lie about as close in time as targets do, so the gap gives little away."""
    return (1 + 0.7 * days_apart) ** -0.96


def sample_pairs(stories: Stories, seed: int = 0) -> pl.DataFrame:
    """Rows of the ids `a` and `b`, the earlier first, with `same` and `topic`."""
    random = np.random.default_rng(seed)
    languages = Groups.of(stories.frame["language"]).codes
    labels = stories.memberships()
    doubtful = stories.memberships("brief")["story"].implode()
    seeds = labels.filter(pl.col("story").is_unique(), ~pl.col("story").is_in(doubtful))
    targets = pl.DataFrame(
        list(_targets(seeds, languages, random)),
        {"a": pl.Int64, "b": pl.Int64, "topic": pl.String},
        orient="row",
    )
    others = _non_targets(stories, targets, languages, random)
    pairs = pl.concat([targets.with_columns(same=True), others.with_columns(same=False)])
    pairs = pairs.sort("b", "a", "topic")
    ids = stories.ids
    return pairs.select(ids[pairs["a"]].alias("a"), ids[pairs["b"]].alias("b"), "same", "topic")


def _targets(
    seeds: pl.DataFrame, languages: Ints, random: np.random.Generator
) -> Iterator[tuple[int, int, str]]:
    topics = seeds.group_by("topic", maintain_order=True).agg("story")
    for topic, members in topics.filter(pl.col("story").list.len() > 1).iter_rows():
        spoken = languages[members]
        by_language = [np.array(members)[spoken == language] for language in np.unique(spoken)]
        for earlier in by_language:
            for later in by_language:
                # The pairs are numbered, so that a huge topic need not list them all.
                partners = np.searchsorted(earlier, later)
                ends = np.cumsum(partners)
                limit = TARGETS_IN_ONE_LANGUAGE if earlier is later else TARGETS_ACROSS_LANGUAGES
                drawn = random.choice(ends[-1], min(limit, ends[-1]), replace=False)
                b = np.searchsorted(ends, drawn, "right")
                a = drawn - (ends - partners)[b]
                yield from zip(
                    earlier[a].tolist(), later[b].tolist(), [topic] * len(b), strict=True
                )


def _non_targets(
    stories: Stories, targets: pl.DataFrame, languages: Ints, random: np.random.Generator
) -> pl.DataFrame:
    """Each target lends one of its stories, and a partner in the other one's language is drawn."""
    judged = stories.labelled | stories.complete
    related = pl.concat([stories.memberships(), stories.memberships("brief")])
    wanted = pl.concat([targets] * NON_TARGETS_PER_TARGET)
    found = targets.clear()
    for _ in range(ROUNDS):
        if wanted.is_empty():
            break
        ends = wanted.select("a", "b").to_numpy()
        anchors, replaced = random.permuted(ends, axis=1).T
        partners = np.full(len(anchors), -1)
        for language in np.unique(languages[replaced]):
            rows = languages[replaced] == language
            pool = np.flatnonzero(judged & (languages == language))
            partners[rows] = _near_in_time(stories.days, anchors[rows], pool, random)
        drawn = (
            wanted.with_row_index()
            .with_columns(
                a=np.minimum(anchors, partners), b=np.maximum(anchors, partners), story=partners
            )
            .filter(pl.col("story") >= 0)
            .join(related, ["story", "topic"], "anti", maintain_order="left")
            .join(found, ["a", "b"], "anti", maintain_order="left")
            .unique(["a", "b"], keep="first", maintain_order=True)
        )
        found = pl.concat([found, drawn.select(found.columns)])
        wanted = wanted.filter(~pl.int_range(pl.len()).is_in(drawn["index"].implode()))
    return found


def _near_in_time(days: Floats, anchors: Ints, pool: Ints, random: np.random.Generator) -> Ints:
    """For each anchor, a story of the pool drawn in proportion to `acceptance`, or -1.

    Drawing a band of distance first keeps most draws, even in a stream that spans decades.
    """
    nearest_edges = np.concatenate([BAND_EDGES[-2::-1], BAND_EDGES[:-1]])
    offsets = np.concatenate([-BAND_EDGES[:0:-1], BAND_EDGES])
    bounds = np.searchsorted(days[pool], days[anchors, None] + offsets)
    mass = np.cumsum(np.diff(bounds) * acceptance(nearest_edges), axis=1)
    band = (mass <= random.random((len(anchors), 1)) * mass[:, -1:]).sum(axis=1)
    rows = np.arange(len(anchors))
    drawn = pool[random.integers(bounds[rows, band], bounds[rows, band + 1])]
    chance = acceptance(np.abs(days[drawn] - days[anchors])) / acceptance(nearest_edges[band])
    return np.where(random.random(len(anchors)) < chance, drawn, -1)
