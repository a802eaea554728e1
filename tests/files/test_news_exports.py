"""What news APIs and scrapers write."""

import json

import polars as pl
import pytest

import tdt

ARTICLE = {"url": "https://a.example/1", "title": "Flood", "seendate": "20230309T140000Z"}


def saved(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("quiet.json", {}),
        ("quiet.json", []),
        ("quiet.json", {"status": "ok", "articles": []}),
        ("quiet.jsonl", ""),
        ("quiet.csv", "url,title,seendate\n"),
    ],
)
def test_a_day_without_news_is_left_out_with_a_note(tmp_path, name, content):
    busy, quiet = saved(tmp_path / "busy.json", [ARTICLE]), saved(tmp_path / name, content)
    for source in ([busy, quiet], [quiet, busy]):
        stories = tdt.read(source)
        assert stories.ids.to_list() == [ARTICLE["url"]]
        assert name in stories.notes[-1]
    for source in (quiet, [quiet, quiet]):
        with pytest.raises(tdt.InputError, match="there are no stories"):
            tdt.read(source)


def test_objects_without_fields_are_refused(tmp_path):
    for source in ([{}], saved(tmp_path / "a.json", [{}, {}])):
        with pytest.raises(tdt.InputError, match="stories need a 'text' or a 'title'"):
            tdt.read(source)


@pytest.mark.parametrize("story", [ARTICLE, {"title": "Flood", "maintext": None}])
def test_a_story_without_text_is_not_replaced_by_its_images(tmp_path, story):
    file = saved(tmp_path / "a.json", story | {"images": [{"title": "A bridge"}]})
    assert tdt.read(file).frame["title"].to_list() == ["Flood"]


def test_a_dated_feed_is_read_as_its_entries(tmp_path):
    file = saved(tmp_path / "a.json", {"title": "Feed", "date": "2023-03-10", "entries": [ARTICLE]})
    assert tdt.read(file).frame["title"].to_list() == ["Flood"]


def test_a_source_object_gives_its_name():
    sources = [{"id": None, "name": "BBC"}, {"id": "bbc", "name": "BBC"}, None]
    rows = [{"title": "Flood", "source": source} for source in sources]
    for source in (rows, pl.DataFrame(rows)):
        assert tdt.read(source).frame["source"].to_list() == ["BBC", "BBC", None]


def test_a_time_of_day_joins_any_usual_column_of_dates(tmp_path):
    file = saved(tmp_path / "a.csv", "Text,Published Date,Time\na,2021-01-02,10:05\n")
    assert tdt.read(file).frame["time"][0].isoformat() == "2021-01-02T10:05:00+00:00"


def test_an_unreadable_time_names_the_flag():
    with pytest.raises(tdt.InputError, match="--column time=NAME"):
        tdt.read([{"text": "a", "published": True, "date": "2021-01-02"}])


def test_a_converted_archive_joins_a_day_that_overlaps_it(tmp_path):
    later = ARTICLE | {"url": "https://a.example/2"}
    tdt.convert(saved(tmp_path / "1.json", [ARTICLE]), out=tmp_path / "archive.jsonl")
    stories = tdt.read([tmp_path / "archive.jsonl", saved(tmp_path / "2.json", [ARTICLE, later])])
    assert stories.ids.to_list() == [ARTICLE["url"], later["url"]]
    assert stories.origin.repeats == 1


@pytest.mark.parametrize("out", ["out", "."])
def test_output_in_the_stories_folder_is_not_read_as_stories(tmp_path, out):
    (tmp_path / "sport").mkdir()
    for name in ("a", "b", "sport/run"):
        saved(tmp_path / f"{name}.json", {"text": f"flood {name}"})
    tdt.new_events(tmp_path, system="baseline", out=tmp_path / out)
    assert tdt.read(tmp_path).ids.to_list() == ["a", "b", "sport/run"]
