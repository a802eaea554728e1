"""HARD's passage measures, by our reading of the track's rules. They rank characters."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import tdt
from tdt_plugins.retrieval.trec_files import WHOLE

BPREF_CHARACTERS = 12_000
NAMES = ("passage_r_precision", f"passage_bpref@{BPREF_CHARACTERS}")

Span = tuple[str, int, int]


def passage_measures(
    run: pl.DataFrame, relevant: pl.DataFrame, lengths: pl.DataFrame | None
) -> pl.DataFrame:
    """Both measures for each query that has a result and a relevant passage.

    `lengths` has each `story` and its `characters`, which spans of whole documents need.
    """
    wanted = _by_query(relevant, lengths)
    rows = [
        (query, *of_one_query(spans, wanted[query]))
        for query, spans in _by_query(run, lengths).items()
        if query in wanted
    ]
    return pl.DataFrame(
        rows, {"query": pl.String, **dict.fromkeys(NAMES, pl.Float64)}, orient="row"
    )


def of_one_query(returned: list[Span], relevant: list[Span]) -> tuple[float, float]:
    """R-precision is the share of relevant characters in the top R of R judged passages.

    In bpref, k is 12,000 or all the relevant characters if those are fewer. Each of the first k
    relevant characters earns 1 - min(other characters before it, k) / k. The sum is divided by k.
    """
    unseen: dict[str, tdt.Bools] = {}
    for story, _, end in sorted(relevant):
        unseen[story] = np.zeros(max(end, len(unseen.get(story, ()))), np.bool_)
    for story, begin, end in relevant:
        unseen[story][begin:end] = True
    k = min(BPREF_CHARACTERS, sum(int(marks.sum()) for marks in unseen.values()))
    hits = others = top_hits = top_characters = 0
    earned = 0.0
    for rank, (size, places) in enumerate(_relevant_places(returned, unseen)):
        if rank < len(relevant):
            top_hits, top_characters = top_hits + len(places), top_characters + size
        elif hits >= k or others >= k:
            break
        before = (others + places - np.arange(len(places)))[: max(k - hits, 0)]
        earned += float((1 - np.minimum(before, k) / max(k, 1)).sum())
        hits, others = hits + len(places), others + size - len(places)
    return top_hits / max(top_characters, 1), earned / max(k, 1)


def _relevant_places(
    returned: list[Span], unseen: dict[str, tdt.Bools]
) -> Iterator[tuple[int, tdt.Ints]]:
    """Each passage's size and its relevant characters. One that comes again no longer counts."""
    for story, begin, end in returned:
        marks = unseen.get(story, np.zeros(0, np.bool_))[begin:end]
        yield end - begin, np.flatnonzero(marks)
        marks[:] = False


def _by_query(spans: pl.DataFrame, lengths: pl.DataFrame | None) -> dict[str, list[Span]]:
    whole = pl.col("offset") == WHOLE
    if lengths is None:
        if not spans.filter(whole).is_empty():
            raise tdt.InputError(
                "the passage measures need the documents, for the length of a whole one"
            )
        spans = spans.with_columns(characters=0)
    else:
        spans = spans.join(lengths, "story", "left", maintain_order="left")
        beyond = pl.col("offset") + pl.col("length") > pl.col("characters")
        for row in spans.filter(beyond).head(1).iter_rows(named=True):
            raise tdt.InputError(
                f"the passage at {row['offset']} of {row['story']!r}, for the query "
                f"{row['query']!r}, ends past the {row['characters']:,} characters of its text"
            )
    end = pl.when(whole).then("characters").otherwise(pl.col("offset") + pl.col("length"))
    spans = spans.select("query", "story", pl.col("offset").clip(0), end.fill_null(0))
    groups = spans.partition_by("query", as_dict=True, include_key=False)
    return {query: rows.rows() for (query,), rows in groups.items()}
