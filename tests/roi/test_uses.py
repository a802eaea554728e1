"""The uses of a story's class, score normalisation and short stories, in all three tasks."""

import math

import numpy as np
import pytest

import tdt
from streams import PLAIN, random_stream, scorer_for, texts
from tdt_plugins.roi import api

ORACLE = {"annotators.roi": "true-class"}


def all_pairs(scorer):
    """A matrix of final similarities, filled where the row is the later story."""
    later, earlier = np.tril_indices(len(scorer.stories), -1)
    matrix = np.zeros((len(scorer.stories),) * 2)
    matrix[later, earlier] = scorer.pairs(earlier, later)
    return matrix


def test_the_penalty_in_every_task():
    stories = random_stream(1)
    for story in stories[::7]:
        story["category"] = None
    kinds = [story["category"] for story in stories]
    factors = np.array([[1 if a == b or None in (a, b) else 1 / 3 for a in kinds] for b in kinds])
    plain, penalised = scorer_for(stories), scorer_for(stories, ORACLE, "roi-bayes")
    expected = all_pairs(plain) * factors
    np.testing.assert_allclose(all_pairs(penalised), expected)
    np.testing.assert_allclose(penalised.best_earlier().scores, expected.max(axis=1), atol=1e-6)

    members, later = [1, 2, 3, 4], np.array([i for i in range(5, 120) if kinds[i]])
    shared = np.array([sum(kinds[m] == kinds[i] for m in members) for i in later])
    assert len(set(shared)) > 1
    topic = tdt.Topic.of(members)
    formula = plain.topic(topic, later) * (1 / 3 + (1 - 1 / 3) * shared / 4)
    np.testing.assert_allclose(penalised.topic(topic, later), formula)


def test_the_soft_penalty_uses_the_chance_that_classes_agree():
    stories = texts("police report a vote", "police report a flood", "police 北京发生地震")
    chances = api.label(stories).drop("story", "roi", "probability").to_numpy()
    soft = all_pairs(scorer_for(stories, {"rescorers.roi.soft": True}, "roi-bayes"))
    plain = all_pairs(scorer_for(stories))
    assert soft[1, 0] == pytest.approx(plain[1, 0] * (1 / 3 + 2 / 3 * chances[0] @ chances[1]))
    assert soft[2, 0] == plain[2, 0] > 0


def test_an_oracles_result_is_marked():
    run = tdt.new_events(random_stream(2, 20), system="roi-bayes", settings=ORACLE)
    assert run.record["oracle"]


TRAINING = texts(
    "in Norvik votes votes votes polls polls in Norvik and Norvik and Norvik city",
    "floods floods city city city",
    category=["vote", "storm"],
)


@pytest.mark.parametrize("classifier", ["naive-bayes", "true-class"])
@pytest.mark.parametrize(
    ("analyzer", "kept"),
    [
        ("by-language", [{"norvik", "citi"}, {"vote", "river"}, {"poll", "citi"}]),
        ("plain", [{"norvik", "city"}, {"voting", "rivers"}, {"polls", "city"}]),
    ],
)
def test_stop_lists_hold_each_class_s_frequent_terms_but_no_entity(classifier, analyzer, kept):
    stories = texts(
        *("voting polls Norvik city", "floods floods voting city rivers", "polls city"),
        category=["vote", "storm", None],
        language=["en", "en", "xx"],
    )
    settings = {
        "annotators.roi": classifier,
        "views.words.filters.prune.size": 2,
        "views.words.analyzer": analyzer,
    }
    system = tdt.load_system("roi-pruning", settings=settings)
    system = tdt.Pipeline(system, tdt.read(TRAINING)).fit()
    view = tdt.Pipeline(system, tdt.read(stories)).view("words")
    found = [set(view.contributions(i, i)["term"]) for i in range(3)]
    assert found == [*kept[:2], {"polls", "city"}]


def test_an_untrained_oracle_has_no_stop_lists():
    with pytest.raises(tdt.InputError, match="--train"):
        tdt.new_events(TRAINING, system="roi-pruning", settings=ORACLE)


def test_an_oracle_without_classes_is_no_silent_baseline():
    with pytest.raises(tdt.InputError, match="true-class needs stories with a 'category'"):
        tdt.new_events(texts("aa bb", "aa cc"), system="roi-bayes", settings=ORACLE)


def test_each_story_is_weighted_by_its_own_classs_stories_so_far():
    stories = random_stream(3, 60)
    words = sorted({word for story in stories for word in story["text"].split()})
    tf = np.array([[story["text"].split().count(word) for word in words] for story in stories])
    kinds, vectors = np.array([story["category"] for story in stories]), []
    for i, kind in enumerate(kinds):
        known = tf[: i + 1][kinds[: i + 1] == kind]
        weights = tf[i] * np.log((len(known) + 0.5) / (known > 0).sum(axis=0).clip(1))
        vectors.append(weights / (np.linalg.norm(weights) or 1))
    found = all_pairs(scorer_for(stories, ORACLE | PLAIN, "roi-idf"))
    np.testing.assert_allclose(found, np.tril(np.inner(vectors, vectors), -1), atol=1e-6)


def test_a_detector_spares_untagged_stories_of_other_languages():
    stories = texts("La police a arrêté le président", "La police a évacué les blessés du séisme")
    detect = {"annotators.language": "detect-language"}
    penalised, plain = scorer_for(stories, detect, "roi-bayes"), scorer_for(stories, detect)
    assert penalised.pipeline.annotations("annotators.roi")["roi"].to_list() == [None, None]
    assert all_pairs(penalised)[1, 0] == all_pairs(plain)[1, 0] > 0


def test_idf_within_a_class():
    stories = texts("aa bb", "aa cc", "aa dd", "aa bb", category=["x", "y", "y", "x"])
    found = scorer_for(stories, ORACLE, "roi-idf").pairs(np.array([1]), np.array([2]))
    common, rare = math.log(2.5 / 2), math.log(2.5 / 1)  # class y has two stories by then
    assert found[0] == pytest.approx(common / math.hypot(common, rare) / math.sqrt(2))


def backgrounds(row, method, size):
    """A story's shift and scale, from its similarities to its window."""
    if method == "neighbours":
        return sum(sorted(row, reverse=True)[1 : size + 1]) / size, 1
    if not len(row):
        return 0, 0.01 if method == "z" else 1
    if method == "mean":
        return row.mean(), 1
    count = min(size, len(row))
    sample = row[::-1][[i * len(row) // count for i in range(count)]]
    return sample.mean(), sample.std() + 0.01


@pytest.mark.parametrize("window", [None, 3])
@pytest.mark.parametrize("method", ["mean", "z", "neighbours"])
def test_normalisation_in_every_task(method, window):
    stories, base = random_stream(3, 60), PLAIN | {"window_days": window}
    plain = scorer_for(stories, base)
    step = {"use": "score-normalisation", "method": method, "stories": 10}
    normalised = scorer_for(stories, base | {"rescorers.norm": step})
    raw, first = all_pairs(plain), plain.stream.earliest
    shift, scale = np.transpose([backgrounds(raw[i, first[i] : i], method, 10) for i in range(60)])
    topic, later = tdt.Topic.of([0, 1]), np.arange(2, 60)
    for found, before, rows in (
        (normalised.best_earlier().scores, plain.best_earlier().scores, np.arange(60)),
        (normalised.pairs(later, later - 1), plain.pairs(later, later - 1), later),
        (normalised.topic(topic, later), plain.topic(topic, later), later),
    ):
        np.testing.assert_allclose(found, (before - shift[rows]) / scale[rows], atol=1e-4)


def test_normalisation_ignores_stories_that_a_view_does_not_compare():
    stories = texts("aa bb", "cc dd", "aa bb", "aa bb", source=["x", "y", "x", "x"])
    settings = {"views.own.within": "source", "rescorers.norm.use": "score-normalisation"}
    normalised = scorer_for(stories, settings | {"rescorers.norm.view": "own"})
    assert normalised.pairs(np.array([0]), np.array([3]))[0] == pytest.approx(0, abs=1e-6)


def test_a_short_story_is_never_new_and_never_a_match():
    stories = texts(
        "ferry aground", "the ferry ran aground", "volcano erupts", "a ferry is aground"
    )
    settings = {"views.words.filters.short": {"use": "short-stories", "min_words": 4}}
    scores = tdt.new_events(stories, system="baseline", settings=settings).scores
    assert scores["decision"].to_list() == ["NO", "YES", "NO", "NO"]
    assert scores["nearest"].to_list() == [None, None, None, "s1"]
    assert scores["score"].to_list()[:3] == [0, 1, 0]


@pytest.mark.parametrize(
    ("run", "classifier", "entities"),
    [
        (1, "boosting", True),
        (2, "boosting", False),
        (3, "naive-bayes", True),
        (4, "naive-bayes", False),
    ],
)
def test_the_papers_runs_classify_a_story_by_its_translation(run, classifier, entities):
    quake, vote = "An earthquake and a landslide hit the city.", "The city votes in an election."
    stories = texts(
        "发生地震", vote, quake, language=["zh", "en", "en"], translation=[quake, None, None]
    )
    scorer = scorer_for(stories, system=f"umass-ri{run}")
    spec = scorer.system.annotators["roi"].ready()[1].spec
    assert (spec["use"], spec["entities"]) == (classifier, entities)
    plain = all_pairs(scorer_for(stories, system="umass-1d"))
    assert plain[1, 0] > 0
    assert all_pairs(scorer)[1:, 0] == pytest.approx(plain[1:, 0] * [1 / 3, 1])
