"""Mandarin articles from the DTELS timeline benchmark, labelled by event."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from tdt_plugins.datasets.building import Built, Story, from_jsonl, scrambled, story
from tdt_plugins.datasets.dataset import Dataset
from tdt_plugins.datasets.sources import Files, Source
from tdt_plugins.datasets.splits import with_split

REPOSITORY = "https://github.com/chenlong-clock/DTELS-Bench"
WITHDRAWN = PurePosixPath("filter_ids_dict.json")
AHEAD_OF_UTC = timedelta(hours=8)
FIRST_YEAR = 2021
FEWEST_CHARACTERS = 50
STORIES_AN_EVENT = 15


def _articles(files: Files) -> Iterator[Story]:
    withdrawn = json.loads(files.pop(WITHDRAWN))
    for path, content in files.items():
        for row in from_jsonl(content):
            text = row["content"].strip()
            wanted = row["time"][0] >= FIRST_YEAR and len(text) >= FEWEST_CHARACTERS
            if wanted and row["doc_id"] not in withdrawn.get(path.stem, ()):
                yield story(
                    row["doc_id"],
                    text,
                    time=datetime(*row["time"][:6]) - AHEAD_OF_UTC,
                    title=row["title"].strip(),
                    language="zh",
                    source=row["source"],
                    topics=[f"dtels-{path.stem}"],
                )


def _build(files: Files) -> Built:
    copies, events = defaultdict(list), defaultdict(list)
    for article in _articles(files):
        copies["".join(article["text"].split())].append(article)
    for same in copies.values():
        # A text that serves several events is a site's front page, not an article.
        if all(each["topics"] == same[0]["topics"] for each in same):
            earliest = min(each["time"] for each in same)
            events[same[0]["topics"][0]].append(same[0] | {"time": earliest})
    stories = (
        each
        for event in events.values()
        for each in sorted(event, key=lambda each: scrambled(each["id"]))[:STORIES_AN_EVENT]
    )
    return with_split(sorted(stories, key=lambda each: (each["time"], each["id"])))


DTELS_ZH = Dataset(
    name="dtels-zh",
    summary="7,981 Mandarin articles on 543 events, 2021 to 2024",
    licence="CC BY-NC-SA 4.0",
    citation="Zhang et al. 2025, DTELS: Towards Dynamic Granularity of Timeline Summarization.",
    caveats="The articles were gathered by search, so labels are noisy and an event's true first "
    "story may be missing.",
    needs=(
        Source(REPOSITORY, "ffc6fe5963e30e84ce2cf60eb1195a02b1aa36bd", ("articles/*.jsonl",)),
        Source(REPOSITORY, "cf41a48556c8c3b531e0bb3c5163994d5ee44927", (str(WITHDRAWN),)),
    ),
    build=_build,
    sha256="12b6841869ed941c3634a85a23c32c0b291fee1c268b5f5fdf27153f12daa9c5",
)
