import numpy as np
import pytest

import tdt


@pytest.mark.parametrize(
    ("system", "settings", "cause"),
    [
        ("baseline-decay", {"rescorers.dekay": False}, "Did you mean 'decay'"),
        ("default", {"comparator.signals.gapp": False}, "Did you mean 'gap'"),
        ("baseline", {"views.word.statistics": "current"}, "Did you mean 'words'"),
        ("baseline", {"views.titles.field": "title"}, "no step reads"),
        ({"extends": "baseline", "views": {"wrods": {}}}, {}, "Did you mean 'words'"),
        ({"extend": "baseline"}, {}, "Did you mean 'extends'"),
        ("baseline", {"thresholds.link": float("nan")}, "NaN"),
        ("baseline", {"thresholds.link": float("inf")}, "finite"),
        ("baseline-decay", {"rescorers.decay.half_life": float("inf")}, "finite"),
    ],
)
def test_a_setting_that_would_change_nothing_is_refused(system, settings, cause):
    with pytest.raises(tdt.InputError, match=cause):
        tdt.load_system(system, "link", settings)


def test_false_switches_off_what_any_task_has():
    system = {"extends": "baseline", "tasks": {"track": {"rescorers": {"decay": "time-decay"}}}}
    settings = {"rescorers.decay": False, "thresholds.link": False, "views.words.normalise": False}
    for task in ("link", "track"):
        built = tdt.load_system(system, task, settings)
        assert (built.rescorers, built.views["words"].normalise) == ({}, False)
        assert "link" not in built.thresholds


@pytest.mark.parametrize("address", ["thresholds.link", "tasks.link.thresholds.link"])
def test_a_threshold_that_was_set_is_pinned_for_its_task_alone(address):
    link, track = (tdt.load_system("baseline", task, {address: 0.3}) for task in ("link", "track"))
    assert (link.thresholds["link"], link.tune_thresholds) == (0.3, False)
    assert track.tune_thresholds


def test_a_users_file_is_named_even_if_a_system_has_its_name(tmp_path):
    (path := tmp_path / "default.toml").write_text('extends = "baseline"\ndeferal = 2')
    with pytest.raises(tdt.InputError, match=r"default\.toml"):
        tdt.load_system(path)


def test_no_threshold_is_trained_where_rejecting_all_is_best():
    scores, targets = np.array([0.9, 0.1]), np.array([False, True])
    assert tdt.Detection(["t"], np.zeros(2, int), scores, targets).best_threshold() is None
