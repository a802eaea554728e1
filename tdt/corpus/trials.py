"""Which decisions a task makes, and what the right answers are. Stories are positions here."""

import polars as pl

from tdt.corpus.stories import Stories
from tdt.corpus.tables import TableSource, read_table


def first_story_trials(stories: Stories) -> tuple[pl.DataFrame, int]:
    """Rows of `topic`, `story` and `target`, and the number of stories dropped as ambiguous.

    As in NIST's scorer, a story that opens one of its topics but follows in another is dropped.
    """
    trials = stories.memberships().with_columns(target=pl.col("topic").is_first_distinct())
    clear = trials.filter(pl.col("target").n_unique().over("story") == 1)
    return clear, trials["story"].n_unique() - clear["story"].n_unique()


def topics_from_labels(stories: Stories, nt: int) -> pl.DataFrame:
    """Rows of `topic` and `story`: the first `nt` stories of each topic that has that many."""
    rank = pl.int_range(pl.len()).over("topic")
    return stories.memberships().filter(rank < nt, pl.len().over("topic") >= nt)


def listed_topics(source: TableSource, stories: Stories) -> pl.DataFrame:
    """Rows of `topic` and `story`, from the user's list of training stories."""
    table = read_table(source, ("topic", "story"))
    topics = table.labels("topic", stories)
    table.refuse(topics.is_null(), "topic", "the column 'topic' is empty")
    listed = {"topic": topics, "story": table.positions("story", stories)}
    return pl.DataFrame(listed).unique(maintain_order=True)


def listed_pairs(source: TableSource, stories: Stories | None) -> pl.DataFrame:
    """Rows of the ids `a` and `b`, with `same`, `topic` and `grade` where the user gave them."""
    table = read_table(source, ("a", "b"))
    pairs = pl.DataFrame(
        {
            end: table.texts(end) if stories is None else stories.ids[table.positions(end, stories)]
            for end in "ab"
        }
    )
    if "same" in table:
        pairs = pairs.with_columns(same=table.truths("same"))
    if "topic" in table:
        pairs = pairs.with_columns(table.labels("topic", stories))
    if "grade" in table:
        pairs = pairs.with_columns(grade=table.numbers("grade"))
    return pairs
