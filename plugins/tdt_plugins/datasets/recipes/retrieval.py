"""Two test collections for search: one of documents, and one of passages."""

import json
import re
from pathlib import PurePosixPath

from tdt_plugins.datasets.building import STORIES, Built, story, to_jsonl, to_tsv
from tdt_plugins.datasets.dataset import Dataset
from tdt_plugins.datasets.sources import Files, Source

NPL = "tests/fixtures/vaswani_npl"
NPL_FILES = {
    "documents.trec": f"{NPL}/corpus/doc-text.trec",
    "queries.trec": f"{NPL}/query-text.trec",
    "qrels.txt": f"{NPL}/qrels",
}
PARAGRAPH_BREAK = "\n\n"


def _vaswani(files: Files) -> Built:
    built = {name: files[PurePosixPath(path)] for name, path in NPL_FILES.items()}
    found = re.findall(r"(?s)<DOCNO>(.*?)</DOCNO>(.*?)</DOC>", built["documents.trec"].decode())
    return built | {STORIES: to_jsonl(story(name, text.strip()) for name, text in found)}


def _xquad(files: Files) -> Built:
    (content,) = files.values()
    stories, queries, qrels = [], [], []
    for article in json.loads(content)["data"]:
        name, offset = "_".join(article["title"].split()), 0
        for paragraph in article["paragraphs"]:
            length = len(paragraph["context"])
            for question in paragraph["qas"]:
                queries.append((question["id"], question["question"].strip()))
                qrels.append(f"{question['id']} 0 {name} 1 {offset} {length}\n")
            offset += length + len(PARAGRAPH_BREAK)
        text = PARAGRAPH_BREAK.join(paragraph["context"] for paragraph in article["paragraphs"])
        stories.append(story(name, text, title=name.replace("_", " ")))
    return {
        STORIES: to_jsonl(stories),
        "queries.tsv": to_tsv(("id", "title"), queries),
        "qrels.txt": "".join(qrels).encode(),
        "original.json": content,
    }


VASWANI = Dataset(
    name="vaswani",
    summary="11,429 English abstracts, with 93 queries and their judgments",
    licence="research use only",
    citation="Vaswani and Cameron 1970, the NPL collection, as kept by the University of Glasgow.",
    caveats="The abstracts are on physics and electronics, in lower case and without punctuation.",
    needs=(
        Source(
            "https://github.com/terrier-org/pyterrier",
            "9230fe5dc85358027ecda53d330a542e41a270cd",
            tuple(NPL_FILES.values()),
        ),
    ),
    build=_vaswani,
    sha256="17391a5a2e88ab13478c1d41bb61bcd128ee2ebaf8bac5da4e8aa3699946ea1b",
)
XQUAD = Dataset(
    name="xquad",
    summary="48 English articles, with 1,190 questions and the passage that answers each",
    licence="CC BY-SA 4.0",
    citation="Artetxe, Ruder and Yogatama 2020, On the Cross-lingual Transferability of "
    "Monolingual Representations.",
    caveats="Only the paragraph that a question was written from counts as relevant. Offsets "
    "count characters of the text.",
    needs=(
        Source(
            "https://github.com/google-deepmind/xquad",
            "7d30520c717524000f0d9d2f9c10a069acd9d285",
            ("xquad.en.json",),
        ),
    ),
    build=_xquad,
    sha256="22921c24477e3e27d596822250d07332c4d1fc41fc93fa48b8cb50ae9ff6df91",
)
