"""One small base class for each kind of component, and the engine that connects a system."""

from tdt.components.annotators import Annotator
from tdt.components.base import Component, Count, Fraction, Positive, learned
from tdt.components.building import build, describe, parameters
from tdt.components.comparison import Comparator, TopicModel, Trials
from tdt.components.matching import Matches
from tdt.components.pipeline import Pipeline
from tdt.components.readers import Reader
from tdt.components.rescorers import Normaliser, PairFactor, Reranker, Rescorer
from tdt.components.scorer import Scorer
from tdt.components.system import Adaptation, System
from tdt.components.text import Analyzer, Filter, ViewStream, Weighting
from tdt.components.views import Dense, Sparse, ViewMaker

__all__ = [
    "Adaptation",
    "Analyzer",
    "Annotator",
    "Comparator",
    "Component",
    "Count",
    "Dense",
    "Filter",
    "Fraction",
    "Matches",
    "Normaliser",
    "PairFactor",
    "Pipeline",
    "Positive",
    "Reader",
    "Reranker",
    "Rescorer",
    "Scorer",
    "Sparse",
    "System",
    "TopicModel",
    "Trials",
    "ViewMaker",
    "ViewStream",
    "Weighting",
    "build",
    "describe",
    "learned",
    "parameters",
]
