"""The files of word lists, dictionaries and parallel text."""

import gzip
import os
from pathlib import Path

import polars as pl

import tdt

FORMAT, VERSION = "# tdt dictionary, version ", "1"
COLUMNS = ("foreign", "english", "probability")


def read_lines(path: Path, encoding: str) -> pl.DataFrame:
    """Each `line`, by number, and its `text`."""
    text = tdt.read_text(path, encoding)
    lines = pl.Series("text", text.removesuffix("\n").split("\n")).str.strip_suffix("\r")
    return lines.to_frame().with_row_index("line", 1)


def read_pairs(path: Path, lines: pl.DataFrame) -> pl.DataFrame:
    """The first three cells of each line that is not blank, under `COLUMNS`."""
    cells = pl.col("text").str.split_exact("\t", 2).struct.rename_fields(COLUMNS)
    rows = lines.filter(pl.col("text").str.strip_chars() != "").select("line", cells).unnest("text")
    rows = rows.with_columns(pl.col(COLUMNS).str.strip_chars())
    for line in rows.filter(pl.col("english").is_null())["line"].head(1):
        raise tdt.InputError("expected the foreign text, a tab, and the English", path, line)
    if rows.is_empty():
        raise tdt.InputError("the file is empty", path, 1)
    return rows


def read_dictionary(path: Path, encoding: str = "utf-8") -> pl.DataFrame:
    """A dictionary's rows. Without probabilities, a headword's translations are equally likely."""
    try:
        lines = read_lines(path, encoding)
    except tdt.InputError as error:  # in a run, that option is for the stories
        raise tdt.InputError(str(error).replace("--encoding", "its 'encoding'")) from error
    if (first := lines["text"][0]).startswith(FORMAT) and first.strip() != FORMAT + VERSION:
        raise tdt.InputError(f"this tdt reads only dictionaries of version {VERSION}", path, 1)
    lines = lines.filter(~pl.col("text").str.starts_with("#"))
    if not lines["text"].str.contains("\t").any():  # as word aligners write them
        lines = lines.with_columns(pl.col("text").str.strip_chars().str.replace_all(" +", "\t"))
        several_words = pl.col("text").str.contains(r"\t.*\t[^\d.]")
        for line in lines.filter(several_words)["line"].head(1):
            raise tdt.InputError("a tab must stand between a word and its English", path, line)
    rows = read_pairs(path, lines)
    if rows["english"][0].lower() == "english" and rows["foreign"][0].isascii():
        rows = read_pairs(path, lines.filter(pl.col("line") > rows["line"][0]))  # column names
    numbers = rows["probability"].str.replace(",", ".").cast(pl.Float64, strict=False)
    if 2 * numbers.count() <= rows["probability"].replace("", None).count():  # notes, or nothing
        pairs = rows.select(COLUMNS[:2]).unique(maintain_order=True)
        return pairs.with_columns(probability=1 / pl.len().over("foreign"))
    for line, *_, value in rows.filter(~numbers.is_between(0, 1).fill_null(False)).head(1).rows():
        raise tdt.InputError(f"{value or ''!r} is not a probability from 0 to 1", path, line)
    pairs = rows.select(*COLUMNS[:2], numbers)
    return pairs.unique(COLUMNS[:2], keep="first", maintain_order=True)


def write_dictionary(entries: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Replaces the file only once all of it is written."""
    rows = entries.select(COLUMNS).write_csv(separator="\t", quote_style="never")
    content, target = f"{FORMAT}{VERSION}\n{rows}".encode(), Path(path)
    with tdt.output_folder(target.parent) as folder:
        packed = gzip.compress(content, mtime=0) if target.suffix == ".gz" else content
        (folder / target.name).write_bytes(packed)
