"""A small synthetic news stream, for the demo and the tests. Nothing in it happened.

It is hard in the ways that real news is: events of one kind share their wording, places and names
recur in unrelated events, follow-ups leave names out, and sources spell them differently.
"""

import random
import tomllib
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from typing import Any

from tdt.corpus.records import Records
from tdt.corpus.stories import Stories

NAME = "synthetic"
START = datetime(2031, 3, 3, tzinfo=UTC)
EVENTS_A_DAY = 0.8


def synthetic_stories(events: int = 72, seed: int = 0) -> Stories:
    """Labelled stories about invented events, about four for each."""
    phrases = tomllib.loads((files("tdt.corpus") / "synthetic.toml").read_text("utf-8"))
    draw, stories = random.Random(seed), []
    for event in range(events):
        category = draw.choice(sorted(phrases["kinds"]))
        start = START + timedelta(days=draw.uniform(0, events / EVENTS_A_DAY))
        labels = {"topics": [f"event-{event + 1}"], "category": category, "language": "en"}
        stories += [story | labels for story in _coverage(phrases, category, start, draw)]
    stories.sort(key=lambda story: story["time"])
    records = Records(NAME)
    records.add([{"id": f"{NAME}-{i}", **story} for i, story in enumerate(stories, 1)])
    return records.stories()


def _coverage(
    phrases: dict[str, Any], category: str, time: datetime, draw: random.Random
) -> list[dict[str, Any]]:
    kind, stories = phrases["kinds"][category], []
    places, surnames = draw.choice(phrases["places"]), draw.choice(phrases["surnames"])
    given = draw.choice(phrases["given_names"])
    facts = {"thing": draw.choice(kind["things"]), "number": draw.randint(11, 60)}
    for report in range(draw.randint(2, 6)):
        slots = facts | {"place": draw.choice(places), "person": f"{given} {draw.choice(surnames)}"}
        slots["elsewhere"] = draw.choice(phrases["places"])[0]
        lead = draw.choice(kind["later" if report else "first"])
        sentences = [lead, *draw.sample(kind["details"], 2), *draw.sample(phrases["filler"], 2)]
        title, *text = (sentence.format(**slots) for sentence in sentences)
        source, medium = draw.choice(phrases["sources"])
        stamp = time.isoformat(timespec="minutes")
        story = {"time": stamp, "title": title, "text": " ".join(text)}
        stories.append(story | {"source": source, "medium": medium})
        time += timedelta(days=draw.expovariate(0.7))
    return stories
