"""The task in studies."""

import tomllib
from pathlib import Path

import pytest

import tdt
from tdt_plugins.interactive import interactive
from tdt_plugins.interactive.fitting import Training

STUDIES = sorted((Path(__file__).parents[2] / "benchmarks/studies/interactive").glob("*.toml"))
TRAIN, TEST = tdt.synthetic_stories(10, seed=1), tdt.synthetic_stories(10, seed=2)
CORPORA = {"small": {"stories": TEST, "train": TRAIN}}


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_each_shipped_study_is_valid(cli, path):
    assert cli("ablate", path, "--dry-run").exit_code == 0


def test_each_mode_in_a_study_equals_its_own_run(tmp_path):
    study = tomllib.loads(next(p for p in STUDIES if p.stem == "table-2").read_text())
    results = tdt.ablate(study | {"corpora": CORPORA}, jobs=1)
    modes = "simple", "adaptive", "filtering", "interactive"
    for mode, row in zip(modes, results.to_dicts(), strict=True):
        alone = interactive(TEST, train=TRAIN, system="leuski-allan", mode=mode).metrics
        names = "actual_cost", "judged", "examined", "t11su", "oracle"
        assert {name: row[name] for name in names} == {name: alone[name] for name in names}


def test_users_and_schedules_share_one_fit(monkeypatch):
    fits, fit = [], Training.policy
    monkeypatch.setattr(Training, "policy", lambda *given: fits.append(1) or fit(*given))
    sweep = {"task.user": ["stops-after"], "task.schedule": ["weekly"], "task.tolerance": [0.5]}
    study = {"corpora": CORPORA, "tasks": ["interactive"], "sweep": sweep}
    assert tdt.ablate(study, jobs=1, cache=False)["error"].null_count() == 4
    assert len(fits) == 2
