"""One-sentence news summaries from Wikipedia's Current events portal."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from tdt_plugins.datasets.building import (
    STORIES,
    Built,
    Story,
    by_time,
    from_jsonl,
    story,
    to_jsonl,
)
from tdt_plugins.datasets.dataset import Dataset
from tdt_plugins.datasets.sources import Files, Source
from tdt_plugins.datasets.splits import with_split

FEWEST_WORDS = 6
LONGEST_HEADING_WORDS = 25
LONGEST_BRACKETED_HEADING_WORDS = 12  # a longer line's brackets hold its outlet
FIRST_LABELLED_YEAR = 2015
LONGEST_EVENT_DAYS = 180
# Each category, and the section names that stand for it.
CATEGORIES = {
    "Armed conflicts and attacks": "armed conflicts?( and attacks?)?|armed attacks( and conflicts)?"
    "|attacks and (armed )?conflicts",
    "Arts and culture": "(arts?( and| &|,) )?culture",
    "Business and economy": "business( and econom(y|ics))?|economics( and business)?",
    "Disasters and accidents": "disasters?( and accidents?,?)?|accidents( and disasters)?",
    "Health and environment": "health( and (environment|medicine|science))?"
    "|environment( and health)?",
    "International relations": "international relations",
    "Law and crime": "law( (and|&) crimes?|, crime and accidents)?|crime( and law)?",
    "Politics and elections": "politics( (and|&) elections?)?|elections and politics",
    "Science and technology": "science(( and| &|, medicine and) (technology|environment|health"
    "|medicine))?|technology( and science)?",
    "Sports": "sports?",
}
_FROM_THE_PORTAL = re.compile(rb"^Source_URI: Portal:", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<!D\.C)(?<!U\.S)(?<!Jr)(?<!Inc)[.!?][\"”']?\s*(\(.*\))?$")
_OUTLET = re.compile(r"\(((?:[^()]|\([^()]*\)){0,150})\)[\s,.]*$")
_UMBRELLA = re.compile(
    r"covid-19|coronavirus|\brelations\b|\bseasons?\b|postseason|^\d{4}(.\d+)? in | in \d{4}$"
    r"|^(list|aftermath|politics|economy|history|reactions|timeline|presidency|foreign policy)"
    r" (of|to)|^lgbtq? rights|^(\w+ )?(crime|corruption|censorship|violence) in "
    r"|^(\w+ rights|(domestic |islamic )?terrorism|abortion|capital punishment) in "
    r"|^illegal immigration in ",
    re.IGNORECASE,
)


def _is_heading(line: str) -> bool:
    longest = LONGEST_BRACKETED_HEADING_WORDS if line.endswith(")") else LONGEST_HEADING_WORDS
    return len(line.split()) <= longest and not _SENTENCE_END.search(line)


def _text_and_outlet(line: str) -> tuple[str, str | None]:
    outlet = None
    while found := _OUTLET.search(line):
        line, outlet = line[: found.start()].rstrip(" ,").strip(), found[1].strip() or None
    return line, outlet


def _items(content: bytes) -> Iterator[Story]:
    """A day's summaries. Its lists are flat, so a heading can label only the next item."""
    import yaml

    page = yaml.load(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    day = date.fromisoformat(str(page["Date"]))
    for section, lines in (page["Intelligence_Payload"] or {}).items():
        kinds = (kind for kind, names in CATEGORIES.items() if re.fullmatch(names, section.lower()))
        category, headings = next(kinds, None), []
        for line in map(str.strip, lines):
            if _is_heading(line):
                headings = [line] if day.year >= FIRST_LABELLED_YEAR else []
                continue
            text, outlet = _text_and_outlet(line)
            topics = headings if outlet else []
            yield story("", text, time=day, source=outlet, topics=topics, category=category)
            headings = []


def _portal(files: Files) -> Built:
    stories: dict[str, Story] = {}
    for content in filter(_FROM_THE_PORTAL.search, files.values()):
        for item in _items(content):
            if len(item["text"].split()) >= FEWEST_WORDS:
                name = f"wcp-{item['time'][:10]}-{len(stories)}"
                stories.setdefault(item["text"], item | {"id": name})
    return {STORIES: to_jsonl(by_time(stories.values()))}


def _events(files: Files) -> Built:
    (portal,) = files.values()
    labelled = [each for each in from_jsonl(portal) if each["topics"]]
    days = defaultdict(list)
    for each in labelled:
        days[each["topics"][0]].append(date.fromisoformat(each["time"][:10]))

    def is_event(heading: str) -> bool:
        brief = (days[heading][-1] - days[heading][0]).days <= LONGEST_EVENT_DAYS
        joins_others = any(p != heading and " " in p and p in days for p in heading.split(", "))
        return brief and not joins_others and not _UMBRELLA.search(heading)

    return with_split([each for each in labelled if is_event(each["topics"][0])])


CITATION = "Wikipedia's editors, Portal:Current events, as gathered by Ian Rastall."
WIKI_PORTAL = Dataset(
    name="wiki-portal",
    summary="112,762 English summaries, 2002 to 2026, of which 48,639 have one of 10 categories",
    licence="CC BY-SA",
    citation=CITATION,
    caveats="A story without topics is unjudged, not off-topic. It contains all of wiki-events: "
    "train on it only before 2020. The categories are not the rules of interpretation.",
    needs=(
        Source(
            "https://github.com/ianrastall/current-events-context",
            "4ff6f7d243c81c1df4a919fb4280d9d7e9559bd8",
            ("20??/??/*.yaml",),
        ),
    ),
    build=_portal,
    sha256="fe487c3ee5b102080a29f06ede530c0e0415d7258e4595a586f5f5e2ad24bf02",
)
WIKI_EVENTS = Dataset(
    name="wiki-events",
    summary="14,356 English summaries on 9,303 events of every kind, 2015 to 2026",
    licence="CC BY-SA",
    citation=CITATION,
    caveats="Labels are noisy: an event may have two headings, or lack its true first story. "
    "Only events of at most 180 days are kept, which flatters features of time.",
    needs=(WIKI_PORTAL,),
    build=_events,
    sha256="de11bec16fdd8d9c31075e6e046d88fae5b96610428809f56e6a7681296cedd1",
)
