"""Every format, and every way of saving it, gives the stories of the JSON Lines form."""

import gzip
import json
import os
import subprocess
import sys
import threading
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest

import tdt
from formats import FORMATS, workbook, write
from streams import random_stream

ROWS = [
    {"id": "007", "time": "2021-03-04T10:00:00Z", "text": "Flood in Lima, Perú", "topics": ["a"]},
    {"id": "7", "time": "2021-03-05T11:30:00Z", "text": 'It "worsens"; 北京', "topics": ["a"]},
    {"id": "NA", "time": "2021-03-15T09:00:00Z", "text": "Oslo\nvotes", "topics": ["b"]},
    {"id": "1e3", "time": "2021-03-16T09:00:00Z", "text": "Oslo counts", "topics": []},
]
HEADER = "id,time,text,topics"
LINES = [
    '007,2021-03-04T10:00:00Z,"Flood in Lima, Perú",a',
    '7,2021-03-05T11:30:00Z,"It ""worsens""; 北京",a',
    'NA,2021-03-15T09:00:00Z,"Oslo\nvotes",b',
    "1e3,2021-03-16T09:00:00Z,Oslo counts,",
]
BODY = "\n".join(LINES) + "\n"
CLEAN = f"{HEADER}\n{BODY}"
SEMICOLONS = CLEAN.replace(",", ";").replace("Lima;", "Lima,")


def same(stories, rows=ROWS):
    expected = tdt.read(rows)
    assert stories.frame.rows() == expected.frame.rows()
    assert stories.digest == expected.digest


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_gives_the_same_stories(tmp_path, form):
    same(tdt.read(write(ROWS, tmp_path, form)))


@pytest.fixture(scope="module")
def stream_and_scores():
    stream = random_stream(3, 60)
    return stream, [tdt.run(task, stream, system="baseline").scores for task in ("link", "track")]


@pytest.mark.parametrize("form", ["csv", "tsv", "json", "parquet", "xlsx", "folder"])
def test_each_format_gives_the_same_scores(tmp_path, form, stream_and_scores):
    stream, expected = stream_and_scores
    path = write(stream, tmp_path, form)
    assert tdt.read(path).frame["vector"].to_list() == [story["vector"] for story in stream]
    for task, scores in zip(("link", "track"), expected, strict=True):
        assert tdt.run(task, path, system="baseline").scores.equals(scores)


SAVED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": "\r\n".join([HEADER, *LINES, ""]),
    "cr": "\r".join([HEADER, *LINES]),
    "mixed line ends": f"{HEADER}\r\n{BODY}",
    "semicolons": SEMICOLONS,
    "semicolons under a title": "News, March 2021\n\n" + SEMICOLONS,
    "tabs in a csv": SEMICOLONS.replace(";", "\t").replace('""\t', '"";'),
    "sep line": "sep=;\n" + SEMICOLONS,
    "empty rows": f"\n{HEADER}\n\n" + "\n,,,\n  \n".join(LINES) + "\n\n,,,\n",
    "title": f"News export\n\n{CLEAN}",
    "padded title": f"News export,,,\n,,,\n{CLEAN}",
    "export details": f"Title,News\nDate,2021-04-01\n{CLEAN}",
    "header case": f"ID, Time ,TEXT,Topics\n{BODY}",
    "spaces": CLEAN.replace(",", ", ").replace("Lima,  ", "Lima, "),
    "trailing separator": ",\n".join([HEADER, *LINES, ""]),
    "newest first": "\n".join([HEADER, *reversed(LINES)]),
    "totals": CLEAN + "Total,,,4\n",
    "gaps as R writes them": CLEAN.replace("counts,", "counts,NA"),
}


@pytest.mark.parametrize("name", SAVED)
def test_csv_as_people_save_it(file, name):
    same(tdt.read(file("news.csv", SAVED[name])))


def test_a_row_of_units_is_no_story(file):
    stories = tdt.read(file("a.csv", "id,text,views\n,,thousands\ns1,rain,4\n"))
    assert stories.frame.select("id", "views").rows() == [("s1", 4)]
    assert "the first on line 2" in stories.notes[-1]


def test_tsv_without_quoting_keeps_its_quotation_marks(file):
    texts = ['"We won" says Ann', '"Never', 'a 5" nail']
    content = "id\ttext\n" + "".join(f"s{i}\t{text}\n" for i, text in enumerate(texts))
    assert tdt.read(file("a.tsv", content)).frame["text"].to_list() == texts


def test_an_open_quotation_does_not_swallow_the_rows_of_a_tsv(file):
    content = 'id\ttext\n1\t"Never\n2\tplain\n3\tagain"\n'
    with pytest.raises(tdt.InputError, match="line 2: a quotation opens here"):
        tdt.read(file("a.tsv", content))


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030", "utf-8-sig"])
@pytest.mark.parametrize("form", ["csv", "json"])
def test_encodings(tmp_path, encoding, form):
    path = write(ROWS, tmp_path, form)
    path.write_bytes(path.read_bytes().decode().encode(encoding))
    same(tdt.read(path, encoding=encoding))
    if encoding != "utf-8-sig":
        with pytest.raises(tdt.InputError, match=r"line \d+: .*not UTF-8.*--encoding"):
            tdt.read(path)


JSON_FORMS = {
    "one line": json.dumps(ROWS),
    "news API": json.dumps({"status": "ok", "articles": ROWS}),
    "indented feed": json.dumps({"title": "News", "description": "All", "items": ROWS}, indent=2),
    "lines": "\n".join(map(json.dumps, ROWS)),
    "lines with gaps": "\ufeff\r\n" + "\r\n\r\n".join(map(json.dumps, ROWS)),
    "joined files": "".join(f"\ufeff{json.dumps(row)}\n" for row in ROWS),
    "pandas": pd.DataFrame(ROWS).to_json(),
    "by id": json.dumps({r["id"]: {k: v for k, v in r.items() if k != "id"} for r in ROWS}),
    "NaN": json.dumps([row | {"title": float("nan")} for row in ROWS], indent=1),
}


@pytest.mark.parametrize("suffix", ["json", "jsonl", "dat"])
@pytest.mark.parametrize("name", JSON_FORMS)
def test_json_as_programs_write_it(file, name, suffix):
    same(tdt.read(file(f"news.{suffix}", JSON_FORMS[name])))


def test_a_story_with_a_list_of_objects_is_one_story(file):
    story = {"title": "Rain", "text": "It rains", "related": [{"title": "Snow"}, {"title": "Sun"}]}
    assert tdt.read(file("a.json", json.dumps(story))).frame["title"].to_list() == ["Rain"]
    lines = file("a.jsonl", json.dumps({"related": story["related"], **story}) + '\n{"text":"b"}')
    assert tdt.read(lines).frame["text"].to_list() == ["It rains", "b"]


@pytest.mark.parametrize("form", ["jsonl", "json"])
def test_half_an_emoji_is_replaced(file, form):
    story = json.dumps({"text": "cut \ud83d", "topics": ["a\ud83d"]})
    path = file(f"a.{form}", f"{story}\n{story}" if form == "jsonl" else f"[{story},{story}]")
    assert tdt.read(path).frame.select("text", "topics").row(1) == ("cut ?", ["a?"])


def test_workbook_with_a_cover_a_title_and_typed_cells(tmp_path):
    rows = [["News"], [], [None, "ID", "Date", "Body"], [None, 7, datetime(2021, 3, 4, 10), 12]]
    path = workbook(tmp_path / "a.XLSX", {"About": [["Title", "My export"]], "Data": rows})
    expected = [("7", datetime(2021, 3, 4, 10, tzinfo=UTC), "12")]
    assert tdt.read(path).frame.select("id", "time", "text").rows() == expected


def test_several_sheets_need_a_choice(tmp_path):
    sheets = {month: [["id", "text"], [month, "rain"]] for month in ("May", "June")}
    path = workbook(tmp_path / "a.xlsx", sheets)
    with pytest.raises(tdt.InputError, match=r"May, June.*--sheet"):
        tdt.read(path)
    assert tdt.read(path, sheet="June").ids.to_list() == ["June"]
    with pytest.raises(tdt.InputError, match="Did you mean 'June'"):
        tdt.read(path, sheet="Jun")


def test_folder_of_text_files(file, tmp_path):
    for name in ("a/s10.txt", "a/s2.TXT", "b/s1.txt", "README.txt", ".hidden", "__MACOSX/x.txt"):
        file(f"news/{name}", "\ufeffrain")
    file("news/photo.png", b"\x89PNG")
    stories = tdt.read(tmp_path / "news")
    assert stories.frame.select("id", "text").rows() == [
        (i, "rain") for i in ("a/s2", "a/s10", "b/s1")
    ]
    assert stories.notes[0] == "Read 3 text files. Left out 1 of other kinds."
    assert "folder" not in stories.frame
    labelled = tdt.read(tmp_path / "news", columns={"topics": "folder"})
    assert labelled.frame["topics"].to_list() == [["a"], ["a"], ["b"]]


def test_folder_of_tables_is_one_stream(tmp_path):
    write(ROWS[:3], tmp_path, "csv", "day1")
    write(ROWS[1:], tmp_path, "jsonl.gz", "day2")
    same(tdt.read(tmp_path))


def test_an_error_in_a_folder_names_its_file(file, tmp_path):
    file("news/1.json", '{"text": "a"}')
    file("news/2.json", '{"text": "b", "date": "soon"}')
    with pytest.raises(tdt.InputError, match=r"2\.json, line 1: the time 'soon'"):
        tdt.read(tmp_path / "news")


def test_standard_input(tmp_path):
    command = [sys.executable, "-m", "tdt", "convert", "-", "--out", tmp_path / "a.jsonl"]
    subprocess.run(command, input=gzip.compress(CLEAN.encode()), check=True, capture_output=True)
    same(tdt.read(tmp_path / "a.jsonl"))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("form", ["jsonl", "tsv", "parquet", "xlsx"])
def test_a_pipe_is_known_by_its_content(tmp_path, form):
    content = write(ROWS, tmp_path, form).read_bytes()
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[content], daemon=True).start()
    stories = tdt.read(pipe)
    same(stories)
    assert stories.name == str(pipe)


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_name_is_never_a_pattern(tmp_path, form):
    write(ROWS[:1], tmp_path, form, "news1")
    same(
        tdt.read(
            write(ROWS, tmp_path, form, "news[1]", **{"delimiter": ";"} if form == "csv" else {})
        )
    )


def test_data_frames():
    renamed = [
        {"ID": r["id"], "Published": r["time"], "Body": r["text"], "topics": r["topics"]}
        for r in ROWS
    ]
    for frame in (
        pl.DataFrame(renamed),
        pd.DataFrame(renamed),
        pd.DataFrame(renamed).set_index("ID"),
    ):
        same(tdt.read(frame))


def test_own_columns_get_their_numbers_back(file):
    frame = tdt.read(file("a.csv", 'text,n,x,zip,v\na,1,0.5,007,"[1, 2.5]"\nb,,2,12,\n')).frame
    assert frame.select("n", "x", "zip", "v").rows() == [
        (1, 0.5, "007", [1, 2.5]),
        (None, 2, "12", None),
    ]


def test_plain_files_do_not_import_duckdb(tmp_path, file):
    paths = write(ROWS, tmp_path, "csv"), file("pairs.tsv", "a\tb\n7\t007\n")
    code = "import sys, tdt; tdt.listed_pairs(sys.argv[2], tdt.read(sys.argv[1]))"
    code += "; sys.exit('duckdb' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, *paths], check=True)


def test_the_batch_size_changes_nothing(tmp_path, monkeypatch):
    rows = random_stream(5, 80)
    for number, row in enumerate(rows):
        row |= {"late": number} if number > 50 else {}
        row |= {"id": number, "topics": "a;b", 'odd "name"': "x"} if number == 70 else {}
        row |= {"source": None, "topics": [1, "a\0b"]} if number == 30 else {}
    path = write(rows, tmp_path, "jsonl")
    monkeypatch.setattr("tdt_plugins.readers.jsonl.BATCH_BYTES", 900)
    same(tdt.read(path), rows)
