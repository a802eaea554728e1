import polars as pl
import pytest

import tdt

SYSTEM = {"extends": "roi-pruning", "rescorers": {"decay": "time-decay", "roi": "roi-penalty"}}
STORY = "synthetic-150"


def test_a_new_event_decision():
    found = tdt.explain("synthetic", STORY, system=SYSTEM)

    def row(system):
        return tdt.new_events("synthetic", system=system).scores.filter(story=STORY).row(0)[1:]

    assert (found.score, found.decision, found.stories["id"][1]) == row(SYSTEM)
    assert found.steps["step"].to_list() == [
        "comparator",
        "with views.words.filters.prune",
        "with rescorers.decay",
        "with rescorers.roi",
    ]
    scores = found.steps["score"].gather([0, 1, 3]).to_list()
    assert scores == [row(system)[0] for system in ("baseline", "roi-pruning", SYSTEM)]
    similarity, terms = found.views["words"]
    assert terms["contribution"].sum() == pytest.approx(similarity, rel=1e-5)
    assert "roi" in found.stories


def test_a_link_and_a_tracked_topic():
    a, b, score = tdt.link("synthetic", system=SYSTEM).scores.row(3)[:3]
    assert tdt.explain("synthetic", a, other=b, system=SYSTEM).score == score
    options = {"system": SYSTEM, "nt": 2, "settings": {"adaptation.threshold": 0.1}}
    scores = tdt.track("synthetic", **options).scores.filter(pl.col("score") > 0)
    topic, story, score, decision = scores.row(200)
    found = tdt.explain("synthetic", story, topic=topic, **options)
    assert (found.score, found.decision) == (score, decision)
    assert topic in found.stories["topics"][1]


def test_the_command(cli):
    output = cli("explain", "synthetic", "--story", STORY, "--system", "soundex").output
    assert all(words in output for words in ("nearest", "View sounds", "contribution"))
    assert "No earlier story" in cli("explain", "synthetic", "--story", "synthetic-1").output
    for more in (["nobody"], [STORY, "--topic", "none"], ["synthetic-1", "--topic", "event-9"]):
        assert cli("explain", "synthetic", "--story", *more).exit_code == 2


def test_the_encoding_holds_for_the_topics_file(tmp_path):
    (topics := tmp_path / "topics.tsv").write_text("topic\tstory\nété\tsynthetic-1\n", "cp1252")
    options = {"topics": topics, "encoding": "cp1252", "system": "baseline"}
    assert tdt.explain("synthetic", STORY, topic="été", **options).topic == "été"
