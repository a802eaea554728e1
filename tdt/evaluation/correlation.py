"""Agreement between scores and graded judgments."""

import numpy as np
from numpy.typing import NDArray


def correlations(
    scores: NDArray[np.float64], grades: NDArray[np.float64]
) -> dict[str, float | None]:
    """Pearson's and Spearman's correlation. They are None if either side is constant."""
    from scipy import stats

    if np.ptp(scores) == 0 or np.ptp(grades) == 0:
        return {"pearson": None, "spearman": None}
    return {
        "pearson": float(stats.pearsonr(scores, grades).statistic),
        "spearman": float(stats.spearmanr(scores, grades).statistic),
    }
