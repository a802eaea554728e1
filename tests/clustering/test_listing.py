"""The list of events, as a table and as a page."""

import random

import polars as pl
import pytest

from browser import opened
from tdt_plugins.clustering import cluster, events

HOSTILE = '=1+1 <script>document.title="run"</script> & "Norvik"'


def report(subject, day, source, title=None):
    draw = random.Random(f"{subject}{day}{source}")
    words = [f"{subject}{draw.choice('abcdefgh')}" for _ in range(60)]
    story = {"id": f"{subject}-{day}-{source}", "time": f"2024-05-{day:02}", "source": source}
    return story | {"title": title or f"About {subject}", "text": " ".join(words)}


def copied(story, source, share=1.0):
    text = story["text"][: int(share * len(story["text"]))]
    return story | {"id": f"{story['id']}-{source}", "source": source, "text": f"{source}: {text}"}


WIRE = report("merger", 2, "wire")
FIRST_DAYS = [
    *(report("flood", day, source) for day, source in [(1, "a"), (2, "b"), (3, "c")]),
    *(report("strike", day, "a", HOSTILE) for day in (1, 2, 3, 4)),
    WIRE,
    *(copied(WIRE, f"paper{i}", 1 - i / 15) for i in range(8)),
    *(copied(report("cookies", 3, "x"), f"site{i}") for i in range(9)),
    report("merger", 3, "b"),
    report("lonely", 4, "a"),
]
LAST_DAY = [report("flood", 9, "d"), report("vote", 9, "a"), report("vote", 9, "b")]


def test_events_rank_by_sources_that_did_not_copy():
    listed = events(cluster(FIRST_DAYS, system="baseline"))
    assert listed.select("event", "stories", "distinct", "sources").rows() == [
        ("flood-1-a", 3, 3, 3),
        ("merger-2-wire", 10, 2, 2),
        ("strike-1-a", 4, 4, 1),
    ]
    first = listed.row(0, named=True)
    assert (first["first"].day, first["last"].day, first["headline"]) == (1, 3, "About flood")
    assert all(term.startswith("flood") for term in first["terms"].split(", "))
    assert len(events(cluster(FIRST_DAYS, system="baseline", min_size=1))) == 5


def test_boilerplate_is_no_event_whatever_site_it_names():
    text = "Page not found on {0}. Search {0}, or go back to the {0} home page."
    sites = [f"{name}.example" for name in ("alpha", "beta", "gamma", "delta")]
    pages = [{"title": site, "text": text.format(site), "source": site} for site in sites]
    result = cluster(pages, system="baseline", threshold=0.001)
    assert (result.scores["event"].n_unique(), len(events(result))) == (1, 0)


def test_tables_of_figures_come_after_a_smaller_event():
    tables = [{"text": f"net shr {i} vs {i + 20} net shr {i + 40} vs {i + 60}"} for i in range(6)]
    stories = [*tables, *({"text": report("flood", day, "a")["text"]} for day in (1, 2))]
    listed = events(cluster(stories, system="baseline", threshold=0.001))
    assert listed.select("distinct", "focus").rows() == [(2, 1.0), (6, 0.0)]


def test_another_day_keeps_the_ids_and_lists_what_changed(cli, jsonl, tmp_path):
    days = jsonl(FIRST_DAYS, "first.jsonl"), jsonl([FIRST_DAYS[-1], *LAST_DAY], "last.jsonl")
    cli("cluster", days[0], "--system", "baseline", "--out", "before")
    result = cli(
        "cluster", *days, "--system", "baseline", "--since", "2024-05-09", "--out", "after"
    )
    assert "1 exact repeat" in result.output
    before, after = ((tmp_path / run / "clusters.tsv").read_text() for run in ("before", "after"))
    assert after.startswith(before)
    listed = pl.read_csv(tmp_path / "after" / "events.tsv", separator="\t")
    assert listed.select("event", "status", "added").rows() == [
        ("flood-1-a", "grown", 1),
        ("vote-9-a", "new", 2),
    ]


@pytest.mark.parametrize(
    "stories", [[{"text": ""}], [{"text": ""}] * 2, [{"title": "北京大雨"}] * 2]
)
@pytest.mark.parametrize("min_size", [1, 2])
def test_a_tiny_undated_stream_is_listed(stories, min_size, tmp_path):
    result = cluster(stories, system="baseline", min_size=min_size, out=tmp_path)
    assert result.scores["event"].n_unique() * (min_size == 1) == len(events(result))
    assert f"Listed: {len(events(result))}" in str(result)


def test_a_headline_is_no_formula(tmp_path):
    cluster(FIRST_DAYS, system="baseline", out=tmp_path)
    assert pl.read_csv(tmp_path / "events.tsv", separator="\t")["headline"][2] == f"'{HOSTILE}"


@pytest.fixture
def chromium(tmp_path):
    cluster(FIRST_DAYS + LAST_DAY, system="baseline", out=tmp_path)
    with opened(tmp_path / "events.html") as browser:
        yield browser


def test_the_page_in_a_browser(chromium):
    def shown(selector):
        return [e for e in chromium.find_elements("css selector", selector) if e.is_displayed()]

    def headlines():
        return [element.text for element in shown("summary")]

    assert headlines() == ["About flood", "About merger", "About vote", HOSTILE]
    assert (chromium.title, chromium.get_log("browser")) == ("Events", [])
    timeline, bars = shown("svg")[0].rect, [bar.rect for bar in shown("tbody tr:first-child rect")]
    places = [(bar["x"] - timeline["x"]) / timeline["width"] for bar in bars]
    assert places == pytest.approx([0, 1 / 8, 2 / 8, 1], abs=0.03)
    shown("summary")[0].click()
    assert len(shown("li")) == 4
    shown("[data-by=start]")[0].click()
    assert headlines()[0] == "About vote"
    shown("#find")[0].send_keys("NORVIK")
    assert headlines() == [HOSTILE]
