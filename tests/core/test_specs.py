"""System specs and the registry."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import tdt
from streams import random_stream
from tdt.base import registry


@dataclass(frozen=True)
class Constant(tdt.PairFactor):
    factor: float = 0.5
    file: Path | None = None

    def factors(self, earlier, later, stream):
        return np.full(len(later), self.factor)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("views.words.weighting.use=okapy", "Did you mean 'okapi'"),
        ("views.words.weighting.tpo=3", "views.words.weighting: unknown parameter 'tpo'. Did you"),
        ("views.words.weighting.top=0", "views.words.weighting.top: 0 does not fit"),
        ("views.words.statistics=curent", "Did you mean 'current'"),
        ("comparator.view=word", "Did you mean 'words'"),
        ("rescorer.x=time-decay", "Did you mean 'rescorers'"),
        ("thresholds.lnk=0.2", "Did you mean 'link'"),
        ("tasks.track.topic_model=centriod", "Did you mean 'centroid'"),
        ("views.words.statistics=fixed", "must be trained"),
        ("deferral", "KEY=VALUE"),
    ],
)
def test_a_mistake_is_named_before_any_data_is_read(cli, setting, message):
    result = cli("link", "absent.jsonl", "--system", "baseline", "--set", setting, "--out", "o")
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_misspelt_system_gets_the_nearest(cli):
    assert "Did you mean 'baseline'" in cli("link", "x", "--system", "basline", "--out", "o").stderr


def test_layers_apply_in_order_and_paths_follow_the_file(tmp_path):
    (tmp_path / "parent.toml").write_text(
        'extends = "baseline-decay"\nrescorers.decay.floor = 0.1\n'
        "[tasks.track]\nrescorers.decay.half_life = 3\ndeferral = 5\n"
    )
    (child := tmp_path / "child.toml").write_text('extends = "parent.toml"\ndeferral = 2\n')
    track = tdt.load_system(child, "track", {"rescorers.decay.floor": 0.2})
    assert (track.name, track.deferral) == ("child", 2)
    assert vars(track.rescorers["decay"]) == {"half_life": 3, "floor": 0.2}
    assert vars(tdt.load_system(child, "link").rescorers["decay"]) == {"half_life": 7, "floor": 0.1}
    assert not tdt.load_system(child, settings={"rescorers.decay": False}).rescorers

    child.write_text('extends = "baseline"\nrescorers.c.file = "list.txt"\n')
    first = tdt.Spec.of({"rescorers": {"c": Constant}})
    spec = tdt.Spec((*first.layers, *tdt.Spec.of(child).layers))
    assert spec.system().rescorers["c"].file == tmp_path / "list.txt"


def test_a_system_that_extends_itself_is_refused(tmp_path):
    (path := tmp_path / "loop.toml").write_text('extends = "loop.toml"')
    with pytest.raises(tdt.InputError, match="extends itself"):
        tdt.load_system(path)


def test_a_view_starts_from_the_first_views_parts():
    settings = {
        "views.words.weighting": "okapi",
        "views.more.weighting.top": 5,
        "comparator": "mean",
    }
    more = tdt.load_system("baseline", settings=settings).views["more"]
    assert tdt.describe(more.weighting) == {"use": "okapi", "top": 5}


@pytest.mark.parametrize("name", registry.names("system"))
def test_the_filled_in_spec_builds_the_same_system(name):
    described = tdt.describe(tdt.load_system(name))
    assert tdt.describe(tdt.load_system(described)) == described


def test_an_instance_and_a_module_path_work_without_packaging(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_halving.py").write_text(
        "import tdt\nclass Half(tdt.PairFactor):\n"
        "    def factors(self, earlier, later, stream): return later * 0 + 0.5\n"
    )
    stories = random_stream(0, 30)
    plain = tdt.link(stories, system="baseline").scores["score"]
    for rescorer in (Constant(), "my_halving:Half"):
        found = tdt.link(stories, system="baseline", settings={"rescorers.mine": rescorer})
        assert found.scores["score"].to_list() == (plain / 2).to_list()


@pytest.mark.parametrize("factor", [1.5, -0.1, np.inf])
def test_a_factor_outside_its_range_is_an_error(factor):
    with pytest.raises(tdt.PluginError, match="Constant"):
        tdt.link("synthetic", system="baseline", settings={"rescorers.c": Constant(factor)})


@pytest.fixture
def strangers(monkeypatch):
    extra = (
        registry.Entry("rescorer", "broken", "no_such_module:X", "stranger", "1"),
        registry.Entry("command", "broken", "no_such_module:X", "stranger", "1"),
        registry.Entry("weighting", "okapi", "other:Okapi", "stranger", "1"),
    )
    installed = registry._installed() + extra
    monkeypatch.setattr(registry, "_installed", lambda: installed)


def test_a_broken_plugin_is_marked_and_harms_nothing_else(cli, strangers):
    assert re.search(
        r"broken +stranger +BROKEN", cli("plugins", "list", "--kind", "rescorer").stdout
    )
    assert cli("--help").exit_code == 0
    with pytest.raises(tdt.InputError, match="Did you mean 'time-decay'"):
        tdt.load_system("baseline", settings={"rescorers.x": "time-decy"})


def test_a_duplicate_name_is_refused(strangers):
    with pytest.raises(tdt.InputError, match="registered by both"):
        tdt.load_system("baseline", settings={"views.words.weighting": "okapi"})


def test_show_gives_the_parameters_and_defaults(cli):
    assert re.search(r"half_life .* 7\.0", cli("plugins", "show", "time-decay").stdout)
    assert '"use": "tf-idf"' in cli("plugins", "show", "baseline").stdout
