"""One small stream, with every action, buffer and measure worked out on paper.

Beta(2, 1) against Beta(1, 2) gives the likelihood ratio L = x / (1 - x). With C1 to C4 of
1, 15, 6 and 2, the expected costs are n: 3L, y: 2L + 4.9, q: L + 10.9 and y+: 19.9. So y starts at
L = 4.9, q at 6 and y+ at 9: the scores 0.8305, 0.8571 and 0.9. Stories are unit vectors at an
angle, and a score is the mean cosine of the angles to the members.
"""

import json
from math import cos, radians, sin

import polars as pl
import pytest

from tdt_plugins.interactive import interactive

SYSTEM = {
    "views": {"angles": {"use": "dense"}},
    "topic_model": "group-average",
    "comparator": {"use": "single-view", "view": "angles"},
}
POLICY = {"on_topic": (2, 1), "off_topic": (1, 2), "action_costs": (1, 15, 6, 2)}
ROWS = [  # 1 January 2024 is a Monday
    ("seed", "01T10:00", 0, True),
    ("a", "01T11:00", 40, True),
    ("b", "01T12:00", -32, False),
    ("c", "01T13:00", 28, True),
    ("d", "02T09:00", -29, False),
    ("e", "02T09:01", 50, False),
    ("f", "03T08:00", 90, False),
    ("g", "05T12:00", 100, True),
    ("h", "05T13:00", 170, False),
]
STORIES = [
    {
        "id": name,
        "time": f"2024-01-{time}",
        "text": name,
        "vector": [cos(radians(angle)), sin(radians(angle))],
        "topics": ["T" if on_topic else "other"],
    }
    for name, time, angle, on_topic in ROWS
]
TOPIC = pl.DataFrame({"topic": ["T"], "story": ["seed"]})


def run(**options):
    return interactive(STORIES, system=SYSTEM, topics=TOPIC, **POLICY | options)


def mean_cosine(*angles):
    return sum(cos(radians(angle)) for angle in angles) / len(angles)


def listed(result):
    shown = result.scores.drop_nulls("rank").sort("visit", "rank")
    visits = shown.partition_by("visit", maintain_order=True)
    return [[f"{s} {a}" for s, a in visit.select("story", "action").rows()] for visit in visits]


def test_the_bands_are_where_the_cost_lines_cross():
    bands = run().record["task"]["policy"]["from_score"]
    assert bands == pytest.approx({"y": 4.9 / 5.9, "q": 6 / 7, "y+": 0.9})


def test_a_story_at_a_time():
    # a 0.766 n; b 0.848 y; c 0.883 q, yes. Against 0 and 28: d 0.710 n; e 0.785 n.
    result = run()
    assert result.scores["action"].to_list() == ["n", "y", "q", "n", "n", "n", "n", "n"]
    assert result.scores["answer"].drop_nulls().to_list() == ["yes"]
    assert result.scores["score"][3] == pytest.approx(mean_cosine(29, 57))
    assert result.metrics["actual_cost"] == pytest.approx(2 / 3 + 4.9 / 5)


def test_a_buffer_is_rescored_after_each_answer():
    # Tuesday's buffer is a to d, with c 0.883, d 0.875 and b 0.848 listed. Once c is in, a rises to
    # 0.872, and b and d fall out. With a in too, Wednesday's e scores 0.852.
    result = run(schedule="daily")
    assert listed(result) == [["c q", "a q"], ["e y"]]
    expected = [(40, 12), (32, 60, 72), (28,), (29, 57, 69), (50, 22, 10)]
    assert result.scores["score"][:5].to_list() == pytest.approx(
        [mean_cosine(*a) for a in expected]
    )
    measures = {
        "actual_cost": 1 / 3 + 4.9 / 5,
        "judged": 2,
        "examined": 3,
        "activity": 2 / 3,
        "buffer_precision": 1,
        "visits": 5,  # Tuesday to Friday, and the Monday that g and h wait for
        "n_off_topic": 4,
        "n_on_topic": 1,
        "y_off_topic": 1,
        "y_on_topic": 0,
        "q_off_topic": 0,
        "q_on_topic": 2,
        "t11su": ((2 - 0.5) / 3 + 0.5) / 1.5,
        "t11f": 1.25 * 2 / (3 + 0.25 * 3),
        "tdt2004_utility": ((2 - 0.1) / 3 + 0.5) / 1.5,
    }
    assert {name: result.metrics[name] for name in measures} == pytest.approx(measures)


def test_questions_last():
    result = run(schedule="daily", order="y+,y,q,score")
    assert listed(result) == [["b y", "c q", "a q"], ["e y"]]
    assert result.metrics["buffer_precision"] == pytest.approx((1 / 2 + 2 / 3) / 2)


def test_the_least_certain_story_comes_first():
    # Even odds need L = 49, a score of 0.98, so here the highest score is the least certain.
    assert listed(run(schedule="daily", order="uncertainty"))[0][0] == "c q"
    # With a prior of 0.5 and the same weights they need 0.5, and the lowest one is.
    costs = {"miss": 1, "false_alarm": 4.9, "prior": 0.5}
    assert listed(run(schedule="daily", order="uncertainty", costs=costs))[0][:2] == ["b y", "d q"]


def test_stories_left_unread_count_as_no():
    result = run(schedule="daily", order="y+,y,q,score", user={"use": "stops-after", "n": 1})
    assert listed(result) == [["b y", "c q", "d q"]]
    assert result.scores.filter(decision="YES")["story"].to_list() == ["b"]
    assert (result.metrics["examined"], result.metrics["judged"]) == (1, 0)
    assert result.metrics["actual_cost"] == pytest.approx(1 + 4.9 / 5)
    assert result.metrics["buffer_precision"] is None


def test_an_unanswered_question_is_a_yes_that_may_not_adapt():
    # y+ beats y from L = 15 / 2, a score of 0.882. So a, at 0.872, stays out, and e is 0.785.
    result = run(schedule="daily", user="answers-at-most", user_settings={"n": 1})
    assert listed(result) == [["c q", "a q"]]
    assert result.scores.filter("adapted")["story"].to_list() == ["c"]
    assert (result.metrics["examined"], result.metrics["judged"]) == (2, 1)


def test_the_time_zone_moves_the_visits():
    # 9:00 in Auckland is 20:00 UTC of the day before, so d misses the first visit.
    result = run(schedule="daily", time_zone="Pacific/Auckland", mode="simple")
    assert listed(result) == [["c y", "b y"], ["d y"]]
    assert listed(run(schedule="daily", mode="simple")) == [["c y", "d y", "b y"]]


def test_the_files_are_marked_as_an_oracles(tmp_path):
    run(out=tmp_path)
    assert json.loads((tmp_path / "metrics.json").read_text())["oracle"] is True
    header = (tmp_path / "scores.tsv").read_text().partition("\n")[0].split("\t")
    assert header[:5] == ["topic", "story", "score", "decision", "action"]
