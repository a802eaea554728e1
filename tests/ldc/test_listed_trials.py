import pytest

import tdt
from streams import random_stream

STORIES = random_stream(0, 60)
PAIRS = [("s0", "s1"), ("s2", "s3")]


@pytest.mark.parametrize(("stated", "expected"), [(0.3, "system"), (False, "costs")])
def test_a_stated_threshold_beats_the_one_from_the_costs(stated, expected):
    system = {"extends": "default", "thresholds": {"link": stated}}
    task = tdt.link(STORIES, pairs=PAIRS, system=system).record["task"]
    assert task["threshold_from"] == expected
    assert task["threshold"] == (stated or tdt.Costs().bayes_threshold)


def test_a_trained_threshold_does_not_depend_on_the_listed_topics():
    alone = [("a", "s0")]
    others = [(topic, f"s{i}") for topic in "bc" for i in range(1, 4)]
    runs = (
        tdt.track(STORIES, topics=topics, train=random_stream(1), system="baseline")
        for topics in (alone, alone + others)
    )
    assert len({run.record["task"]["threshold"] for run in runs}) == 1


def test_a_listed_topic_with_too_few_stories_is_refused():
    with pytest.raises(tdt.InputError, match="'a' has fewer than the 4"):
        tdt.track(STORIES, topics=[("a", "s0"), ("a", "s1")], nt=4)


def test_a_pair_with_both_answers_is_refused():
    pairs = [{"a": "s0", "b": "s1", "same": 1}, {"a": "s1", "b": "s0", "same": 0}]
    with pytest.raises(tdt.InputError, match="both same and not same"):
        tdt.link(STORIES, pairs=pairs)
