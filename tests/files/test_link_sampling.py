"""Link pairs drawn from the labels follow the rules of NIST's index builder."""

from collections import Counter
from datetime import date, timedelta

import numpy as np
import pytest

import tdt


def stream(labels, languages=("en",), stories_a_day=5, **options):
    rows = [
        {
            "id": str(i),
            "text": "x",
            "time": date(2020, 1, 1) + timedelta(i // stories_a_day),
            "language": languages[i % len(languages)],
            **(label if isinstance(label, dict) else {"topics": label}),
        }
        for i, label in enumerate(labels)
    ]
    return tdt.read(rows, **options)


def numbered(stories, seed=0):
    return [(int(a), int(b), *rest) for a, b, *rest in tdt.sample_pairs(stories, seed).rows()]


def test_pairs_are_right_distinct_and_in_order():
    labels = [[f"t{i // 4}"] for i in range(400)]
    pairs = numbered(stream(labels))
    assert Counter(same for _, _, same, _ in pairs) == {True: 600, False: 3000}
    assert len({(a, b) for a, b, *_ in pairs}) == len(pairs)
    assert [b for _, b, *_ in pairs] == sorted(b for _, b, *_ in pairs)
    for a, b, same, topic in pairs:
        assert a < b and same == (labels[a] == labels[b]) and [topic] in (labels[a], labels[b])


def test_the_seed_decides():
    stories = stream([[f"t{i % 9}"] for i in range(200)])
    assert numbered(stories, 1) == numbered(stories, 1) != numbered(stories, 2)


def test_targets_are_capped_for_each_ordered_pair_of_languages():
    stories = stream([["big"] if i % 10 < 2 else [f"t{i}"] for i in range(600)], ("en", "zh"))
    kinds = Counter((a % 2, b % 2) for a, b, same, _ in numbered(stories) if same)
    assert kinds == {(0, 0): 100, (1, 1): 100, (0, 1): 50, (1, 0): 50}
    across = Counter(a % 2 != b % 2 for a, b, same, _ in numbered(stories) if not same)
    assert across == {False: 1000, True: 500}


def test_doubtful_stories_are_no_seeds_and_no_partners():
    labels = [["t"], ["t"], ["t", "u"], {"topics": ["v"], "brief": ["t"]}, ["v"], *[["w"]] * 1]
    pairs = numbered(stream(labels))
    assert [(a, b) for a, b, same, _ in pairs if same] == [(0, 1)]
    assert {b for _, b, same, _ in pairs if not same} == {4, 5}


@pytest.mark.parametrize("complete", [False, True])
def test_unlabelled_stories_are_partners_only_if_they_were_judged(complete):
    pairs = numbered(stream([["t"]] * 3 + [["u"]] + [[]] * 30, complete=complete))
    assert any(b > 3 for _, b, *_ in pairs) == complete


def test_non_targets_are_near_in_time():
    labels = [[f"t{i // 2}"] if 1400 <= i < 1600 and i % 20 < 2 else [] for i in range(3000)]
    stories = stream(labels, stories_a_day=10, complete=True)
    gaps = [
        b // 10 - a // 10 for s in range(8) for a, b, same, _ in numbered(stories, s) if not same
    ]
    days = np.abs(np.arange(-150, 150))
    weights = (1 + 0.7 * days) ** -0.96
    for most in (3, 30):
        share = weights[days <= most].sum() / weights.sum()
        assert np.mean(np.array(gaps) <= most) == pytest.approx(share, abs=0.07)


def test_a_stream_without_two_stories_on_a_topic_has_no_pairs():
    assert numbered(stream([["a"], ["b"], []])) == []
