"""The same news articles in English, Arabic and Mandarin."""

from collections import defaultdict
from pathlib import PurePosixPath

from tdt_plugins.datasets.building import STORIES, Built, story, to_jsonl
from tdt_plugins.datasets.dataset import Dataset
from tdt_plugins.datasets.sources import Files, Source

DOCUMENTS = "DOCUMENT_IDS.tsv"
TEXTS = {
    "ar": "NTREX-128/newstest2019-ref.arb.txt",
    "en": "NTREX-128/newstest2019-src.eng.txt",
    "zh": "NTREX-128/newstest2019-ref.zho-CN.txt",
}
# Model-labelled. Every other document is an event of its own.
EVENTS = {
    "hurricane-rosa": "abcnews.306815 newsweek.51338",
    "kavanaugh-nomination": "cbsnews.248384 cbsnews.248394 cbsnews.248471 cnn.304489 "
    "foxnews.94512 newsweek.51328 newsweek.51330 telegraph.405413",
    "livingston-rangers": "bbc.381746 scotsman.133791",
    "macedonia-referendum": "reuters.218932 rt.com.91337",
    "north-korea-un-speech": "cnbc.com.6769 reuters.218861",
    "ryder-cup-2018": "euronews-en.153826 independent.226301 reuters.218914 reuters.218923 "
    "scotsman.133758",
    "sulawesi-quake": "euronews-en.153797 euronews-en.153835 newsweek.51340 nytimes.184837 "
    "nytimes.184860 reuters.218863 reuters.218865 telegraph.405422",
    "syria-un-speech": "euronews-en.153799 thelocal.65969",
    "tory-conference": "dailymail.co.uk.298622 dailymail.co.uk.298696 reuters.218882",
    "trump-wheeling-rally": "cnbc.com.6790 cnn.304447 cnn.304489 newsweek.51310 newsweek.51330",
    "warren-2020-remark": "abcnews.306755 newsweek.51300",
    "wayde-sims-shooting": "cbsnews.248387 reuters.218909",
}


def _documents(files: Files, language: str) -> dict[str, list[str]]:
    """Each document's sentences, of which the first is its title."""
    names, lines = (files[PurePosixPath(p)].splitlines() for p in (DOCUMENTS, TEXTS[language]))
    documents = defaultdict(list)
    for name, line in zip(names, lines, strict=True):
        documents[name.decode()].append(line.decode().strip())
    return documents


def _build(files: Files) -> Built:
    english, stories = _documents(files, "en"), []
    for language in TEXTS:
        for name, (title, *lines) in sorted(_documents(files, language).items()):
            events = [event for event, members in EVENTS.items() if name in members.split()]
            article = story(
                f"{language}:{name}",
                "\n".join(lines),
                title=title,
                language=language,
                source=name.rpartition(".")[0],
                topics=events or [f"doc:{name}"],
            )
            translation = None if language == "en" else "\n".join(english[name])
            stories.append(article | {"translation": translation})
    return {STORIES: to_jsonl(stories)}


NTREX = Dataset(
    name="ntrex",
    summary="123 articles in each of English, Arabic and Mandarin",
    licence="CC BY-SA 4.0",
    citation="Federmann, Kocmi and Xin 2022, NTREX-128: News Test References for MT Evaluation "
    "of 128 Languages.",
    caveats="Undated, and its 12 events are model-labelled. Ids are LANGUAGE:DOCUMENT: leave out "
    "pairs of one document. The translation is the English original, which is better than any "
    "machine's.",
    needs=(
        Source(
            "https://github.com/MicrosoftTranslator/NTREX",
            "8561f6a622db9edad1217683e5c83daefd8bb2bf",
            (DOCUMENTS, *TEXTS.values()),
        ),
    ),
    build=_build,
    sha256="945d1bce0209065109037339541c539da7f3d17872e54daf628249004441729c",
)
