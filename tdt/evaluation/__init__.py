"""Measures of quality, on plain arrays."""

from tdt.evaluation.correlation import correlations
from tdt.evaluation.costs import Costs
from tdt.evaluation.detection import Curve, Detection, Outline
from tdt.evaluation.measures import Measures

__all__ = ["Costs", "Curve", "Detection", "Measures", "Outline", "correlations"]
