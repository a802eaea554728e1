"""Measures of a weak ranking: their means over every order of the documents with equal scores."""

import polars as pl


def expected(judged: pl.DataFrame, cutoff: int) -> pl.DataFrame:
    """`map`, `r_precision` and precision at the cutoff, for each query that has a hit.

    Args:
        judged: A run in order, with `query`, `rank`, `score`, `hit`, and `relevant`: the number of
            the query's relevant documents.
    """
    tie, rank = pl.struct("query", "score").rle_id(), pl.col("rank")
    places = judged.with_columns(tie=tie, hit=pl.col("hit").cast(pl.Float64))
    places = places.with_columns(before=(pl.col("hit").cum_sum() - pl.col("hit")).over("query"))
    size, hits = pl.len().over("tie"), pl.sum("hit").over("tie")
    chance = hits / size
    # Given a hit at this place, the tie's other hits are spread evenly over its other places.
    ahead = (rank - rank.first().over("tie")) * (hits - 1) / pl.max_horizontal(size - 1, 1)
    precision = (pl.first("before").over("tie") + ahead + 1) / rank
    parts = places.filter(pl.col("relevant") > 0).select(
        "query",
        (chance * precision / pl.col("relevant")).alias("map"),
        (chance * (rank <= pl.col("relevant")) / pl.col("relevant")).alias("r_precision"),
        (chance * (rank <= cutoff) / cutoff).alias(f"p@{cutoff}"),
    )
    return parts.group_by("query", maintain_order=True).sum()
