"""Saved and shipped models, and the `tdt roi` commands."""

import json

import numpy as np
import polars as pl
import pytest

import tdt
from streams import texts
from tdt_plugins.roi import api, rebuild
from tdt_plugins.roi.classifier import MODELS

NEWS = {
    "Voters go to the polls in a parliamentary election.": "Politics and elections",
    "An earthquake and a landslide leave dozens missing.": "Disasters and accidents",
    "The home team wins the football championship.": "Sports",
    "A court sentences the convicted fraudster to prison.": "Law and crime",
}
OWN = texts("the ballot count", "the river flood", category=["vote", "storm"])


@pytest.mark.parametrize("entities", [True, False])
@pytest.mark.parametrize("name", ["naive-bayes", "boosting"])
def test_shipped_models_classify_english_and_nothing_else(name, entities):
    others = {"北京发生地震 football": None, "Выборы president прошли": None, "": None}
    tagged = "La police arrête le président."
    stories = texts(*NEWS, *others, tagged, language=["en", None, "English", *[None] * 4, "fr"])
    classifier, model = api.load(name, {"entities": entities}).ready()
    assert api.label(stories, classifier)["roi"].to_list() == [*NEWS.values(), *[None] * 4]
    assert classifier.shipped_file().stat().st_size < 2_000_000
    assert classifier.entities == entities
    assert "elect" in model.stop_lists["Politics and elections"][:10]
    assert all(len(terms) >= 300 for terms in model.stop_lists.values())


def test_a_model_trained_on_chinese_knows_only_chinese():
    trained = api.train(texts("选举投票", "地震灾害", category=["vote", "quake"]))
    stories = texts("发生地震", "参加投票", "a quake 地震 shook us", language=["zh", None, None])
    assert api.label(stories, trained)["roi"].to_list() == ["quake", "vote", None]


def classes_in_a_run(train, **settings):
    settings = {f"annotators.roi.{key}": value for key, value in settings.items()}
    result = tdt.new_events(texts(*NEWS), system="roi-bayes", train=train, settings=settings)
    return result.system.annotators["roi"].ready()[1].classes


def test_which_model_a_run_uses(tmp_path):
    api.train(texts("red apple", "blue sky", category=["x", "y"]), out=tmp_path / "m.npz")
    assert len(classes_in_a_run(None)) == 10
    assert len(classes_in_a_run(texts("no category"))) == 10
    assert len(classes_in_a_run(OWN, learn=False)) == 10
    assert classes_in_a_run(OWN) == ("storm", "vote")
    assert classes_in_a_run(OWN, model=tmp_path / "m.npz") == ("x", "y")


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("naive-bayes", {"ngrams": 2}, "trained with ngrams = 1"),
        ("naive-bayes", {"tune": True}, "trained with tune"),
        ("naive-bayes", {"analyzer": "plain"}, "trained with analyzer"),
        ("boosting", {"rounds": 99_999}, "has 2,000 rounds"),
        ("boosting", {"model": MODELS / "naive-bayes.npz"}, "for the classifier 'naive-bayes'"),
        ("scikit-learn", {}, "must be trained"),
        ("capitalised", {}, "not a classifier"),
    ],
)
def test_a_setting_that_a_model_cannot_honour_is_refused(name, settings, cause):
    with pytest.raises(tdt.InputError, match=cause):
        api.label(texts("a vote"), name, settings=settings)


def test_a_saved_model_keeps_its_settings_and_may_be_adjusted(tmp_path):
    file, story = tmp_path / "m.npz", texts("the ballot")
    settings = {"analyzer": "plain", "ngrams": 2, "smoothing": 0.2}
    trained = api.train(OWN, settings=settings, out=file)
    assert api.label(story, file).equals(api.label(story, trained))
    retrained = api.train(OWN, settings=settings | {"smoothing": 0.6})
    adjusted = api.label(story, file, settings={"smoothing": 0.6})
    assert adjusted.equals(api.label(story, retrained))
    assert not adjusted.equals(api.label(story, trained))
    assert api.load(file).trained_on(tdt.read(texts("the river flood", "another"))) == 1


def test_damaged_foreign_and_newer_files_are_named(tmp_path):
    good = (MODELS / "boosting.npz").read_bytes()
    (tmp_path / "cut.npz").write_bytes(good[: len(good) // 2])
    (tmp_path / "text.npz").write_text("hello")
    np.savez(tmp_path / "pickled.npz", header=np.array([{}], object))
    np.savez(tmp_path / "newer.npz", header=np.frombuffer(b'{"roi_model_format": 2}', np.uint8))
    causes = dict.fromkeys(["cut", "text", "pickled"], "not a model")
    for name, cause in (causes | {"newer": "format 2", "absent": "cannot be read"}).items():
        with pytest.raises(tdt.InputError, match=f"{name}.npz: .*{cause}"):
            api.load(tmp_path / f"{name}.npz")


def test_the_commands_work_together(cli, jsonl, tmp_path):
    stories = jsonl(OWN)
    trained = cli("roi", "train", stories, "--classifier", "boosting", "--out", "m.npz")
    assert "2 classes" in trained.output
    shown = cli("roi", "evaluate", stories, "--model", "m.npz", "--out", "out").output
    assert "Accuracy 1.0000" in shown and "trained on 2 of these" in shown
    assert json.loads((tmp_path / "out/roi-metrics.json").read_text())["confusion"] == [
        [1, 0],
        [0, 1],
    ]
    cli("roi", "label", stories, "--model", "m.npz", "--out", "out")
    labels = pl.read_csv(tmp_path / "out/labels.tsv", separator="\t")
    assert labels.select("story", "roi").rows() == [("s0", "vote"), ("s1", "storm")]
    assert "ballot" in cli("roi", "show", "--model", "m.npz").output


@pytest.mark.parametrize("categories", [[None, None], ["same", "same"]])
def test_training_needs_two_classes(cli, jsonl, tmp_path, categories):
    stories = jsonl(texts("red apple", "blue sky", category=categories))
    result = cli("roi", "train", stories, "--out", "m.npz")
    assert (
        result.exit_code == 2 and "stories.jsonl" in result.output and "category" in result.output
    )
    assert not (tmp_path / "m.npz").exists()


def test_the_rebuild_trains_only_before_2020(jsonl, tmp_path):
    times = ["2019-12-30", "2019-12-31T23:59", "2020-01-01"]
    portal = jsonl(texts("ballot", "flood", "virus", category=["a", "b", "c"], time=times))
    rebuild.main([str(portal), "--out", str(tmp_path / "models")], standalone_mode=False)
    for shipped in MODELS.glob("*.npz"):
        assert api.load(tmp_path / "models" / shipped.name).ready()[1].classes == ("a", "b")


def test_a_model_never_replaces_the_training_stories(tmp_path):
    (file := tmp_path / "stories.jsonl").write_text(text := "\n".join(map(json.dumps, OWN)))
    with pytest.raises(tdt.InputError, match=r"must end in \.npz"):
        api.train(file, out=file)
    assert file.read_text() == text


def test_the_shipped_model_does_not_stand_in_for_another_columns_classes():
    options = {"system": "roi-bayes", "settings": {"annotators.roi.labels": "genre"}}
    with pytest.raises(tdt.InputError, match="must be trained"):
        tdt.new_events(OWN, **options)
    with pytest.raises(tdt.InputError, match="'genre' gives none"):
        tdt.new_events(OWN, train=[story | {"genre": " "} for story in OWN], **options)
    sections = texts(*NEWS, section=list(NEWS.values()))
    assert api.evaluate(sections, settings={"labels": "section"}).accuracy == 1
