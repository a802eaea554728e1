"""Stories as columns, their labels, and the trials made from them."""

from tdt.corpus.arrays import Bools, Floats, Groups, Ints, read_only
from tdt.corpus.columns import build_stories
from tdt.corpus.languages import language_code
from tdt.corpus.link_sampling import sample_pairs
from tdt.corpus.records import Records
from tdt.corpus.stories import LABEL_COLUMNS, Stories
from tdt.corpus.synthetic import synthetic_stories
from tdt.corpus.tables import Table, TableSource, read_table
from tdt.corpus.trials import first_story_trials, listed_pairs, listed_topics, topics_from_labels

__all__ = [
    "LABEL_COLUMNS",
    "Bools",
    "Floats",
    "Groups",
    "Ints",
    "Records",
    "Stories",
    "Table",
    "TableSource",
    "build_stories",
    "first_story_trials",
    "language_code",
    "listed_pairs",
    "listed_topics",
    "read_only",
    "read_table",
    "sample_pairs",
    "synthetic_stories",
    "topics_from_labels",
]
