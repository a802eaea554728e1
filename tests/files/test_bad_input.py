"""A mistake gives status 2 and one message with file, line and cause, and loses nothing."""

import gzip
import io
import zipfile
from pathlib import Path

import polars as pl
import pytest

import tdt
from formats import workbook

GOOD = '{"id": "a", "text": "rain"}\n'
BAD_STORIES = [
    ("a.jsonl", GOOD + "\n" + '{"id": "b", "text": "cut', 3, "not valid JSON"),
    ("a.jsonl", '{"id": "b", "text": "cut\n' + GOOD, 1, "not valid JSON"),
    ("a.jsonl", GOOD + "[1]\n", 2, "must be an object"),
    ("a.jsonl", '{"id": "a", "words": "rain"}\n', 1, "need a 'text' or a 'title'"),
    ("a.jsonl", GOOD + '{"id": "a", "text": "snow"}\n', 2, "the id 'a' already belongs"),
    ("a.jsonl", '{"id": "2", "text": "a"}\n{"text": "b"}\n', 2, "takes its row number"),
    ("a.jsonl", GOOD + '{"text": "b", "time": "soon"}\n', 2, "the time 'soon' is unreadable"),
    ("a.jsonl", GOOD + '{"text": {"a": 1}}\n', 2, "'text' must be text"),
    ("a.jsonl", GOOD.encode() + b'{"text": "caf\xe9"}\n', 2, "not UTF-8"),
    ("a.jsonl", "", 1, "no stories"),
    ("a.jsonl", " \n\n", 1, "no stories"),
    ("a.json", '[\n{"text": "a"},\n\n{"text": "b",\n "time": "soon"}]', 4, "the time 'soon'"),
    ("a.json", '[\n{"text": "a"},\n{"text": "b"\n', 4, "not valid JSON"),
    ("a.json", "[]", 1, "no stories"),
    ("a.csv", "", 1, "the file is empty"),
    ("a.csv", "News\nid,text\n", 2, "no stories"),
    ("a.csv", "id,words\n1,rain\n", 1, "--column text=NAME"),
    ("a.csv", "text,id,text\na,1,b\n", 1, "two columns are named 'text'"),
    ("a.csv", 'text,date\n"two\nlines",2021-01-01\n\nb,soon\n', 5, "the time 'soon'"),
    ("a.csv", 'text, date\n"two\nlines", 2021-01-01\n\nb, soon\n', 5, "the time 'soon'"),
    ("a.csv", "id,text\n1,rain\n2,rain, then snow\n", 3, "has 3 cells, under 2"),
    ("a.csv", "id,text,cluster\n1,rain,a\n2,ra", 3, "has 2 cells, under 3"),
    ("a.csv", 'id,text\n1,"rain\n2,snow\n', 2, "not closed"),
    ("a.csv", b"id,text\n1,rain\n2,caf\xe9\n", 3, "--encoding"),
    ("a.csv", "id,text\n1,a\n".encode("utf-16-le"), 1, "--encoding"),
    ("a.jsonl.gz", gzip.compress(GOOD.encode())[:-9], None, "cannot be read"),
    ("a.parquet", "id,text\n", None, "not a readable Parquet file"),
    ("a.xlsx", "id,text\n", None, "not a readable xlsx workbook"),
    ("a.xls", "id,text\n", None, "Save it as .xlsx"),
]
BAD_TABLES = [
    ("link", "--pairs", "a\tb\na\ta\n\na\tz\n", 4, "unknown id 'z'"),
    ("link", "--pairs", "a\tc\na\ta\n", 1, "the column 'b' is missing"),
    ("link", "--pairs", "a\tb\tsame\na\ta\tmaybe\n", 2, "not 'maybe'"),
    ("link", "--pairs", "a\tb\n", 2, "no rows"),
    ("link", "--pairs", "", 1, "the file is empty"),
    ("track", "--topics", "topic\tstory\nt\tz\n", 2, "unknown id 'z'"),
    ("track", "--topics", "topic\tstory\n\ta\n", 2, "the column 'topic' is empty"),
]


def refused(cli, words, path, line, cause):
    Path("o").mkdir()
    Path("o/scores.tsv").write_text("earlier")
    result = cli(*words, "--out", "o", "--system", "baseline")
    assert (result.exit_code, result.stdout) == (2, "")
    [message] = result.stderr.splitlines()
    assert message.startswith(f"Error: {path}{f', line {line}' if line else ''}: ")
    assert cause in message
    assert [path.read_text() for path in Path("o").iterdir()] == ["earlier"]


@pytest.mark.parametrize(("name", "content", "line", "cause"), BAD_STORIES)
def test_bad_stories(cli, file, name, content, line, cause):
    path = file(name, content)
    refused(cli, ["new-events", path], path, line, cause)


@pytest.mark.parametrize(("command", "flag", "content", "line", "cause"), BAD_TABLES)
def test_bad_tables(cli, file, command, flag, content, line, cause):
    path = file("table.tsv", content)
    refused(cli, [command, file("a.jsonl", GOOD), flag, path], path, line, cause)


def test_a_missing_file(cli):
    refused(cli, ["new-events", "gone.csv"], "gone.csv", None, "No such file")


def test_a_workbook_error_names_the_row(cli, tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"S": [[], ["text", "date"], [], ["a", "soon"]]})
    refused(cli, ["new-events", path], path, 4, "the time 'soon'")


def test_a_line_far_down_is_counted_across_batches(file):
    path = file("a.jsonl", '{"text": "rain and more rain"}\n' * 50_000 + "\n{oops}\n")
    with pytest.raises(tdt.InputError, match="line 50002: this is not valid JSON"):
        tdt.read(path)


def test_an_unknown_encoding(file):
    with pytest.raises(tdt.InputError, match="unknown encoding 'hex'"):
        tdt.read(file("a.jsonl", GOOD), encoding="hex")


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.jsonl", GOOD + '{"text": "', '"}\n' + GOOD),
        ("a.jsonl", '{"text": "', '"}\n'),
        ("a.json", '[{"text": "', '"}]'),
        ("a.csv", "id,text\n1,", "\n"),
        ("a.csv", "id, text\n1, ", "\n"),
        ("folder/a.txt", "", ""),
    ],
)
def test_story_size_limit(file, name, before, after):
    path = file(name, before + "a" * (tdt.limits.STORY_BYTES + 1) + after)
    with pytest.raises(tdt.InputError, match=r"line \d: a story may take at most 16 MiB"):
        tdt.read(path.parent if name.endswith("txt") else path)


@pytest.mark.parametrize("depth", [65, 100_000])
@pytest.mark.parametrize("form", ["{}\n" + GOOD, "[{}]", "{}"])
def test_nesting_limit(file, depth, form):
    def nested(levels):
        return form.replace("{}", '{"text": "a", "x": ' + "[" * levels + "]" * levels + "}", 1)

    assert "x" in tdt.read(file("a.json", nested(tdt.limits.NESTING))).frame
    with pytest.raises(tdt.InputError, match=r"line 1: .*nested at most 64 deep"):
        tdt.read(file("a.json", nested(depth)))


def test_field_and_column_limits(file):
    with pytest.raises(tdt.InputError, match="at most 1,000 different fields"):
        tdt.read(file("a.jsonl", "".join(f'{{"text": "a", "f{i}": 1}}\n' for i in range(1000))))
    with pytest.raises(tdt.InputError, match="at most 10,000 columns"):
        tdt.read(file("a.csv", "text" + "," * 10_000 + "\na\n"))


def test_expansion_limit(file, tmp_path, monkeypatch):
    monkeypatch.setattr(tdt.limits, "EXPANDED_BYTES", 1 << 20)
    text = "a" * (2 << 20)
    with zipfile.ZipFile(book := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", text)
    pl.DataFrame({"text": [text]}).write_parquet(tmp_path / "a.parquet", statistics=False)
    packed = file("a.csv.gz", gzip.compress(f"text\n{text}".encode()))
    for path in (packed, file("a.xlsx", book.getvalue()), tmp_path / "a.parquet"):
        with pytest.raises(tdt.InputError, match="compressed data may expand to"):
            tdt.read(path)


def test_a_stray_cell_far_from_the_table(tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "rain"])
        sheet.write("ZZ100000", "x")
    with pytest.raises(tdt.InputError, match="column ZZ and row 100,000"):
        tdt.read(path)
