"""Whether the order of stories with equal times gives their labels away."""

import math
from dataclasses import dataclass

import polars as pl

from tdt.corpus.stories import Stories

LEAST_EXCESS = 0.2  # of the way from chance to wholly grouped
LEAST_DEVIATIONS = 3


@dataclass(frozen=True)
class LabelOrder:
    """Counts of neighbours in the stream that have the same time and the same labels.

    Attributes:
        observed: How many there are.
        expected: How many there would be if stories with equal times were shuffled.
        most: How many there would be if they were sorted by label.
        grouped: Whether chance is no explanation. A story's position then tells its label.
    """

    observed: int
    expected: float
    most: int
    grouped: bool

    def __str__(self) -> str:
        if self.most - self.expected < 1e-6:
            return "no story's position among equal times can tell its label"
        counts = (
            f"{self.observed:,} neighbours share one, against {self.expected:,.0f} by chance "
            f"and {self.most:,} if sorted"
        )
        if not self.grouped:
            return f"stories with equal times are not clearly grouped by label: {counts}"
        return (
            f"LEAK: stories with equal times are grouped by label: {counts}. "
            "Give finer times, or shuffle the rows"
        )


def label_order(stories: Stories) -> LabelOrder:
    """Unlabelled stories are left out. Undated ones share the time of the story before them."""
    label = pl.col("topics").list.sort().list.join("\0")
    rows = stories.frame.select(time=stories.days, label=label).filter(stories.labelled)
    same = (pl.col("time") == pl.col("time").shift()) & (pl.col("label") == pl.col("label").shift())
    observed = int(rows.select(same.sum()).item())
    size = pl.col("len").cast(pl.Float64)
    two, three, n = (size * (size - 1)).sum(), (size * (size - 1) * (size - 2)).sum(), size.sum()
    # The number of runs in a random arrangement of several kinds (Barton and David, 1957).
    variance = two * (n - 3) / (n * (n - 1)) + (two / n) ** 2 / (n - 1) - 2 * three / (n * (n - 1))
    ties = (
        rows.group_by("time", "label")
        .len()
        .group_by("time")
        .agg(expected=two / n, variance=variance.fill_nan(0), most=(size - 1).sum())
    )
    expected, spread, most = ties.select(pl.col("expected", "variance", "most").sum()).row(0)
    excess = observed - expected
    grouped = excess > max(
        LEAST_DEVIATIONS * math.sqrt(max(spread, 0)), LEAST_EXCESS * (most - expected), 1e-6
    )
    return LabelOrder(observed, expected, int(most), grouped)
