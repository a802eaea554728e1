"""Three corpora as one unlabelled stream, for measuring speed."""

import random

from tdt_plugins.datasets.building import STORIES, Built, from_jsonl, to_jsonl, to_tsv
from tdt_plugins.datasets.dataset import Dataset
from tdt_plugins.datasets.recipes.gun_violence import GUN_VIOLENCE
from tdt_plugins.datasets.recipes.reuters import REUTERS21578
from tdt_plugins.datasets.recipes.timeline17 import TIMELINE17
from tdt_plugins.datasets.sources import Files

TOPICS = 100


def _build(files: Files) -> Built:
    dated = (each for part in files.values() for each in from_jsonl(part) if each["time"])
    stories = sorted(dated, key=lambda each: each["time"])
    for each in stories:
        each["topics"] = []
    ids, draw = [each["id"] for each in stories], random.Random(0)
    pairs = sorted({tuple(sorted(draw.sample(range(len(ids)), 2))) for _ in ids})
    return {
        STORIES: to_jsonl(stories),
        "pairs.tsv": to_tsv(("a", "b"), ((ids[a], ids[b]) for a, b in pairs)),
        "topics.tsv": to_tsv(("topic", "story"), enumerate(draw.sample(ids[:-1], TOPICS))),
    }


ARTICLES = Dataset(
    name="articles",
    summary="32,082 English articles without labels, for measuring speed",
    licence="those of its parts",
    citation="Cite its parts: reuters21578, timeline17 and gun-violence.",
    caveats="Its pairs and topics are drawn at random.",
    needs=(REUTERS21578, TIMELINE17, GUN_VIOLENCE),
    build=_build,
    sha256="fb206b034c57413ba95bed001a0635fe599da639e9610c39582f7d97def19a27",
)
