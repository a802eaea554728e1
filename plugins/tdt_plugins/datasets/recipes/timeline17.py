"""Long articles on nine long-running stories."""

import re
from datetime import date
from pathlib import PurePosixPath

from tdt_plugins.datasets.building import (
    STORIES,
    Built,
    Story,
    by_time,
    story,
    to_jsonl,
    without_copies,
)
from tdt_plugins.datasets.dataset import Dataset
from tdt_plugins.datasets.sources import Files, Source

FEWEST_WORDS = 20
# The source is tokenised as the Penn Treebank is. These undo that, in order.
_REPAIRS = (
    (r"\\([/*])", r"\1"),
    (r"-LRB-", "("),
    (r"-RRB-", ")"),
    (r"-LSB-", "["),
    (r"-RSB-", "]"),
    (r"-LCB-", "{"),
    (r"-RCB-", "}"),
    (r"`` ?|(?!^) ?''", '"'),
    (r" ([.,;:!?%)\]]|n't\b|'(?:s|re|ve|ll|d|m)\b)", r"\1"),
    (r"([(\[$]) ", r"\1"),
    (r" +\n", "\n"),
)


def _story(path: PurePosixPath, content: bytes) -> Story:
    *_, folder, _, day, file = path.parts
    topic, source = folder.split("_")
    text = content.decode(errors="replace")
    for pattern, replacement in _REPAIRS:
        text = re.sub(pattern, replacement, text)
    name = f"{topic}-{source}-{day}-{file.partition('.')[0]}"
    return story(name, text.strip(), time=date.fromisoformat(day), source=source, topics=[topic])


def _build(files: Files) -> Built:
    stories = (_story(path, content) for path, content in files.items())
    whole = (each for each in stories if len(each["text"].split()) >= FEWEST_WORDS)
    return {STORIES: to_jsonl(by_time(without_copies(whole)))}


TIMELINE17 = Dataset(
    name="timeline17",
    summary="4,608 long English articles on 9 topics",
    licence="none stated",
    citation="Tran et al. 2013, Leveraging Learning to Rank in an Optimization Framework for "
    "Timeline Summarization.",
    caveats="The labels are noisy and the topics last for years. Use it for speed.",
    needs=(
        Source(
            "https://github.com/Haruhi07/news-tls-best",
            "241dc09951391d4682c2306e2341a2b7e02eabbe",
            ("dataset/Timeline17/*/InputDocs/*/*.txt",),
        ),
    ),
    build=_build,
    sha256="90139ce9b4d9ff990dc0cdbc8007dc642de20ae9ffd277122812a3446d060905",
)
