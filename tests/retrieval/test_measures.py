"""The measures, against trec_eval, brute force and values worked out by hand."""

import itertools
import random

import ir_measures
import numpy as np
import pytest

import tdt
from streams import random_stream, texts
from tdt_plugins import retrieval
from tdt_plugins.retrieval import passage_measures
from tdt_plugins.retrieval.set_measures import set_measures

THEIRS = {
    "map": "AP",
    "r_precision": "Rprec",
    "bpref": "Bpref",
    "ndcg": "nDCG",
    "ndcg@10": "nDCG@10",
    "p@10": "P@10",
    "recall@100": "R@100",
    "reciprocal_rank": "RR",
    "precision": "SetP",
    "recall": "SetR",
    "f": "SetF",
    "hard_map": "AP(rel=2)",
    "hard_bpref": "Bpref(rel=2)",
}


def assert_as_trec_eval(ours, run, qrels):
    for name, measure in THEIRS.items():
        measure = ir_measures.parse_measure(measure)
        files = ir_measures.read_trec_qrels(str(qrels)), ir_measures.read_trec_run(str(run))
        assert ours[name] == pytest.approx(measure.calc_aggregate(*files), abs=1e-12), name


@pytest.fixture
def qrels(tmp_path):
    draw = random.Random(0)
    lines = [
        f"{q} 0 s{d} {draw.randrange(3)}\n" for q in "1234" for d in draw.sample(range(120), 50)
    ]
    (path := tmp_path / "qrels").write_text("".join(lines))
    return path


@pytest.mark.parametrize(
    "options", [{}, {"ranker": {"use": "bm25", "b": 0}}, {"passages": True}, {"reranking": True}]
)
def test_measures_equal_trec_evals_on_the_written_run(options, qrels, tmp_path):
    queries = [{"title": text, "source": "a"} for text in ("w1", "w5 w9", "w2 w30", "absent")]
    result = retrieval.search(random_stream(1), queries, qrels=qrels, **options)
    result.task.write(result.scores, result.stories, tmp_path)
    assert_as_trec_eval(result.metrics, tmp_path / "run.trec", qrels)
    assert "retrieved nothing and score 0: 4." in str(result)


def test_another_systems_ties_are_settled_as_trec_eval_does(qrels, tmp_path):
    draw = random.Random(1)
    lines = [f"{q} Q0 s{d} 0 {draw.randrange(-2, 3)} x\n" for d in range(90) for q in "1239"]
    (run := tmp_path / "run").write_text("".join(lines))
    assert_as_trec_eval(retrieval.evaluate_run(run, qrels).to_dict(), run, qrels)


def test_tied_measures_are_the_mean_over_every_order():
    groups, relevant = [["a"], ["b", "c", "d"], ["e", "f"]], {"b", "d", "f", "z"}
    values = []
    for order in itertools.product(*map(itertools.permutations, groups)):
        hits = np.array([story in relevant for group in order for story in group])
        precisions = hits.cumsum() / np.arange(1, 7)
        values.append([precisions[hits].sum() / 4, precisions[3], precisions[1]])
    run = [("q", story, -place) for place, group in enumerate(groups) for story in group]
    found = retrieval.evaluate_run(run, [("q", s, 1) for s in relevant], cutoffs=[2]).to_dict()
    tied = [found[f"tied_{name}"] for name in ("map", "r_precision", "p@2")]
    assert tied == pytest.approx(np.mean(values, axis=0))


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((0, 0, 0), (1, 1, 1)),
        ((0, 3, 0), (0, 1, 0)),
        ((0, 0, 3), (0, 0, 0)),
        ((3, 5, 10), (0.6, 0.3, 5 * 0.6 * 0.3 / (4 * 0.6 + 0.3))),
    ],
)
def test_set_measures_and_their_empty_cases(counts, expected):
    assert set_measures(*counts, beta=2) == pytest.approx(expected)


def test_micro_and_macro_averages_and_resampling():
    run = [("1", "a", 1), *(("2", story, -i) for i, story in enumerate("xyb"))]
    measures = retrieval.evaluate_run(run, [("1", "a", 1), ("2", "b", 1), ("2", "c", 1)])
    found = measures.to_dict()
    assert (found["precision"], found["micro_precision"]) == pytest.approx((2 / 3, 1 / 2))
    assert (found["recall"], found["micro_recall"]) == pytest.approx((3 / 4, 2 / 3))
    assert measures.curve() == pytest.approx([2 / 3] * 6 + [1 / 2] * 5)
    resampled = measures.resampled(np.array([[1.0, 1], [0, 2]]))["map"]
    assert resampled == pytest.approx([7 / 12, 1 / 6])


@pytest.mark.parametrize("seed", range(30))
def test_passage_measures_equal_a_walk_over_the_characters(seed, monkeypatch):
    draw = random.Random(seed)
    monkeypatch.setattr(passage_measures, "BPREF_CHARACTERS", limit := draw.choice([15, 12_000]))

    def spans(count):
        starts = draw.choices(range(40), k=count)
        return [(draw.choice("ab"), start, start + draw.randint(1, 20)) for start in starts]

    returned, relevant = spans(draw.randint(1, 8)), spans(3)
    left = {(story, i) for story, begin, end in relevant for i in range(begin, end)}
    k, marks = min(limit, len(left)), []
    for story, begin, end in returned:
        for i in range(begin, end):
            marks.append((story, i) in left)
            left.discard((story, i))
    top = marks[: sum(end - begin for _, begin, end in returned[:3])]
    earned = [1 - min(marks[:i].count(False), k) / k for i, hit in enumerate(marks) if hit]
    expected = sum(top) / len(top), sum(earned[:k]) / k
    assert passage_measures.of_one_query(returned, relevant) == pytest.approx(expected)


def test_a_whole_document_is_a_passage_of_its_full_length():
    qrels = [{"query": "1", "story": "s0", "grade": 1, "offset": 2, "length": 8}]
    metrics = retrieval.search(texts("a volcano. It slept."), ["volcano"], qrels=qrels).metrics
    assert metrics["passage_r_precision"] == 8 / 20
    assert metrics["passage_bpref@12000"] == 1 - 2 / 8
    with pytest.raises(tdt.InputError, match="need the documents"):
        retrieval.evaluate_run([("1", "s0", 1)], qrels)
    with pytest.raises(tdt.InputError, match="ends past the 7 characters"):
        retrieval.search(texts("volcano"), ["volcano"], qrels=qrels)


def test_pooling_and_its_recall(tmp_path):
    runs = {
        "x": [("q", story, -i) for i, story in enumerate("abcd")],
        "y": [("q", story, -i) for i, story in enumerate("cbe")],
    }
    qrels = [("q", "a", 1), ("q", "c", 1), ("q", "e", 1)]
    pool = retrieval.pool(runs, 2, qrels)
    assert pool.documents.rows() == [("q", "a", 1), ("q", "b", None), ("q", "c", 1)]
    assert pool.runs.rows() == [("x", 2, 1, 1, 1.0, 1.0), ("y", 2, 1, 1, 0.5, 0.5)]


def test_a_pool_is_judged_in_place_and_judgments_are_never_overwritten(tmp_path):
    runs, file = {"x": [("q", "a", 2), ("q", "b", 1)]}, tmp_path / "pool.txt"
    retrieval.pool(runs, out=tmp_path)
    retrieval.pool(runs, out=tmp_path)
    file.write_text(judged := file.read_text().replace("?", "1", 1))
    with pytest.raises(tdt.InputError, match="would lose"):
        retrieval.pool(runs, out=tmp_path)
    assert retrieval.pool(runs, qrels=file, out=tmp_path).to_dict()["unjudged"] == 1
    assert file.read_text() == judged == "q 0 a 1\nq 0 b ?\n"
