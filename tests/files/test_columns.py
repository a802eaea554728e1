"""Column names, labels and languages."""

import polars as pl
import pytest

import tdt

DAY = "2023-03-09 14:00:00+00:00"


def fields(rows, *names, **options):
    return tdt.read(rows, **options).frame.select(names).rows()


@pytest.mark.parametrize(
    "row",
    [
        {"Headline": "T", "BODY": "B", "Published": "2023-03-09T14:00Z"},
        {"title": "T", "content": "B", "description": "no", "publishedAt": "2023-03-09T14:00:00Z"},
        {"title": "T", "text": None, "maintext": "B", "date_publish": "2023-03-09 14:00:00"},
        {"title": "T", "text": "B", "Publish Date": "2023-03-09 14:00", "date": "2024-01-01"},
        {"title": "T", "text": "B", "seendate": "20230309T140000Z"},
        {"title": "T", "text": "B", "Date": "9 March 2023", "Time": "2:00 PM"},
    ],
)
def test_usual_names(row):
    [(title, text, time)] = fields([row], "title", "text", "time")
    assert (title, text, str(time)) == ("T", "B", DAY)


def test_records_may_name_one_field_differently():
    rows = [{"text": "a"}, {"Text": "b"}, {"body": "c"}]
    assert fields(rows, "text") == [("a",), ("b",), ("c",)]


def test_urls_stand_in_for_ids():
    rows = [{"url": u, "title": t} for u, t in [("u", "a"), ("u", "a"), ("u", "b"), ("", "c")]]
    assert fields(rows, "id", "title") == [("u", "a"), ("u#2", "b"), ("4", "c")]
    assert tdt.read(rows, columns={"id": ""}).ids.to_list() == ["1", "2", "3", "4"]
    assert tdt.read([{"id": "x", "url": "u", "title": "a"}]).ids.to_list() == ["x"]


def test_a_run_prints_its_columns_and_a_flag_maps_the_others(cli, file):
    path = file("a.csv", "Ref,Words,text,When\nx,rain fell,other,2021-01-01\n")
    flags = ["--column", "id=ref", "--column", "text=Words", "--column", "time=When"]
    result = cli("new-events", path, "--out", "o", "--system", "baseline", *flags)
    assert "Columns: id = Ref, time = When, text = Words." in result.stdout
    assert fields(path, "text", "original_text", columns={"text": "Words"}) == [
        ("rain fell", "other")
    ]


def test_training_stories_need_not_have_the_mapped_column(file):
    path = file("a.csv", "Words\nrain fell\n")
    result = tdt.new_events(path, system="baseline", train="synthetic", columns={"text": "Words"})
    assert result.record["data"]["train"]["labelled"] > 0


def test_misspelt_mappings():
    with pytest.raises(tdt.InputError, match=r"unknown column 'Word'. Did you mean 'Words'"):
        tdt.read([{"Words": "a", "text": "b"}], columns={"text": "Word"})
    with pytest.raises(tdt.InputError, match=r"unknown field 'txt'. Did you mean 'text'"):
        tdt.read([{"Words": "a"}], columns={"txt": "Words"})


@pytest.mark.parametrize("columns", [None, {"topics": "gold"}, {"topics": ""}])
def test_no_column_of_labels_reaches_components(columns, tmp_path):
    row = {"text": "a", "Cluster": "secret 1", "event_id": "secret 2", "CATEGORY": "secret 3"}
    row |= {"gold": "secret 4", "topics": "secret 5"} if columns == {"topics": "gold"} else {}
    stories = tdt.read([row], columns=columns)
    converted = tmp_path / "a.jsonl"
    tdt.convert(stories, converted)
    for each in (stories, tdt.read(converted), tdt.read([stories, stories])):
        assert str(each.frame.rows()).count("secret") == len(row) - 1
        assert "secret" not in str(each.without_labels().frame.rows())


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("a", ["a"]),
        (" a ", ["a"]),
        ("e\u0301", ["é"]),
        ("a; b", ["a", "b"]),
        ("a|b|a", ["a", "b"]),
        ("Paris, Texas", ["Paris, Texas"]),
        ('["a;", "b"]', ["a;", "b"]),
        ("['a', \"b's\"]", ["a", "b's"]),
        ("['a' 'b']", ["a", "b"]),
        ("[1, 2]", ["1", "2"]),
        ("[]", []),
        ("[Live] a", ["[Live] a"]),
        ("NA", []),
        (0, ["0"]),
        (12.0, ["12"]),
        ("12.0", ["12"]),
        (["NA", 1, None, "a;b"], ["NA", "1", "a;b"]),
    ],
)
def test_labels_in_a_cell(cell, labels):
    assert fields([{"text": "x", "topics": cell}], "topics") == [(labels,)]


def test_a_cell_is_split_whatever_its_neighbours_hold():
    rows = [{"text": "x", "topics": "a;b"}, {"text": "y", "topics": ["c"]}]
    assert fields(rows, "topics") == [(["a", "b"],), (["c"],)]


def test_a_cluster_is_a_single_label():
    assert fields([{"text": "x", "cluster": "a;b"}], "topics") == [(["a;b"],)]


def test_commas_between_labels_need_the_flag():
    rows = [{"text": "x", "topics": "a"}, {"text": "y", "topics": "a,b"}]
    with pytest.raises(tdt.InputError, match=r"row 2: 'a,b' .*--label-separator"):
        tdt.read(rows)
    assert fields(rows, "topics", label_separator=",")[1] == (["a", "b"],)
    assert fields(rows, "topics", label_separator="")[1] == (["a,b"],)


def test_labels_that_look_alike_are_pointed_out():
    stories = tdt.read([{"text": "x", "cluster": label} for label in ("Flood", "vote", "flood.")])
    assert "'Flood' and 'flood.' look alike" in stories.notes[-1]


def test_several_categories_are_joined():
    rows = [{"text": "x", "category": ["a", "b"]}]
    assert fields(rows, "category") == fields(pl.DataFrame(rows), "category") == [("a;b",)]


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("en", ["en", "EN", "eng", "English", " english ", "en-GB", "en_US"]),
        ("zh", ["zh", "zho", "chi", "cmn", "Chinese", "Mandarin", "zh-Hans"]),
        ("ar", ["ar", "ara", "arb", "ARABIC"]),
        ("de", ["ger", "deu", "German"]),
        ("no", ["nb", "nob", "Norwegian"]),
        ("he", ["iw", "heb"]),
        ("elvish", ["Elvish"]),
        (None, ["", "und", "unknown", "NA", None]),
    ],
)
def test_one_code_for_each_language(code, names):
    assert set(fields([{"text": "x", "language": name} for name in names], "language")) == {(code,)}
