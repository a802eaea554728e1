"""TREC's files and the commands, as a user meets them."""

import gzip
import json
from pathlib import Path

import pytest

import tdt
from streams import texts
from tdt_plugins import retrieval
from tdt_plugins.retrieval.queries import read_queries

DOCUMENTS = """<DOC>
<DOCNO> AP-1 </DOCNO>
<FILEID>AP-NR-02</FILEID>
<HEAD>Volcano wakes</HEAD>
<BYLINE>By A. Writer</BYLINE>
<TEXT>
<P>Ash fell on R&amp;D labs.</P>
<P>Prices < 5 held.</P>
</TEXT>
<TEXT>More lava.</TEXT>
</DOC>
<doc><docno>2</docno>
the café election was close
</doc>
"""
TOPICS = """<top>
<head> Tipster Topic Description
<num> Number: 051
<title> Topic: volcano
<desc> Description:
A close
election.
<narr> Narrative:
Lava is not relevant.
</top>
"""


@pytest.fixture
def files(cli):
    Path("d.trec").write_text(DOCUMENTS, "utf-8")
    Path("topics").write_text(TOPICS)
    Path("qrels").write_text("51 0 AP-1 1\n51 0 2 0\n")


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("d.trec", DOCUMENTS.encode()),
        ("d.trec", DOCUMENTS.replace("\n", "\r\n").encode("utf-8-sig")),
        ("d.trec.gz", gzip.compress(DOCUMENTS.encode(), mtime=0)),
    ],
    ids=["plain", "windows", "gzip"],
)
def test_trec_documents(name, saved, tmp_path):
    (tmp_path / name).write_bytes(saved)
    first, second = tdt.read(tmp_path / name).frame["id", "title", "text", "byline"].rows()
    assert (first[0], first[1], first[3]) == ("AP-1", "Volcano wakes", "By A. Writer")
    assert first[2] == "Ash fell on R&D labs.\n\nPrices < 5 held.\n\nMore lava."
    assert second == ("2", None, "the café election was close", None)


@pytest.mark.parametrize(
    "content",
    [
        "<top><num>7</num><title>\nbig storm\n</title></top>",
        '<topics><topic number="7"><query>big storm</query></topic></topics>',
        "id\ttitle\n7\tbig storm\n",
        "qid,query\n7,big storm\n",
        "7\tbig storm\r\n\r\n",
        '{"_id": 7, "text": "big storm", "metadata": {}}\n',
    ],
)
def test_query_formats(content, tmp_path):
    (path := tmp_path / ("q.csv" if content.startswith("qid") else "q")).write_text(content)
    assert read_queries(path).frame["id", "title"].rows() == [("7", "big storm")]


def test_a_topics_other_fields_are_classes_that_it_may_want(tmp_path):
    topic = "<topic><number>H-1</number><title>x</title><metadata><genre>other</genre></metadata>"
    (tmp_path / "q").write_text(topic + "</topic>")
    assert read_queries(tmp_path / "q").frame["id", "genre"].rows() == [("H-1", "other")]


@pytest.mark.parametrize(
    ("fields", "found"), [("title", {"AP-1"}), ("description", {"2"}), ("both", {"AP-1", "2"})]
)
def test_topic_fields(files, fields, found):
    assert set(retrieval.search("d.trec", "topics", topic_fields=fields).scores["story"]) == found


def test_search_then_evaluate_and_pool(files, cli):
    search = "search", "d.trec", "--queries", "topics", "--out", "out"
    assert cli(*search, "--qrels", "qrels", "--passages", "--set", "ranker.b=0.5").exit_code == 0
    assert Path("out/run.trec").read_text().startswith("51 Q0 2 1 ")
    assert Path("out/passages.trec").read_text().splitlines()[0].endswith("tdt-bm25 0 27")
    assert json.loads(Path("out/run.json").read_text())["task"]["ranker"]["b"] == 0.5
    assert Path("out/precision-recall.png").stat().st_size

    assert cli(*search, "--qrels", "qrels").exit_code == 0
    assert json.loads(Path("out/metrics.json").read_text())["map"] == 0.5
    assert "0.5000" in cli("evaluate-run", "out/run.trec", "--qrels", "qrels").stdout
    assert "1 relevant, 0 not judged" in cli("pool", "out/run.trec", "--qrels", "qrels").stdout

    assert cli(*search).exit_code == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["run.json", "run.trec"]


def test_one_query_prints_snippets_that_stay_text(cli, jsonl):
    text = "filler " * 50 + "two volcanoes \x1b[2J erupted " + "filler " * 50
    printed = cli("search", jsonl(texts(text, "calm")), "--query", "volcano erupts").stdout
    assert "...filler filler filler two [volcanoes]" in printed
    assert "[erupted]" in printed
    assert "\x1b" not in printed


def test_ids_with_spaces_keep_the_run_readable(tmp_path):
    stories = texts("storm", id=["a b"])
    result = retrieval.search(stories, {"q 1": "storm"}, qrels=[("q 1", "a b", 1)])
    result.task.write(result.scores, result.stories, tmp_path)
    assert (tmp_path / "run.trec").read_text().startswith("q%201 Q0 a%20b 1 ")
    assert result.metrics["map"] == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.trec", DOCUMENTS[:-8], "d.trec, line 12: this <DOC> is never closed"),
        ("d.trec", DOCUMENTS.replace("<docno>2</docno>", ""), "line 12: this document has no"),
        ("d.trec", DOCUMENTS.replace("<doc>", ""), "line 1: the document after this one"),
        ("topics", TOPICS * 2, "topics, line 11: the id '051' already belongs"),
        ("topics", TOPICS[:-8], "topics, line 1: this <top> is never closed"),
        ("topics", "51\tstorm\n52\t\n", "topics, line 2: the query '52' has no title"),
        ("topics", "", "topics, line 1: there are no queries"),
        ("qrels", "51 0 2 1\n\n51 0 2\n", "qrels, line 3: expected the 4 columns"),
        ("qrels", "51 0 2 yes\n", "qrels, line 1: the grade 'yes' is not a number"),
        ("qrels", "51 0 2 0.5\n", "qrels, line 1: the grade '0.5' is not a whole"),
        ("qrels", "51 0 2 1\n51 0 2 0\n", "line 2: the document '2' already has another grade"),
        ("qrels", "51 0 2 1 5 0\n", "qrels, line 1: a passage needs"),
        ("qrels", "51 Q0 2 1 0.5 tag\n", "qrels, line 1: the offset '0.5'"),
        ("qrels", "52 0 2 1\n", "qrels: none of the queries is judged"),
        ("qrels", "51 0 9 1\n", "qrels: none of the documents is judged"),
        ("qrels", "51 0 2 ?\n", "qrels: no document has a grade yet"),
    ],
    ids=lambda value: value[-20:],
)
def test_mistakes_name_the_file_the_line_and_the_cause(files, cli, name, content, message):
    Path(name).write_text(content, "utf-8")
    result = cli("search", "d.trec", "--queries", "topics", "--qrels", "qrels", "--out", "out")
    assert result.exit_code == 2
    assert message in result.stderr
    assert not Path("out").exists()


def test_a_folder_of_old_files_without_extensions(cli):
    Path("disk").mkdir()
    Path("disk/AP880212").write_text(DOCUMENTS, "latin-1")
    Path("topics").write_text("7\tcafé\n", "latin-1")
    search = "search", "disk/AP880212", "--queries", "topics", "--out", "out"
    assert "line 13: the text is not UTF-8" in cli(*search).stderr
    assert cli("search", "disk", *search[2:], "--encoding", "latin-1").exit_code == 0
    assert Path("out/run.trec").read_text().startswith("7 Q0 2 1 ")


def test_a_study_varies_the_tasks_parts_and_sees_changed_judgments(files):
    study = {
        "corpora": {"tiny": {"stories": "d.trec"}},
        "tasks": {"search": {"queries": "topics", "qrels": "qrels"}},
        "add_one": {"title": {"task": {"topic_fields": "title"}}},
    }
    assert tdt.ablate(study, jobs=1)["map"].to_list() == [0.5, 1]
    Path("qrels").write_text("51 0 2 1\n")
    assert tdt.ablate(study, jobs=1)["map"].to_list() == [1, 0]


def test_labels_judge_the_queries_only_on_request():
    stories = texts("storm storm", "storm now", topics=[["2"], ["1"]])
    assert retrieval.search(stories, ["storm"]).metrics is None
    assert retrieval.search(stories, ["storm"], qrels="labels").metrics["map"] == 0.5


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", "My report,\n,\nid,title\n3,storm\n7,vote\n"),
        ("q.csv", "sep=,\nid,title\n3,storm\n7,vote\n"),
        ("q.tsv", "# Exported today\nid\ttitle\n3\tstorm\n7\tvote\n"),
        ("q.tsv", '"3"\tstorm\n"7"\tvote\n'),
        ("q.json", '[\n  {"id": 3, "title": "storm"},\n  {"id": 7, "title": "vote"}\n]\n'),
    ],
)
def test_queries_keep_their_ids_however_the_file_was_saved(name, content, tmp_path):
    (tmp_path / name).write_text(content)
    found = read_queries(tmp_path / name).frame["id", "title"]
    assert found.rows() == [("3", "storm"), ("7", "vote")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        *((f"3{gap}storm\n7{gap}vote\n", "line 1: the lines begin with numbers") for gap in ",;: "),
        ("# Exported today\n3\tstorm\n7\tvote\n", "line 1: the query '# Exported today' has no"),
        ('// mine\n{"id": 3, "title": "storm"}\n', "line 1: this is not a JSON object"),
    ],
)
def test_a_query_file_with_ids_is_never_numbered_afresh(content, message, tmp_path):
    (tmp_path / "q").write_text(content)
    with pytest.raises(tdt.InputError, match=message):
        retrieval.search(texts("storm"), tmp_path / "q")


def test_plain_queries_may_hold_numbers(tmp_path):
    (tmp_path / "q").write_text("covid-19 cure\ncovid-19, again\n")
    found = read_queries(tmp_path / "q").frame["title"]
    assert found.to_list() == ["covid-19 cure", "covid-19, again"]


def test_a_querys_text_counts_beside_its_title():
    found = retrieval.search(texts("storm", "vote"), [{"title": "storm", "text": "vote"}])
    assert found.scores.height == 2
