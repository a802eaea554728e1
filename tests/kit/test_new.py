"""What `tdt plugins new` writes works as it stands."""

import runpy
import sys
import tomllib

import pytest

from tdt.base import registry
from tdt.conformance.scaffold import USES


@pytest.mark.parametrize("kind", USES)
def test_the_new_package_passes_its_own_tests(kind, cli, tmp_path, monkeypatch):
    name = f"my-{kind}"
    assert cli("plugins", "new", name, "--kind", kind).exit_code == 0
    project = tomllib.loads((tmp_path / name / "pyproject.toml").read_text())["project"]
    ((group, points),) = project["entry-points"].items()
    entry = registry.Entry(group.removeprefix("tdt."), name, points[name], project["name"], "0")
    installed = (*registry.entries(), entry)
    monkeypatch.setattr(registry, "_installed", lambda: installed)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / name)])
    (file,) = (tmp_path / name / "tests").iterdir()
    tests = [test for key, test in runpy.run_path(file).items() if key.startswith("test_")]
    assert tests
    for test in tests:
        test()


@pytest.mark.parametrize(
    ("name", "kind", "cause"),
    [
        ("../up", "filter", "lower-case"),
        ("mine", "wieghting", "'weighting'"),
        ("okapi", "weighting", "taken"),
        ("work", "filter", "exists already"),
    ],
)
def test_a_mistake_writes_nothing(name, kind, cause, cli, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "README.md").write_text("mine")
    result = cli("plugins", "new", name, "--kind", kind)
    assert (result.exit_code, cause in result.output) == (2, True)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["README.md", "work"]
    assert (tmp_path / "work" / "README.md").read_text() == "mine"
