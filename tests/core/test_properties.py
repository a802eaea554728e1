"""What must never change a score."""

from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import tdt
from streams import random_stream

VARIANTS = [
    {},
    {"views.words.statistics": "current", "views.words.split": "source"},
    {"views.words.weighting": {"use": "okapi", "top": 6}, "window_days": 4},
    {"views.v": {"use": "dense"}, "comparator": "mean", "rescorers.decay": "time-decay"},
    {"views.v": {"weighting": "okapi"}, "comparator": "mean", "adaptation.threshold": 0.1},
]
variants, seeds = st.sampled_from(VARIANTS), st.integers(0, 10_000)
PAIRS = [(f"s{a}", f"s{b}") for a in range(0, 30, 3) for b in range(1, 30, 4)]
TOPICS = [("x", "s1"), ("y", "s4"), ("y", "s7")]


def all_scores(stories, settings, **options):
    options |= {"system": "baseline", "settings": settings}
    return [
        tdt.new_events(stories, **options).scores,
        tdt.link(stories, pairs=PAIRS, **options).scores,
        tdt.track(stories, topics=TOPICS, **options).scores,
    ]


def assert_same(first, second):
    for a, b in zip(first, second, strict=True):
        assert_frame_equal(a, b, check_exact=True)


@given(seeds, variants, st.sampled_from([1, 3, 10]), st.integers(40, 70))
def test_appending_changes_no_score_whose_deadline_had_passed(seed, settings, deferral, cut):
    stories = random_stream(seed, 90)
    settled = [story["id"] for story in stories[: cut - deferral + 1]]

    def passed(stream):
        tables = all_scores(stream, settings, deferral=deferral)
        return [t.filter(t["story"].is_in(settled)) if "story" in t else t for t in tables]

    assert_same(passed(stories[:cut]), passed(stories))


@given(seeds, variants)
def test_removing_the_labels_changes_no_score(seed, settings):
    stories = random_stream(seed, 50)
    blind = [story | {"topics": [], "category": None} for story in stories]
    assert_same(all_scores(stories, settings), all_scores(blind, settings))


@given(seeds, variants, st.integers(1, 60), st.integers(1, 4))
def test_neither_batch_size_nor_jobs_changes_a_result(seed, settings, batch_size, jobs):
    stories = random_stream(seed, 50)
    with tdt.execution(batch_size=batch_size):
        batched = all_scores(stories, settings, jobs=jobs, deferral=4)
    assert_same(batched, all_scores(stories, settings, jobs=1, deferral=4))


def test_a_deferral_counts_source_files_and_a_recurring_name_opens_nothing():
    files = ["a", "a", "b", None, None, "a", "a"]
    stories = tdt.read([{"text": "x", "file": name} for name in files])
    assert stories.deadlines(1).tolist() == [1, 1, 2, 3, 4, 6, 6]
    assert stories.deadlines(2).tolist() == [2, 2, 3, 4, 6, 6, 6]


@dataclass(frozen=True)
class Peeking(tdt.PairFactor):
    def factors(self, earlier, later, stream):
        codes = stream.groups("category").codes
        return codes[earlier] == codes[later]


class Oracle(Peeking):
    oracle = True


def test_only_an_oracle_sees_the_labels_and_it_is_marked():
    stories = random_stream(0, 40)
    with pytest.raises(tdt.PluginError, match="test label"):
        tdt.link(stories, system="baseline", settings={"rescorers.peek": Peeking()})
    with pytest.raises(tdt.InputError, match="test label"):
        tdt.load_system("baseline", settings={"views.words.split": "category"})
    result = tdt.link(stories, system="baseline", settings={"rescorers.peek": Oracle()})
    assert result.metrics["oracle"]
    assert "ORACLE" in str(result)
