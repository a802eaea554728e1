"""The Reuters-21578 newswire."""

import html
import re
from datetime import datetime

from tdt_plugins.datasets.building import STORIES, Built, Story, by_time, story, to_jsonl
from tdt_plugins.datasets.dataset import Dataset
from tdt_plugins.datasets.sources import Files, Source

MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()
_ARTICLE = re.compile(r'<REUTERS [^>]*NEWID="(\d+)">(.*?)</REUTERS>', re.DOTALL)
_TIME = re.compile(r"(\d+)-([A-Z]{3})-(\d{4}) +(\d\d?):(\d\d):(\d\d)")
_SIGN_OFF = re.compile(r"\s*\breuter\s*$", re.IGNORECASE)


def _inside(tag: str, markup: str) -> str:
    found = re.search(rf"<{tag}>(.*?)</{tag.split()[0]}>", markup, re.DOTALL)
    return found[1] if found else ""


def _plain(markup: str) -> str:
    return re.sub("[\x00-\x08\x0b-\x1f\x7f]", "", html.unescape(markup)).strip()


def _story(number: str, markup: str) -> Story:
    time = None
    if found := _TIME.search(_inside("DATE", markup)):
        day, month, year, hour, minute, second = found.groups()
        clock = int(hour), int(minute), int(second)
        time = datetime(int(year), MONTHS.index(month) + 1, int(day), *clock)
    text = _inside("BODY", markup) or _inside('TEXT TYPE="UNPROC"', markup)
    return story(
        f"reuters-{number}",
        _SIGN_OFF.sub("", _plain(text)),
        time=time,
        title=_plain(_inside("TITLE", markup)),
        source="Reuters",
        category=",".join(re.findall("<D>(.*?)</D>", _inside("TOPICS", markup))) or None,
    )


def _build(files: Files) -> Built:
    articles = _ARTICLE.findall(b"".join(files.values()).decode("latin-1"))
    return {STORIES: to_jsonl(by_time(_story(*article) for article in articles))}


REUTERS21578 = Dataset(
    name="reuters21578",
    summary="21,578 English newswire stories of 1987, without events",
    licence="research use only",
    citation="Lewis 1997, Reuters-21578, Distribution 1.0. Texts by Reuters, labels by Reuters "
    "and Carnegie Group.",
    caveats="Some stories are empty, and one has no time. The category is a story's subject "
    "codes, joined by commas.",
    needs=(
        Source(
            "https://github.com/mihaibogdan10/json-reuters-21578",
            "af8b9c6096e4a4625a490ab41b676927265c3fec",
            ("sgm-data/*.sgm",),
        ),
    ),
    build=_build,
    sha256="7a08a1f9ba739ed8b8275bb2a303e97e885745f8364723c97845945d0714e281",
)
