"""Each method against a plain loop, and what must not change an assignment."""

import json

import numpy as np
import pytest

import tdt
from streams import random_stream, scorer_for, texts
from tdt_plugins.clustering import Clustering, cluster

METHODS = ("nearest", "average", "topic")
STORIES = random_stream(5, 70)


def by_hand(method, threshold, k, settings):
    scorer, events, scores = scorer_for(STORIES, settings), [], []
    for story in range(len(STORIES)):
        earlier = np.arange(story)
        raw = scorer.stream.view("words").pairs(earlier, np.full(story, story))
        final = scorer.pairs(earlier, np.full(story, story))
        near = [a for a in np.argsort(-raw, kind="stable") if raw[a] > 0]
        near, found = near if method == "nearest" else near[:k], {}
        for event in sorted({events[a] for a in near}):
            own = [final[a] for a in near if events[a] == event]
            whole = tdt.Topic.of([a for a in earlier if events[a] == event])
            found[event] = {
                "nearest": max(own),
                "average": np.mean(own),
                "topic": scorer.topic(whole, np.array([story]))[0],
            }[method]
        scores.append(max(found.values(), default=0))
        events.append(max(found, key=found.get) if scores[-1] >= threshold else story)
    return [f"s{event}" for event in events], scores


@pytest.mark.parametrize("settings", [{}, {"rescorers.decay": "time-decay"}])
@pytest.mark.parametrize("method", METHODS)
def test_a_method_does_what_a_plain_loop_does(method, settings):
    settings = settings | {"thresholds.cluster": 0.15}
    found = tdt.run(Clustering(method=method, k=4), STORIES, system="baseline", settings=settings)
    events, scores = by_hand(method, 0.15, 4, settings)
    assert found.scores["event"].to_list() == events
    assert found.scores["score"].to_list() == pytest.approx(scores)
    assert 5 < len(set(events)) < 60


@pytest.mark.parametrize("system", ["baseline", "default"])
@pytest.mark.parametrize("method", METHODS)
def test_appending_changes_no_earlier_assignment(method, system):
    stories = tdt.read("synthetic").select(slice(90))
    whole = cluster(stories, method=method, system=system).scores
    assert whole["event"].n_unique() < len(whole)
    for cut in (1, 33, 70):
        begun = cluster(stories.select(slice(cut)), method=method, system=system).scores
        assert begun.drop("score").equals(whole.drop("score").head(cut))
        assert begun["score"].to_list() == pytest.approx(whole["score"].head(cut).to_list())


@pytest.mark.parametrize("method", METHODS)
def test_a_story_with_nothing_in_common_joins_nothing(method):
    stories = texts("", "storm", "the of", "", "election", "storm")
    found = cluster(stories, method=method, threshold=0, system="baseline").scores
    assert found["event"].to_list() == ["s0", "s1", "s2", "s3", "s4", "s1"]


def test_a_half_life_separates_a_recurring_story():
    stories = texts(*["storm"] * 3, time=["2024-01-01", "2024-01-03", "2024-06-01"])
    found = cluster(stories, half_life=2, threshold=0.4, system="baseline").scores
    assert found["event"].to_list() == ["s0", "s0", "s2"]
    assert found["score"][1] == pytest.approx(0.5)


@pytest.mark.parametrize("measure", ["b_cubed_f1", "detection_cost", "ari"])
def test_training_finds_a_threshold_as_good_as_a_fine_grid_does(measure):
    stories, sign = tdt.read("synthetic").select(slice(100)), -1 if "cost" in measure else 1

    def quality(**options):
        result = cluster(stories, measure=measure, system="baseline", **options)
        return sign * result.measures.value(measure)

    grid = [quality(threshold=threshold) for threshold in np.arange(0.1, 0.7, 0.03)]
    assert quality(train=stories) >= max(grid) - 0.005 > np.median(grid)


def test_the_command_writes_a_row_for_every_story_and_keeps_a_given_threshold(cli, jsonl, tmp_path):
    path = jsonl(STORIES)
    assert cli("cluster", path, "--train", path, "--threshold", 0.3, "--out", "o").exit_code == 0
    lines = (tmp_path / "o" / "clusters.tsv").read_text().splitlines()
    assert (lines[0], len(lines)) == ("story\tevent\tscore", len(STORIES) + 1)
    assert json.loads((tmp_path / "o" / "run.json").read_text())["task"]["threshold"] == 0.3


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--since", "yesterday", "a date such as"),
        ("--since", "2024-01-01", "no story has one"),
        ("--method", "nearst", "'nearest'"),
        ("--measure", "f1", "b_cubed_f1"),
        ("--half-life", "0", "half_life"),
        ("--min-size", "0", "min_size"),
    ],
)
def test_a_mistake_is_named(option, value, cause, cli, jsonl):
    result = cli("cluster", jsonl(texts("a b")), option, value, "--out", "o")
    assert (result.exit_code, cause in result.output) == (2, True), result.output
