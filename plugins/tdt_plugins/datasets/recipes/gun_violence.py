"""Articles on shootings in the United States, labelled by incident."""

import io
import pickle
import re
from datetime import date
from pathlib import PurePosixPath
from typing import Any

import tdt
from tdt_plugins.datasets.building import Built, Story, by_time, story, without_copies
from tdt_plugins.datasets.dataset import Dataset
from tdt_plugins.datasets.sources import Files, Source
from tdt_plugins.datasets.splits import with_split

FEWEST_WORDS = 20
_LAST_HOST = re.compile(r".*https?://(?:www\.)?([^/:]+)")  # most addresses are the web archive's


class _Article:
    """Stands in for the source's own class, and has no behaviour."""

    title: str
    content: str
    dct: date
    uri: str


class _ArticleUnpickler(pickle.Unpickler):
    """A pickle can call only what `find_class` hands it: here, a blank object and a date."""

    def find_class(self, module: str, name: str) -> Any:
        allowed = {("classes", "NewsItem"): _Article, ("datetime", "date"): date}
        if (module, name) not in allowed:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is refused")
        return allowed[module, name]


def _story(path: PurePosixPath, content: bytes) -> Story:
    try:
        article: _Article = _ArticleUnpickler(io.BytesIO(content)).load()
    except (pickle.UnpicklingError, EOFError) as error:
        raise tdt.InputError(f"this is not a pickled article: {error}", path) from None
    host = _LAST_HOST.match(article.uri)
    return story(
        path.stem,
        article.content.strip(),
        time=article.dct,
        title=article.title.strip(),
        source=host[1] if host else None,
        topics=[f"gva-{path.parent.name}"],
    )


def _build(files: Files) -> Built:
    stories = (_story(path, content) for path, content in files.items())
    whole = (each for each in stories if len(each["text"].split()) >= FEWEST_WORDS)
    return with_split(by_time(without_copies(whole)))


GUN_VIOLENCE = Dataset(
    name="gun-violence",
    summary="5,897 English articles on 3,574 events of one kind, 2013 to 2017",
    licence="none stated",
    citation="Postma, Ilievski and Vossen 2018, SemEval-2018 Task 5: Counting Events and "
    "Participants in the Long Tail. Labels by the Gun Violence Archive.",
    caveats="It names real victims. Times are whole days, and a story's place within its day "
    "means nothing: do not use it as a feature.",
    needs=(
        Source(
            "https://github.com/cltl/LongTailQATask",
            "1306bad62fb2750583548a1f5880abe086b3f1c4",
            ("EventRegistries/GunViolenceArchive/the_violent_corpus/*/*.json",),
        ),
    ),
    build=_build,
    sha256="4c8c4969f70c4012aa60db6b6f0de30e18cb2c299c84677c38270c4f990764f4",
)
