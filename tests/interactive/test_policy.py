"""The score distributions, the choice of action, and fitting both."""

import json
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import beta

import tdt
from streams import PLAIN, random_stream, scorer_for
from tdt_plugins.interactive import interactive
from tdt_plugins.interactive.distributions import ScoreModel
from tdt_plugins.interactive.measures import scaled_utility
from tdt_plugins.interactive.policy import ACTIONS, MODES, ActionCosts, Policy

TRAIN, TEST = tdt.synthetic_stories(30, seed=1), tdt.synthetic_stories(20, seed=2)
GRID = np.linspace(0.001, 0.999, 300)
shapes = st.tuples(st.floats(0.1, 30), st.floats(0.1, 30))


@given(shapes, shapes, st.tuples(*[st.floats(0, 50)] * 4), st.sampled_from(list(MODES)))
def test_the_action_has_the_least_expected_cost(on, off, costs, mode):
    on, off = (
        (max(on[0], off[0]) + 0.1, min(on[1], off[1])),
        (min(on[0], off[0]), max(on[1], off[1])),
    )
    policy = Policy(mode, ScoreModel(on, off), ActionCosts(*costs), tdt.Costs())
    c1, c2, c3, c4 = costs
    table = np.array([(1 + c4, 0), (c4, 4.9), (c1, 4.9 + c3), (0, 4.9 + c2)])
    expected = table @ [beta.pdf(GRID, *on), beta.pdf(GRID, *off)]
    chosen = expected[[policy.bands.at(score) for score in GRID], range(len(GRID))]
    assert chosen == pytest.approx(expected[list(MODES[mode])].min(axis=0), rel=1e-6, abs=0)


@given(shapes, shapes)
def test_the_ratio_never_falls(on, off):
    assume(on[0] / sum(on) > off[0] / sum(off))
    ratios = ScoreModel(on, off).log_ratio(np.linspace(-0.5, 1.5, 401))
    assert (ratios[1:] >= ratios[:-1] - 1e-9).all()


@pytest.mark.parametrize("mode", MODES)
def test_crossing_tails_never_make_a_low_score_a_yes(mode):
    on, off = (0.8, 1.5), (6, 60)
    assert beta.pdf(0.005, *on) > 100 * beta.pdf(0.005, *off)
    policy = Policy(mode, ScoreModel(on, off), ActionCosts(0, 9, 0, 1e6), tdt.Costs())
    assert {ACTIONS[policy.bands.at(score)] for score in (-1, 0, 1e-6, 0.005, 0.05)} == {"n"}
    assert policy.bands.at(0.6) != 0


def test_crossing_tails_never_make_a_high_score_a_no():
    on, off = (20, 30), (0.3, 4)
    assert beta.pdf(0.95, *on) < beta.pdf(0.95, *off)
    policy = Policy("simple", ScoreModel(on, off), ActionCosts(0, 0, 0, 0), tdt.Costs())
    assert {ACTIONS[policy.bands.at(score)] for score in (0.45, 0.95, 1, 7)} == {"y"}


def test_the_distributions_have_the_moments_of_the_ideal_trackers_scores():
    stories = random_stream(1, count=60)
    scorer, moments = scorer_for(stories, PLAIN), {True: [], False: []}
    for topic in {story["topics"][0] for story in stories}:
        members = [i for i, story in enumerate(stories) if topic in story["topics"]]
        scores = {True: [], False: []}
        for story in range(members[0] + 1, len(stories)):
            so_far = tdt.Topic.of([member for member in members if member < story])
            scores[story in members].append(scorer.topic(so_far, np.array([story]))[0])
        for side, found in scores.items() if all(scores.values()) else ():
            moments[side].append([np.mean(found), np.mean(np.square(found))])
    result = interactive(stories, train=stories, system="baseline", settings=PLAIN, mode="simple")
    for side, name in (True, "on_topic"), (False, "off_topic"):
        fitted = beta(*result.record["task"]["policy"][name])
        assert [fitted.moment(1), fitted.moment(2)] == pytest.approx(np.mean(moments[side], axis=0))


def test_fitted_costs_beat_others_on_the_training_stream():
    def measured(**options):
        return interactive(TRAIN, train=TRAIN, system="leuski-allan", **options).metrics

    best, sparing = measured(tolerance=0), measured(tolerance=0.5)
    assert best["actual_cost"] < measured(action_costs=(1, 6, 5, 2))["actual_cost"]
    assert best["actual_cost"] <= sparing["actual_cost"] <= 1.5 * best["actual_cost"]
    assert sparing["judged"] < best["judged"]


def test_the_policy_owes_nothing_to_the_test_stream_or_the_user():
    first = interactive(TEST, train=TRAIN, system="baseline")
    second = interactive(TRAIN, train=TRAIN, system="baseline", user="errs", schedule="weekly")
    assert first.record["task"]["policy"] == second.record["task"]["policy"]


@dataclass(frozen=True)
class Stretched(tdt.Normaliser):
    def normalise(self, scores, trials):
        return 40 * scores - 3


def test_scores_may_lie_outside_0_to_1():
    options = {"train": TRAIN, "system": "baseline", "mode": "filtering"}
    plain = interactive(TEST, **options)
    stretched = interactive(TEST, settings={"rescorers.wide": Stretched()}, **options)
    assert stretched.scores["score"].min() < 0 < 1 < stretched.scores["score"].max()
    assert stretched.scores["decision"].equals(plain.scores["decision"])


@pytest.mark.parametrize("system", ["default", "baseline-decay", "leuski-allan"])
def test_the_command_works_with_any_system(cli, jsonl, tmp_path, system):
    TRAIN.frame.write_ndjson("train.jsonl"), TEST.frame.write_ndjson("test.jsonl")
    words = "interactive test.jsonl --train train.jsonl --out out --schedule twice-daily"
    done = cli(*words.split(), "--system", system, "--user", "stops-after", "--user-set", "n=2")
    assert "ORACLE" in done.output
    metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    assert metrics["examined"] > 0 and metrics["actual_cost"] < 1
    assert json.loads((tmp_path / "out/run.json").read_text())["task"]["user"]["n"] == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "needs labelled stories from --train"),
        ("--train synthetic --schedule sometimes", "mon-fri 9:00"),
        ("--train synthetic --time-zone Mars/Olympus", "unknown time zone"),
        ("--train synthetic --order q,score", "all three actions"),
        ("--train synthetic --user stop-after", "Did you mean 'stops-after'"),
        ("--train synthetic --user stops-after --user-set n=0", "user.n"),
        ("--train synthetic --action-costs 1 -2 3 4", "action_costs"),
        ("--train bare.jsonl", "training needs a topic"),
    ],
)
def test_mistakes_are_named(cli, jsonl, words, cause):
    jsonl([{"text": "one story"}], "bare.jsonl")
    done = cli("interactive", "synthetic", "--out", "out", "--system", "baseline", *words.split())
    assert done.exit_code == 2
    assert cause in done.output


def test_a_simulated_user_needs_labels():
    topics = TEST.frame.select(topic="id", story="id")[:1]
    with pytest.raises(tdt.InputError, match="--user terminal"):
        interactive(TEST.frame.drop("topics"), train=TRAIN, topics=topics)


def test_utilities():
    assert scaled_utility(3, 4, 4, 0.5) == pytest.approx(0.5)
    assert scaled_utility(3, 4, 4, 0.1) == pytest.approx(0.7667, abs=1e-4)
    assert scaled_utility(0, 0, 4, 0.5) == pytest.approx(1 / 3)
    assert scaled_utility(0, 100, 4, 0.5) == 0


def test_a_policy_from_run_json_needs_no_training(cli, tmp_path):
    fitted = interactive("synthetic", train=TRAIN, system="baseline", out=tmp_path / "fitted")
    policy = fitted.record["task"]["policy"]
    given = ["--on-topic", *policy["on_topic"], "--off-topic", *policy["off_topic"]]
    given += ["--action-costs", *policy["action_costs"].values()]
    cli("interactive", "synthetic", "--system", "baseline", "--out", "given", *given)
    first, second = ((tmp_path / name / "scores.tsv").read_text() for name in ("fitted", "given"))
    assert first == second


def test_a_systems_overrides_for_tracking_apply():
    system = {"extends": "baseline", "tasks": {"track": {"topic_model": "single-link"}}}
    result = interactive(TEST, train=TRAIN, system=system, mode="simple")
    assert result.record["system"]["topic_model"] == {"use": "single-link"}
