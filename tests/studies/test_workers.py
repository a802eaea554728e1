"""The same numbers however a study is run."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

import tdt

pytestmark = pytest.mark.filterwarnings("error:some runs are done in this process")

STUDY = """
corpora.s = { stories = "synthetic", split = { folds = 2 } }
resamples = 100
[factorial]
roi = "roi-bayes"
own.rescorers.own = { use = "fragile:Fragile" }
"""
PLUGIN = """
import os, signal
import tdt

SPANS = [50]

class Fragile(tdt.PairFactor):
    def factors(self, earlier, later, stream):
        if os.environ.get("DIE"):
            os.kill(os.getpid(), signal.SIGKILL)
        return 0.5 ** ((later - earlier) / SPANS[0])

class Broken(tdt.PairFactor):
    def factors(self, earlier, later, stream):
        return 1 / 0
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("study")
    (path / "s.toml").write_text(STUDY)
    (path / "fragile.py").write_text(PLUGIN)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(path)
        patch.setenv("PYTHONPATH", str(path), prepend=os.pathsep)
        yield path


@pytest.fixture(scope="module")
def expected(folder):
    return tdt.ablate(folder / "s.toml", jobs=1, cache=False)


def same(found, expected):
    tables = ("results", "comparisons", "effects", "errors")
    return all(getattr(found.report, t).equals(getattr(expected.report, t)) for t in tables)


def started(folder, **variables):
    script = "import sys, tdt; tdt.ablate(sys.argv[1], jobs=1)"
    command = [sys.executable, "-c", script, folder / "s.toml"]
    return subprocess.Popen(command, env=os.environ | variables)


def test_two_jobs_and_then_a_warm_cache(folder, expected):
    found, warm = (tdt.ablate(folder / "s.toml", jobs=2) for _ in range(2))
    assert same(found, expected)
    assert found.report.computed == expected.report.computed
    assert same(warm, expected)
    assert warm.report.computed == {}


def test_a_killed_study_resumes_beside_another_that_shares_the_cache(folder, expected):
    assert started(folder, DIE="1").wait() == -9
    with started(folder) as other:
        found = tdt.ablate(folder / "s.toml", jobs=1)
    assert other.returncode == 0
    assert same(found, expected)
    assert found.report.computed["run"] <= 6
    assert "tokens" not in found.report.computed


def test_a_dask_scheduler_with_two_worker_processes(folder, expected):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        found = tdt.ablate(folder / "s.toml", scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= 12
    assert same(found, expected)
    assert found.report.computed == expected.report.computed


def test_a_worker_that_dies_loses_only_its_variant(folder, expected, monkeypatch):
    monkeypatch.setenv("DIE", "1")
    corpus = {"stories": "synthetic", "split": {"folds": 2}}
    table = {"corpora": {"s": corpus}, "tasks": "link", "resamples": 100}
    with pytest.warns(tdt.FailedVariantWarning, match="crashed"):
        found = tdt.ablate(
            table | {"add_one": {"own": {"rescorers.own": "fragile:Fragile"}}}, jobs=2
        )
    assert found["min_cost"].to_list() == [expected["min_cost"][1], None]


def test_workers_never_stand_in_for_code_that_was_changed_here(folder, monkeypatch):
    monkeypatch.setattr(importlib.import_module("fragile"), "SPANS", [2])
    table = {"corpora": ["synthetic"], "set": {"rescorers.own": "fragile:Fragile"}}
    with pytest.warns(UserWarning, match="done in this process"):
        found = tdt.ablate(table, jobs=2)
    assert same(found, tdt.ablate(table, jobs=1, cache=False))


def test_a_failing_variant_leaves_the_others_and_sets_the_status(folder, cli):
    Path("s.toml").write_text(
        'corpora = ["synthetic"]\ntasks = ["link"]\n[variants]\n'
        'bad.rescorers.own = "fragile:Broken"\ngood = "baseline-decay"\n'
    )
    result = cli("ablate", "s.toml", "--out", "out", "--jobs", 1)
    assert result.exit_code == 1
    assert "'bad' failed on link: synthetic: ZeroDivisionError" in result.stderr
    rows = [line.split("\t") for line in Path("out/results.tsv").read_text().splitlines()]
    assert [(row[0], bool(row[3])) for row in rows[1:]] == [
        ("base", True),
        ("bad", False),
        ("good", True),
    ]
