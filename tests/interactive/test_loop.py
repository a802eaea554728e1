"""The tracker against a plain one that rescores everything at every step, and its guarantees."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from itertools import groupby

import numpy as np
import polars as pl
import pytest
from scipy.stats import beta

import tdt
from streams import PLAIN, random_stream, scorer_for
from tdt_plugins.interactive import interactive
from tdt_plugins.interactive.task import InteractiveTracking

STORIES = random_stream(3, count=320)
SETTINGS = PLAIN | {"topic_model": "group-average"}
POLICY = {"on_topic": (2.0, 8.0), "off_topic": (0.8, 16.0), "action_costs": (1.0, 60.0, 8.0, 2.0)}
TOPICS = pl.DataFrame(
    {"topic": [story["topics"][0] for story in STORIES[:4]], "story": ["s0", "s1", "s2", "s3"]}
).unique("topic", maintain_order=True)
ALLOWED = {"simple": "n y", "adaptive": "n y y+", "filtering": "n q", "interactive": "n y q y+"}
ORDERS = ["time", "score", "uncertainty"] + [
    f"{actions},{key}" for actions in ("q,y+,y", "y+,y,q", "y+,q,y") for key in ("time", "score")
]


def run(stories=STORIES, **options):
    options = {"settings": SETTINGS, "topics": TOPICS, "system": "baseline"} | POLICY | options
    return interactive(stories, **options)


@cache
def cosines():
    a, b = np.indices((len(STORIES),) * 2).reshape(2, -1)
    return scorer_for(STORIES, PLAIN).pairs(a, b).reshape(len(STORIES), -1)


def likelihoods(scores):
    inside = np.clip(scores, 1e-9, 1 - 1e-9)
    return beta.pdf(inside, *POLICY["on_topic"]), beta.pdf(inside, *POLICY["off_topic"])


def cheapest(scores, allowed):
    (c1, c2, c3, c4), (on, off) = POLICY["action_costs"], likelihoods(scores)
    table = {"n": (1 + c4, 0), "y": (c4, 4.9), "y+": (0, 4.9 + c2), "q": (c1, 4.9 + c3)}
    expected = [table[action][0] * on + table[action][1] * off for action in allowed]
    return np.array(allowed)[np.argmin(expected, axis=0)]


def next_monday(story):
    time = datetime.fromisoformat(STORIES[story]["time"])
    visit = time.replace(hour=9)
    while visit < time or visit.weekday():
        visit += timedelta(days=1)
    return visit


def plainly(topic, seed, mode, order, weekly, answers=np.inf, stops=lambda on, off: False):
    """Each presented story's action, rank, whether it was examined and whether it was added."""
    members, found, allowed = [seed], {}, ALLOWED[mode].split()
    *by_action, key = order.split(",")
    for _, buffer in groupby(range(seed + 1, len(STORIES)), next_monday if weekly else int):
        waiting, on, off, answered, rank = list(buffer), 0, 0, 0, 0
        while waiting:
            scores = cosines()[np.ix_(members, waiting)].mean(axis=0)
            odds = np.divide(*likelihoods(scores)) * 0.02 / 0.98
            keys = {"time": waiting, "score": -scores, "uncertainty": abs(np.log(odds))}[key]
            rows = zip(cheapest(scores, allowed), keys, waiting, scores, strict=True)
            shown = [
                (by_action and by_action.index(r[0]), *r[1:], r[0]) for r in rows if r[0] != "n"
            ]
            if not shown:
                break
            *_, story, score, action = min(shown)
            waiting = [s for s in waiting if (s > story if order == "time" else s != story)]
            examined, added, truth = not stops(on, off), False, topic in STORIES[story]["topics"]
            if examined:
                on, off, added = on + truth, off + (not truth), action == "y+"
                if action == "q" and answered < answers:
                    answered, added = answered + 1, truth
                elif action == "q" and "y+" in allowed:
                    added = cheapest(score, ["y", "y+"]) == "y+"
            members += [story] * bool(added)
            found[topic, f"s{story}"] = action, (rank := rank + 1), examined, added
    return found


def assert_same(result, *settings, **habits):
    expected = {}
    for topic, seed in TOPICS.rows():
        expected |= plainly(topic, int(seed[1:]), *settings, **habits)
    rows = result.scores.filter(pl.col("action") != "n")
    rows = rows.select("topic", "story", "action", "rank", "examined", "adapted").rows()
    assert len(expected) > 20
    assert {row[:2]: row[2:] for row in rows} == expected


@pytest.mark.parametrize("mode", ALLOWED)
def test_each_mode_a_story_at_a_time(mode):
    result = run(mode=mode)
    assert set(result.scores["action"]) == set(ALLOWED[mode].split())
    assert_same(result, mode, "time", False)


@pytest.mark.parametrize("order", ORDERS)
def test_each_order(order):
    assert_same(run(order=order, schedule="weekly"), "interactive", order, True)


@pytest.mark.parametrize(
    ("user", "habits"),
    [
        ({"use": "answers-at-most", "n": 1}, {"answers": 1}),
        ({"use": "stops-after", "n": 1}, {"stops": lambda on, off: off >= 1}),
        (
            {"use": "stops-at-ratio", "n": 1, "patience": 2},
            {"stops": lambda on, off: off >= (on or 2)},
        ),
    ],
)
def test_each_user(user, habits):
    result = run(user=user, schedule="weekly")
    assert_same(result, "interactive", "score", True, **habits)
    assert not result.scores.equals(run(schedule="weekly").scores)


def test_time_order_is_the_same_as_a_story_at_a_time():
    buffered = run(order="time", schedule="weekly").scores.drop("visit", "rank")
    assert buffered.equals(run().scores.drop("visit", "rank"))


def test_simple_mode_scores_as_tracking_does():
    tracked = tdt.track(STORIES, system="baseline", settings=SETTINGS, topics=TOPICS)
    assert run(mode="simple").scores["score"].equals(tracked.scores["score"])


def relabelled(topic, ids):
    def flipped(story):
        return story | {"topics": ["elsewhere" if topic in story["topics"] else topic]}

    return [flipped(story) if story["id"] in ids else story for story in STORIES]


@pytest.mark.parametrize("user", ["answers-all", {"use": "stops-after", "n": 1}, "errs"])
def test_the_labels_of_unexamined_stories_change_nothing(user):
    options = {"topics": TOPICS[:1], "user": user, "schedule": "weekly"}
    before, topic = run(**options).scores, TOPICS["topic"][0]
    unexamined = set(before.filter(~pl.col("examined"))["story"])
    assert run(relabelled(topic, unexamined), **options).scores.equals(before)
    judged = set(before.drop_nulls("answer")["story"])
    assert not run(relabelled(topic, judged), **options).scores["score"].equals(before["score"])


def test_the_tracker_learns_nothing_from_a_story_that_was_only_read():
    before, topic = run(topics=TOPICS[:1]).scores, TOPICS["topic"][0]
    unasked = set(before.filter(pl.col("action") != "q")["story"])
    assert run(relabelled(topic, unasked), topics=TOPICS[:1]).scores.equals(before)


def test_later_stories_and_other_topics_change_nothing():
    options = {"schedule": "weekly", "user": {"use": "errs", "rate": 0.3}}
    cut = next(s for s in range(200, 320) if next_monday(s) != next_monday(s - 1))
    part = run(STORIES[:cut], topics=TOPICS[1:2], **options).scores
    assert run(**options).scores.join(part, ["topic", "story"], "semi").equals(part)


@pytest.mark.parametrize(("rate", "least", "most"), [(0, 0, 0), (0.3, 0.2, 0.4), (1, 1, 1)])
def test_a_user_errs_at_the_given_rate(rate, least, most):
    result = run(user={"use": "errs", "rate": rate}, mode="filtering", action_costs=(0, 0, 0, 30))
    asked = result.scores.drop_nulls("answer").select("topic", "story", "answer").rows()
    wrong = [(a == "yes") != (t in STORIES[int(s[1:])]["topics"]) for t, s, a in asked]
    assert len(wrong) > 100
    assert least <= np.mean(wrong) <= most


def test_unjudged_stories_get_no_answer_and_are_not_measured():
    asked = run(topics=TOPICS[:1]).scores.filter(answer="no")["story"][0]
    stories = [story | {"topics": []} if story["id"] == asked else story for story in STORIES]
    result = run(stories, topics=TOPICS[:1])
    assert result.scores.filter(story=asked).select("action", "answer").row(0) == ("q", None)
    assert result.metrics["examined"] == result.scores["examined"].sum() - 1
    complete = run(stories, topics=TOPICS[:1], complete=True)
    assert complete.scores.filter(story=asked)["answer"][0] == "no"


def test_a_topic_takes_in_only_so_many_stories_unasked():
    scores = run(mode="adaptive", action_costs=(0, 5, 0, 1), max_added=2).scores
    added = scores.group_by("topic").agg(pl.sum("adapted"), (pl.col("action") == "y+").sum())
    assert set(added["adapted"]) == set(added["action"]) == {2}


def test_resampling_agrees_with_running_on_those_topics():
    options = {"schedule": "weekly", "user": {"use": "stops-after", "n": 2}}
    whole, part = run(**options).measures, run(topics=TOPICS[:2], **options).metrics
    weights = np.array([[name in TOPICS["topic"][:2] for name in whole.units]], float)
    resampled = {name: values[0] for name, values in whole.resampled(weights).items()}
    assert resampled == pytest.approx({name: part[name] for name in whole.directions})
    assert part["activity"] == pytest.approx(part["judged"] / part["examined"])


def test_a_topic_that_ends_the_stream_has_no_trials():
    last = pl.DataFrame({"topic": ["late"], "story": [STORIES[-1]["id"]]})
    result = run(topics=last, schedule="daily")
    assert result.scores.is_empty()
    assert result.metrics["actual_cost"] is None


@pytest.mark.parametrize("schedule", [None, "daily"])
def test_a_story_that_an_index_leaves_out_is_neither_scored_nor_shown(schedule):
    scorer = scorer_for(STORIES, SETTINGS)
    task = InteractiveTracking(topics=TOPICS, schedule=schedule, **POLICY).prepare(scorer.stories)
    tracked = [topic._replace(listed=topic.tested[::3]) for topic in task.tracked]
    scores = replace(task, tracked=tracked).run(scorer)
    assert scores["adapted"].any()
    for topic in tracked:
        own = scores.filter(topic=topic.name)
        assert own["story"].to_list() == scorer.stories.ids[topic.listed].to_list()
        if schedule is None:
            model, expected = tdt.Topic.of(topic.training), []
            for story, adapted in zip(topic.listed, own["adapted"], strict=True):
                expected.append(scorer.topic(model, np.array([story]))[0])
                model = model.add(story) if adapted else model
            assert own["score"].to_list() == expected
