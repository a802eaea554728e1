"""TREC's SGML documents."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import polars as pl

import tdt
from tdt_plugins.retrieval.trec_files import read_lines

TITLE = "HEADLINE|TITLE|HEAD|HL|TI|TTL"
BODY = "TEXT|LEADPARA|LP|SUMMARY|ABSTRACT|GRAPHIC"
KEPT = {"byline": "BYLINE", "dateline": "DATELINE", "date": "DATE|DATE_TIME|DD", "slug": "SLUG"}
FILES_SAMPLED, START_BYTES = 20, 4096
_OPENING = re.compile(rb"(?i)\s*<DOC[ >]")
_TAG = r"(?s)<!--.*?-->|</?[A-Za-z][^<>]*>"


@dataclass(frozen=True)
class TrecDocuments(tdt.Reader):
    """<DOC> elements, each with a <DOCNO>. Without a <TEXT>, all that is left is the text.

    Attributes:
        encoding: That of the file.
    """

    encoding: str = "utf-8"

    @classmethod
    def recognises_start(cls, start: bytes) -> bool:
        # The TDT corpora's SGML begins alike, but names each story's type.
        return bool(_OPENING.match(start)) and b"<DOCTYPE>" not in start

    @classmethod
    def recognises(cls, folder: Path) -> bool:
        with suppress(tdt.InputError):
            return any(
                cls.recognises_start(_start(f)) for f in islice(_files(folder), FILES_SAMPLED)
            )
        return False

    def read(self, path: Path) -> tdt.Stories:
        if not path.is_dir():
            return self._file(path)
        files = sorted(_files(path))
        chosen = [file for file in files if _OPENING.search(_start(file))]
        if not chosen:
            raise tdt.InputError("no file in this folder has a <DOC>", path)
        stories = tdt.read([self._file(file) for file in chosen])
        note = f"Read {len(chosen):,} files of TREC documents, of {len(files):,} in the folder."
        return replace(stories, name=str(path), notes=(note, *stories.notes))

    def _file(self, path: Path) -> tdt.Stories:
        content = pl.Series([read_lines(path, self.encoding)])
        parts = content.str.replace_all(r"(?i)<DOC( [^>]*)?>", "<DOC>").str.split("<DOC>").explode()
        lines = (parts.str.count_matches("\n", literal=True).cum_sum() + 1).to_list()[:-1]
        table = tdt.Table(parts[1:].to_frame("doc"), str(path), lines)
        if not lines:
            raise tdt.InputError("there are no documents: expected <DOC>", path, 1)
        ends = table.frame["doc"].str.count_matches("(?i)</DOC>")
        table.refuse(ends == 0, "doc", "this <DOC> is never closed")
        table.refuse(ends > 1, "doc", "the document after this one has no <DOC>")
        doc = pl.col("doc").str.replace("(?is)</DOC>.*", "")
        rest = doc.str.replace_all(_elements(f"DOCNO|DOCOLDNO|DOCHDR|{TITLE}"), "")
        frame = table.frame.select(
            id=_plain(_content("DOCNO")),
            title=_plain(_content(TITLE)),
            text=_plain(pl.coalesce(_content(BODY), rest)),
            **{name: _plain(_content(tags)) for name, tags in KEPT.items()},
        )
        table.refuse(frame["id"].is_null(), "doc", "this document has no <DOCNO>")
        frame = frame.with_columns(_unescaped(column) for column in frame.drop("id"))
        unused = [name for name in KEPT if frame[name].null_count() == frame.height]
        return tdt.build_stories(frame.drop(unused), str(path), lines)

    def write_example(self, stories: pl.DataFrame, folder: Path) -> Path:
        """Writes stories in this format, for `tdt plugins check`."""
        form = "<DOC>\n<DOCNO>{}</DOCNO>\n<TITLE>{}</TITLE>\n<TEXT>{}</TEXT>\n</DOC>\n"
        rows = stories.select("id", "title", "text").fill_null("").rows()
        path = folder / "stories.trec"
        path.write_text("".join(form.format(*map(html.escape, row)) for row in rows), "utf-8")
        return path


def _files(folder: Path) -> Iterator[Path]:
    return (file for file in folder.rglob("[!.]*") if file.is_file())


def _start(file: Path) -> bytes:
    with tdt.open_input(file) as content:
        return content.read(START_BYTES)


def _elements(tags: str) -> str:
    return "(?is)" + "|".join(rf"<{tag}(?:\s[^>]*)?>.*?</{tag}>" for tag in tags.split("|"))


def _content(tags: str) -> pl.Expr:
    return pl.col("doc").str.extract_all(_elements(tags)).list.join("\n\n").replace("", None)


def _plain(markup: pl.Expr) -> pl.Expr:
    text = markup.str.replace_all(r"(?i)\s*(</?(P|TEXT)>\s*)+", "\n\n").str.replace_all(_TAG, " ")
    return text.str.strip_chars().replace("", None)


def _unescaped(texts: pl.Series) -> pl.Series:
    rows = texts.str.contains("&", literal=True).arg_true()
    plain = pl.Series([html.unescape(text) for text in texts[rows]], dtype=pl.String)
    return texts.clone().scatter(rows, plain)
