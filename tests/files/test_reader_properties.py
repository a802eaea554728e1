"""Seeded random tables come back as they were written, and damaged files give clean errors."""

import csv
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdt
from formats import write

AWKWARD = st.text(st.sampled_from(list("ab é北😀,;|\t\n\"'\\#=[]{}0.-")), max_size=12)
NAMES = st.text(st.sampled_from(list("ab07é,;\"'.-")), min_size=1, max_size=5)
ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "id": NAMES | st.sampled_from(["NA", "null", "007", "1e3"]),
            "time": st.none() | st.dates().map(str),
            "title": AWKWARD,
            "text": AWKWARD,
            "topics": st.lists(NAMES, max_size=3),
        }
    ),
    min_size=1,
    max_size=8,
    unique_by=lambda row: row["id"],
)
DIALECTS = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "lineterminator": st.sampled_from(["\n", "\r\n"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
)


def content(stories):
    """A table cannot tell an empty text from none."""
    return [[value or None for value in row] for row in stories.frame.rows()]


@pytest.mark.parametrize("form", ["jsonl", "json", "csv.gz", "tsv", "parquet", "xlsx", "folder"])
@given(rows=ROWS)
def test_rows_come_back(form, rows):
    with tempfile.TemporaryDirectory() as folder:
        assert content(tdt.read(write(rows, Path(folder), form))) == content(tdt.read(rows))


@given(
    rows=ROWS, dialect=DIALECTS, top=st.sampled_from(["", "\ufeff", "News\n\n"]), gap=st.booleans()
)
def test_any_dialect_comes_back(rows, dialect, top, gap):
    with tempfile.TemporaryDirectory() as folder:
        path = write(rows, Path(folder), "csv", **dialect)
        # A line of spaces takes the file off the fast path, so both paths meet the same rows.
        path.write_bytes(top.encode() + path.read_bytes() + b" \n" * gap)
        assert content(tdt.read(path)) == content(tdt.read(rows))


@pytest.mark.parametrize("suffix", ["jsonl.gz", "parquet"])
@given(rows=ROWS)
def test_converting_changes_nothing(suffix, rows):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"a.{suffix}")
        assert tdt.convert(rows, path).digest == tdt.read(path).digest


@pytest.mark.parametrize("form", ["jsonl", "json", "csv", "tsv"])
@given(
    rows=ROWS,
    edits=st.lists(
        st.tuples(
            st.floats(0, 1), st.integers(0, 9), st.binary(max_size=3) | AWKWARD.map(str.encode)
        ),
        max_size=3,
    ),
)
def test_damage_gives_stories_or_an_input_error(form, rows, edits):
    with tempfile.TemporaryDirectory() as folder:
        path = write(rows, Path(folder), form)
        damaged = bytearray(path.read_bytes())
        for where, cut, added in edits:
            start = int(where * len(damaged))
            damaged[start : start + cut] = added
        path.write_bytes(damaged)
        try:
            stories = tdt.read(path)
        except tdt.InputError as error:
            assert str(error).startswith(f"{path}, line ")
        else:
            assert stories.ids.n_unique() == len(stories) and not stories.ids.has_nulls()
