"""The contract's input rules: ids, stream order, repeats, several files, and the digest."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdt
from formats import write


def story(name, day=None, **more):
    return {"id": name, "text": f"about {name}", "time": day and f"2021-01-{day:02}", **more}


def order(*stories):
    return "".join(tdt.read(list(stories)).ids)


def test_stories_go_by_time_and_equal_times_keep_their_order():
    assert order(story("c", 3), story("b", 1), story("a", 1), story("d", 2)) == "badc"


def test_an_undated_story_follows_the_one_before_it_in_the_file():
    assert order(story("x"), story("b", 2), story("y"), story("a", 1), story("z")) == "xazby"


def test_a_time_without_a_zone_is_utc():
    clocks = {"a": "12:00", "b": "13:00+02:00", "c": "07:30-05:00"}
    assert order(*(story(k) | {"time": f"2021-01-01T{v}"} for k, v in clocks.items())) == "bac"


@given(st.lists(st.none() | st.integers(1, 5), min_size=1, max_size=40))
def test_stream_order_is_a_stable_sort(days):
    keys = []
    for day in days:
        keys.append(day or (keys[-1] if keys else 0))
    read = tdt.read([story(str(i), day) for i, day in enumerate(days)])
    assert read.ids.cast(int).to_list() == sorted(range(len(days)), key=keys.__getitem__)


def test_a_missing_id_is_the_row_number(file):
    path = file(
        "a.jsonl", '{"text":"a","time":"2021-01-02"}\n\n{"text":"a","id":null,"time":"2021-01-01"}'
    )
    assert tdt.read(path).ids.to_list() == ["2", "1"]
    assert len(tdt.read([{"text": "same"}] * 3)) == 3


def test_any_field_may_be_null_and_other_columns_are_kept():
    rows = [dict.fromkeys(tdt.STANDARD_COLUMNS) | {"own": {"a": 1}}, {"title": "Rain", "n": 2}]
    frame = tdt.read(rows).frame
    assert frame.select("own", "n", "topics").rows() == [('{"a":1}', None, []), (None, 2, [])]


def test_an_empty_story_is_no_error_and_titles_count_as_text():
    rows = [{"text": ""}, {"title": "Lima flood"}, {"text": "Lima flood"}]
    scores = tdt.new_events(rows, system="baseline").scores
    assert scores["decision"].to_list() == ["NO", "YES", "NO"]


def test_a_horizon_on_an_undated_stream_is_an_error():
    rows = [story(name, topics=["t"]) for name in "abc"]
    with pytest.raises(tdt.InputError, match="needs times"):
        tdt.track(rows, system="baseline", horizon_days=3)


def test_deferral_counts_neighbouring_source_files():
    stories = tdt.read([story(str(i), file=name) for i, name in enumerate("aabca")])
    assert stories.deadlines(1).tolist() == [1, 1, 2, 3, 4]
    assert stories.deadlines(2).tolist() == [2, 2, 3, 4, 4]


def test_exact_repeats_are_dropped_and_counted():
    stories = tdt.read([story("a", 1, crawl=1), story("b", 2), story("a", 1, crawl=2)])
    assert stories.ids.to_list() == ["a", "b"]
    assert "Dropped 1 exact repeats." in stories.notes


def test_commands_take_several_files(cli, tmp_path):
    rows = [story(name, day, title="") for day, name in enumerate("abcd", 1)]
    late, early = write(rows[1:], tmp_path, "csv"), write(rows[:3], tmp_path, "jsonl")
    result = cli("new-events", late, early, "--out", "o", "--system", "baseline")
    assert "Read 4 stories" in result.stdout and "Dropped 2 exact repeats." in result.stdout
    assert pl.read_csv("o/scores.tsv", separator="\t")["story"].to_list() == list("abcd")


def test_row_numbers_run_on_so_that_a_new_file_changes_no_id(file):
    days = [
        file(f"{i}.csv", "\n".join(["text", *texts]))
        for i, texts in enumerate(["abb", "bbbc", "cd"])
    ]
    expected = [("1", "a"), ("2", "b"), ("3", "b"), ("6", "b"), ("7", "c"), ("9", "d")]
    for count, kept in ((1, 3), (2, 5), (3, 6)):
        assert tdt.read(days[:count]).frame.select("id", "text").rows() == expected[:kept]
    nested = tdt.read([tdt.read(days[:2]), days[2]])
    assert nested.frame.select("id", "text").rows() == expected
    assert "Dropped 3 exact repeats." in nested.notes


def test_a_page_that_changed_in_a_later_file_is_a_new_story(file):
    days = [file("1.csv", "url,title\nu,a\n"), file("2.csv", "url,title\nu,b\nu,a\n")]
    assert tdt.read(days).frame.select("id", "title").rows() == [("u", "a"), ("u#2", "b")]


def test_one_id_for_different_stories_in_two_files(file):
    days = [file("1.csv", "id,text\n1,a\n"), file("2.csv", "id,text\n2,b\n1,c\n")]
    with pytest.raises(tdt.InputError, match=r"2\.csv, line 3: the id '1' .*1\.csv.*--column id="):
        tdt.read(days)
    assert tdt.read(days, columns={"id": ""}).ids.to_list() == ["1", "2", "3"]


def test_the_digest_is_fixed_and_tells_content_apart():
    rows = [story("a", 1, topics=["t"], vector=[0.5, 1.0], n=1), story("b")]
    assert tdt.read(rows).digest == "fb3370b0d03520412dd61934654ca996"
    changes = [
        *({"text": "about A"}, {"title": ""}, {"time": "2021-01-01T00:00:01"}, {"n": 2}),
        *({"topics": ["t", "u"]}, {"topics": []}, {"vector": [1.0, 0.5]}, {"m": 1}, {}),
    ]
    assert len({tdt.read([rows[0] | change, rows[1]]).digest for change in changes}) == len(changes)
    moved = [[{"text": a}, {"text": b}] for a, b in (("a\nb", "c"), ("a", "b\nc"))]
    assert tdt.read(moved[0]).digest != tdt.read(moved[1]).digest
