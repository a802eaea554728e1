import json
from pathlib import Path

import numpy as np
import pytest

import tdt
from streams import texts

F4DE = json.loads(Path(__file__).with_name("f4de_cases.json").read_text())["cases"]
SMALL = [
    *[("A", 0.9, 1), ("A", 0.4, 1), ("A", 0.6, 0), ("A", 0.3, 0), ("A", 0.2, 0), ("A", 0.1, 0)],
    *[("B", 0.7, 1), ("B", 0.35, 0), ("B", 0.05, 0)],
]


def detection(trials, threshold=None, **options):
    topics, scores, targets = map(np.array, zip(*trials, strict=True))
    names, codes = np.unique(topics, return_inverse=True)
    decisions = None if threshold is None else scores >= threshold
    return tdt.Detection(names.tolist(), codes, scores, targets.astype(bool), decisions, **options)


@pytest.mark.parametrize("case", F4DE)
def test_minimum_cost_agrees_with_nist(case):
    found = detection(case["trials"]).to_dict()
    assert found["min_cost"] == pytest.approx(case["min_norm_cost"], abs=1e-9)
    assert found["min_threshold"] == case["threshold"]


@pytest.mark.parametrize(("threshold", "cost"), [(0.7, 0.25), (0.4, 0.6125), (0.6, 0.8625)])
def test_actual_cost_is_weighted_by_topic(threshold, cost):
    found = detection(SMALL, threshold).to_dict()
    assert (found["min_cost"], found["actual_cost"]) == pytest.approx((0.25, cost))


def test_story_weighting_pools_and_each_topic_has_its_rates():
    found = detection(SMALL, 0.6).to_dict()
    assert found["story_weighted"]["actual_cost"] == pytest.approx(1 / 3 + 4.9 / 6)
    assert found["per_topic"]["A"]["miss_rate"] == 0.5
    assert found["per_topic"]["A"]["false_alarm_rate"] == 0.25


def test_costs_and_prior_can_be_set():
    found = detection(SMALL, 0.6, costs=tdt.Costs(miss=2, false_alarm=1, prior=0.5)).to_dict()
    assert found["actual_cost"] == pytest.approx(2 * 0.25 + 0.125)


def test_equal_scores_cross_together_and_rejecting_all_is_a_candidate():
    measures = detection([("t", 0.5, target) for target in (1, 0, 1, 0)])
    assert measures.to_dict()["min_cost"] == 1
    assert measures.best_threshold() is None


def test_a_topic_without_both_answers_is_left_out_and_counted():
    found = detection([*SMALL, ("C", 0.99, 0), ("D", 0.0, 1)], 0.7).to_dict()
    assert (found["min_cost"], found["actual_cost"]) == pytest.approx((0.25, 0.25))
    assert (found["topics"], found["topics_left_out"]) == (2, 2)
    json.dumps(found, allow_nan=False)


def test_resampling_recomputes_the_minimum():
    twice = [*SMALL, *(("B2", score, target) for t, score, target in SMALL if t == "B")]
    found = detection(SMALL, 0.6).resampled(np.array([[1.0, 2.0]]))
    expected = detection(twice, 0.6).to_dict()
    assert found["min_cost"][0] == pytest.approx(expected["min_cost"])
    assert found["actual_cost"][0] == pytest.approx(expected["actual_cost"])


def test_a_story_that_opens_one_topic_and_follows_in_another_is_dropped():
    stories = texts("a", "b", "c", "d", "e", topics=[["x"], ["x", "y"], ["y"], ["x"], []])
    scores = [{"story": f"s{i}", "score": score} for i, score in enumerate([1, 5, 5, 0, 5])]
    found = tdt.evaluate(scores, stories).to_dict()
    assert (found["min_cost"], found["trials"], found["topics"]) == (0, 3, 1)
    assert found["left_out"]["stories without labels"] == 1


@pytest.mark.parametrize(("complete", "cost"), [(False, 0), (True, 1)])
def test_unlabelled_stories_count_only_in_a_completely_judged_corpus(complete, cost):
    stories = texts("a", "b", "c", "d", topics=[["x"], ["x"], ["y"], []])
    scores = [{"topic": "x", "story": f"s{i}", "score": s} for i, s in ((1, 0.5), (2, 0), (3, 1))]
    found = tdt.evaluate(scores, stories, topics=[("x", "s0")], complete=complete)
    assert found.to_dict()["min_cost"] == cost


def test_graded_pairs_get_correlations():
    rows = [(1, 0.1), (2, 0.2), (3, 0.9)]
    scores = [{"a": "x", "b": f"y{grade}", "grade": grade, "score": s} for grade, s in rows]
    found = tdt.evaluate(scores).to_dict()
    assert found["spearman"] == pytest.approx(1)
    assert found["pearson"] == pytest.approx(0.8 / np.sqrt(2 * 0.38))


@pytest.mark.parametrize("task", ["new-events", "link", "track"])
def test_evaluating_our_own_file_gives_the_same_costs(cli, task):
    assert cli(task, "synthetic", "--system", "baseline", "--out", "run").exit_code == 0
    lines = Path("run/scores.tsv").read_text().splitlines()
    Path("shuffled.tsv").write_text("\n".join([lines[0], *lines[:0:-1]]))
    assert cli("evaluate", "shuffled.tsv", "synthetic", "--out", "again").exit_code == 0
    first, second = (json.loads(Path(f, "metrics.json").read_text()) for f in ("run", "again"))
    assert (first["min_cost"], first["actual_cost"]) == (second["min_cost"], second["actual_cost"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("s0\t1\n", "1 trials have no score, such as 's1'"),
        ("s0\t1\ns1\tNaN\n", "line 3: the score 'NaN' is not a number"),
        ("s0\t1\ns1\t\n", "line 3: the score '' is not a number"),
        ("s0\t1\ns1\t0\ns1\t2\n", "two different scores"),
    ],
)
def test_a_faulty_score_file_is_refused(cli, jsonl, rows, message):
    Path("scores.tsv").write_text("story\tscore\n" + rows)
    result = cli("evaluate", "scores.tsv", jsonl(texts("a", "b", topics=["x", "x"])))
    assert result.exit_code == 2
    assert "scores.tsv" in result.stderr
    assert message in result.stderr
