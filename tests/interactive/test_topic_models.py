"""The six topic models, against dense arithmetic and the Lance-Williams recurrence."""

import numpy as np
import pytest

import tdt
from streams import PLAIN, random_stream, scorer_for

STORIES = random_stream(5, count=60)
MEMBERS, LATER = [3, 9, 4, 17, 11, 20], np.arange(21, 60)
MODELS = "centroid weighted-centroid group-average single-link complete-link ward".split()
DENSE = {"views.words": {"use": "dense"}}


def similarity(model, settings, members=MEMBERS, stories=STORIES):
    view = scorer_for(stories, settings).stream.view("words")
    return tdt.build(tdt.TopicModel, model).similarity(view, tdt.Topic.of(members), LATER)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize("model", MODELS)
def test_by_its_definition(model):
    vectors = unit(np.array([story["vector"] for story in STORIES]))
    members, later = vectors[MEMBERS], vectors[LATER]
    median = members[0]
    for member in members[1:]:
        median = (median + member) / 2

    def squares(points):
        return np.square(points - points.mean(axis=0)).sum()

    expected = {
        "centroid": later @ unit(members.mean(axis=0)),
        "weighted-centroid": later @ unit(median),
        "group-average": (later @ members.T).mean(axis=1),
        "single-link": (later @ members.T).max(axis=1),
        "complete-link": (later @ members.T).min(axis=1),
        "ward": [1 - squares(np.vstack([members, x])) + squares(members) for x in later],
    }
    assert similarity(model, DENSE) == pytest.approx(expected[model], abs=1e-6)


def test_ward_follows_the_recurrence_even_for_stories_without_terms():
    stories = [s | {"text": ""} if i in (9, 30) else s for i, s in enumerate(STORIES)]
    a, b = np.indices((60, 60)).reshape(2, -1)
    apart = 1 - scorer_for(stories, PLAIN).pairs(a, b).reshape(60, 60)
    topic = apart[MEMBERS[0]]
    for size, member in enumerate(MEMBERS[1:], 1):
        topic = ((size + 1) * topic + 2 * apart[member] - topic[member]) / (size + 2)
    assert similarity("ward", PLAIN, stories=stories) == pytest.approx(1 - topic[LATER])


@pytest.mark.parametrize("model", MODELS)
def test_a_topic_of_one_gives_the_cosine(model):
    cosines = scorer_for(STORIES, PLAIN).pairs(np.full(len(LATER), 3), LATER)
    assert similarity(model, PLAIN, [3]) == pytest.approx(cosines)


@pytest.mark.parametrize("model", MODELS)
def test_a_story_meets_only_the_members_of_its_group(model):
    sources = np.array([story["source"] for story in STORIES])
    members = [member for member in range(21) if sources[member] != "c"]
    found = similarity(model, PLAIN | {"views.words.within": "source"}, members)
    assert np.isnan(found[sources[LATER] == "c"]).all()
    for source in "ab":
        own = similarity(model, PLAIN, [m for m in members if sources[m] == source])
        assert found[sources[LATER] == source] == pytest.approx(own[sources[LATER] == source])
