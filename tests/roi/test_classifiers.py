"""Each classifier's formulas, against values worked out apart from the code."""

import math
from collections import Counter

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import tdt
from streams import random_stream, texts
from tdt_plugins.roi import api
from tdt_plugins.roi.classes import RULES_OF_INTERPRETATION, rule_named
from tdt_plugins.roi.naive_bayes import SMOOTHINGS

PLAIN = {"analyzer": "plain"}
TINY = texts("vote vote poll", "vote city", "flood city", category=["vote", "vote", "storm"])
SIX = texts(
    *("ballot poll city", "ballot count late", "flood rain city"),
    *("flood wind late", "flood river coast", "goal match city"),
    category=["vote", "vote", "storm", "storm", "storm", "sport"],
)


def classified(classifier, stories):
    return classifier.classify(tdt.Stream(tdt.read(stories).without_labels()))


def worded(seed, count=120):
    """Stories with distinct texts, so that none is in two classes."""
    stories = [s | {"time": None} for s in random_stream(seed, count) if s["text"]]
    return list({s["text"]: s for s in stories}.values())


def test_naive_bayes_by_hand():
    # The collection has vote 3/7 and city 2/7; the class vote (2/3 + 1/2) / 2 and 1/4.
    vote = (0.4 * (7 / 12) / (3 / 7) + 0.6) * (0.4 * (1 / 4) / (2 / 7) + 0.6) ** 2
    storm = 0.6 * (0.4 * (1 / 2) / (2 / 7) + 0.6) ** 2
    story = texts("vote city city unseen")
    found = classified(api.train(TINY, settings=PLAIN), story)
    assert found.classes == ("storm", "vote")
    assert np.exp(found.scores[0]) == pytest.approx([storm, vote])
    assert found.probabilities[0, 1] == pytest.approx(vote / (vote + storm))
    learned = classified(api.train(TINY, settings=PLAIN | {"priors": "learned"}), story)
    assert learned.probabilities[0, 1] == pytest.approx(2 * vote / (2 * vote + storm))


def log_ratio(training, name, text, smoothing):
    collection = Counter(word for story in training for word in story["text"].split())
    own = [story["text"].split() for story in training if story["category"] == name]
    total = 0
    for word in filter(collection.get, text.split()):
        general = collection[word] / collection.total()
        mean = sum(words.count(word) / len(words) for words in own) / len(own)
        total += math.log(((1 - smoothing) * mean + smoothing * general) / general)
    return total


def test_tuning_takes_the_best_mean_average_precision():
    stories, names = worded(3), ["kind0", "kind1", "kind2"]
    by_class = [[s for s in stories if s["category"] == name] for name in names]
    held = [s for own in by_class for s in own[len(own) - len(own) // 4 :]]
    rest = [s for s in stories if s not in held]

    def merit(smoothing):
        return sum(
            average_precision_score(
                [s["category"] == name for s in held],
                [log_ratio(rest, name, s["text"], smoothing) for s in held],
            )
            for name in names
        )

    tuned = api.train(stories, settings=PLAIN | {"tune": True})
    assert tuned.smoothing == max(SMOOTHINGS, key=merit) != 0.6
    expected = [log_ratio(stories, name, held[0]["text"], tuned.smoothing) for name in names]
    assert classified(tuned, held[:1]).scores[0] == pytest.approx(expected, abs=1e-5)


def test_boosting_agrees_with_icsiboost():
    trained = api.train(SIX, "boosting", settings=PLAIN | {"rounds": 3, "features": "presence"})
    rules, arrays = trained.rules(), trained.fitted.arrays
    assert rules["term"].to_list() == ["flood", "ballot", "goal"]
    assert rules["favours"].to_list() == ["storm", "vote", "sport"]
    assert rules["z"].to_list() == pytest.approx([0.314270, 0.365027, 0.333868], abs=1e-6)
    assert arrays["absent"][0] == pytest.approx([-0.255413, -0.972955, 0.255413], abs=1e-6)
    assert arrays["present"][0] == pytest.approx([-0.972955, 0.972955, -0.972955], abs=1e-6)


@pytest.mark.parametrize("features", ["presence", "frequency"])
def test_boosting_follows_the_textbook_round_by_round(features):
    stories = worded(1)
    trained = api.train(stories, "boosting", settings=PLAIN | {"rounds": 400, "features": features})
    bags = [Counter(story["text"].split()) for story in stories]
    most = 99 if features == "frequency" else 1
    tests = sorted({(w, n + 1) for bag in bags for w in bag for n in range(min(bag[w], most))})
    holds = np.array([[bag[word] >= n for bag in bags] for word, n in tests])
    y = np.array([[1 if s["category"] == f"kind{k}" else -1 for k in range(3)] for s in stories])
    weights, scores, e = np.full(y.shape, 1 / y.size), np.zeros(y.shape), 0.5 / y.size
    for rule in trained.rules().iter_rows(named=True):
        sums = [(b @ (weights * (y > 0)), b @ (weights * (y < 0))) for b in (holds, ~holds)]
        z = sum(2 * np.sqrt(plus * minus).sum(axis=1) for plus, minus in sums)
        chosen = tests.index((rule["term"], rule["at_least"]))
        assert z[chosen] == pytest.approx(z.min(), abs=1e-6) == rule["z"]
        present, absent = (0.5 * np.log((p[chosen] + e) / (m[chosen] + e)) for p, m in sums)
        outputs = np.where(holds[chosen][:, None], present, absent)
        scores += outputs
        weights *= np.exp(-y * outputs)
        weights /= weights.sum()
    assert (trained.rules()["at_least"].max() > 1) == (features == "frequency")
    found = classified(trained, stories)
    np.testing.assert_allclose(found.scores, scores, atol=1e-6)
    chances = 1 / (1 + np.exp(-2 * scores))
    np.testing.assert_allclose(found.probabilities, chances / chances.sum(1)[:, None], atol=1e-6)


def test_a_phrase_rule_separates_what_words_cannot():
    stories = texts("dog bites man", "man bites dog", category=["usual", "news"])
    trained = api.train(stories, "boosting", settings=PLAIN | {"ngrams": 2, "rounds": 1})
    assert trained.rules().row(0)[1:4] == ("bites dog", 1, "news")
    found = classified(trained, texts("it bites dog", "it bites. dog"))
    assert found.names.to_list() == ["news", "usual"]


def test_min_stories_forbids_rare_rules():
    trained = api.train(SIX, "boosting", settings=PLAIN | {"rounds": 20, "min_stories": 2})
    assert set(trained.rules()["term"]) <= {"ballot", "city", "flood", "late"}


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        MultinomialNB(),
        LinearSVC(random_state=0),
        KNeighborsClassifier(1),
        RandomForestClassifier(5, random_state=0),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_the_adapter_gives_the_estimators_own_answers(estimator, classes, tmp_path):
    from sklearn.feature_extraction.text import CountVectorizer

    stories = [s for s in worded(2) if int(s["category"][-1]) < classes]
    training, test = stories[:-20], stories[-20:]
    settings = PLAIN | {"estimator": estimator, "vectors": "counts"}
    api.train(training, "scikit-learn", settings=settings, out=tmp_path / "model.npz")
    found = classified(api.load(tmp_path / "model.npz"), test)
    vectoriser = CountVectorizer(dtype=np.float64)
    matrix = vectoriser.fit_transform([s["text"] for s in training])
    estimator.fit(matrix, [s["category"] for s in training])
    unseen = vectoriser.transform([s["text"] for s in test])
    known = unseen.getnnz(axis=1) > 0
    assert found.names.filter(known).to_list() == list(estimator.predict(unseen)[known])
    if hasattr(estimator, "predict_proba"):
        expected = estimator.predict_proba(unseen)[known]
        np.testing.assert_allclose(found.probabilities[known], expected, atol=1e-6)


@pytest.mark.parametrize("name", ["os.system", "sklearn.linear_model.Ridge", "no.such.Thing"])
def test_the_adapter_takes_only_classifiers(name):
    with pytest.raises(tdt.InputError, match=name):
        api.train(SIX, "scikit-learn", settings={"estimator": name})


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("naive-bayes", {}),
        ("boosting", {"rounds": 30, "ngrams": 2}),
        ("scikit-learn", {}),
        ("scikit-learn", {"estimator": "sklearn.neighbors.KNeighborsClassifier"}),
    ],
)
def test_a_storys_result_is_the_same_in_any_company(name, settings):
    trained, stories = api.train(worded(4), name, settings=settings), random_stream(5, 40)
    whole = classified(trained, stories).probabilities
    for part in (slice(0, 1), slice(0, 17), slice(9, 12)):
        assert np.array_equal(classified(trained, stories[part]).probabilities, whole[part])


def test_entities_can_be_left_out():
    stories = texts("we saw Norvik vote", "we saw Kestany flood", category=["vote", "storm"])
    story = texts("news from Norvik")
    assert classified(api.train(stories), story).names.to_list() == ["vote"]
    without = api.train(stories, settings={"entities": False})
    assert "norvik" not in without.fitted.terms
    assert classified(without, story).names.to_list() == [None]


def test_stories_in_several_classes_are_left_out():
    stories = texts(
        *("vote", "flood", "ballot", "listed", "spaced", "twice", "twice", "bridging", "art"),
        category=["a", "b", "a;a", "a;b", "a, b", "a", "b", "a", "Arts, culture"],
        topics=[["t1"], ["t2"], [], [], [], [], [], ["t1", "t2"], []],
    )
    model = api.train(stories, settings=PLAIN).fitted
    assert model.classes == ("Arts, culture", "a", "b")
    assert model.terms.to_list() == ["art", "ballot", "flood", "vote"]


def test_the_thirteen_rules_are_known_by_any_spelling():
    assert [rule_named(name) for name in RULES_OF_INTERPRETATION] == [*RULES_OF_INTERPRETATION]
    assert len(RULES_OF_INTERPRETATION) == 13
    stories = texts(
        "a1", "b1", "c1", category=["11. Political & Diplomatic Mtgs", "SPORT", "sports"]
    )
    model = api.train(stories, settings={"named_rules": True}).fitted
    assert model.classes == ("Political and Diplomatic Meetings", "Sports")
    with pytest.raises(tdt.InputError, match="rule of interpretation '11'"):
        rule_named("11")


def test_evaluation_by_hand():
    trained = api.train(TINY, settings=PLAIN)
    test = texts(
        *("vote", "flood", "flood flood", "unseen", "vote poll", "flood city", "poll poll"),
        category=["vote", "storm", "vote", "storm", "other", "storm", None],
    )
    found = api.evaluate(test, trained)
    assert found.confusion.tolist() == [[2, 0, 1], [1, 1, 0]]
    assert found.accuracy == pytest.approx(3 / 5)
    # Storm's ranking: flood flood, flood city (+), flood (+), vote, unseen (+).
    assert found.average_precisions[0] == pytest.approx((1 / 2 + 2 / 3 + 3 / 5) / 3)
    assert list(found.left_out.values()) == [1, 1]
    assert found.trained_on == 1


def test_one_against_one_scores_are_not_taken_for_classes():
    stories = texts("aa", "bb", "cc", category=["x", "y", "z"])
    settings = {"estimator": "sklearn.svm.SVC", "parameters": {"decision_function_shape": "ovo"}}
    assert (
        api.evaluate(stories, api.train(stories, "scikit-learn", settings=settings)).accuracy == 1
    )


def test_the_highest_score_wins_where_probabilities_are_saturated():
    stories = texts("aa", "aa", "aa", "bb", "cc", category=["y", "y", "y", "x", "z"])
    mixed = tdt.Stream(tdt.read(texts("aa bb", "aa cc", "bb cc", "aa bb cc")))
    found = api.train(stories, "boosting").classify(mixed)
    assert (found.probabilities.argmax(axis=1) != found.scores.argmax(axis=1)).any()
    assert found.labels.tolist() == found.scores.argmax(axis=1).tolist()
