"""The suite passes all that is built in, and catches a faulty component for each of its checks."""

from dataclasses import dataclass

import numpy as np
import pytest

import tdt
from kit import faulty
from neural.models import require_hub_model
from tdt_plugins.entities import chunker

BUILT_IN = [
    (entry.kind, entry.name)
    for entry in tdt.registry.entries()
    if entry.package == "tdt-framework" and entry.kind not in ("command", "dataset")
]
FAULTS = {
    "runs": [faulty.WrongLength, faulty.FalsePromise],
    "no look-ahead": [
        faulty.WholeStreamIdf,
        faulty.NextStorysSource,
        faulty.ScoresByTheTotal,
    ],
    "no label leak": [faulty.ReadsLabels, faulty.ReadsIds],
    "batch equals single": [faulty.ScalesByBatch, faulty.CentresOnBatch],
    "repeatable": [faulty.Unseeded],
    "survives a worker": [faulty.HoldsALock, faulty.NeedsAGlobal, faulty.HashesWords],
    "leaves its inputs alone": [
        faulty.DoublesInPlace,
        faulty.DropsAColumn,
        faulty.FitsItself,
    ],
    "copes with odd stories": [
        faulty.OnlyLatin,
        faulty.DividesByLength,
        faulty.LosesEmptyStories,
    ],
}


@pytest.mark.parametrize(("kind", "name"), BUILT_IN)
def test_every_built_in_plugin_conforms(kind, name, tmp_path):
    if name == "nltk-entities" and chunker.missing_data():
        pytest.skip("NLTK's data files are not installed")
    if name in ("sentence-embeddings", "neural"):
        require_hub_model()
    settings = {}
    if name in ("umass-ud", "umass-4d"):  # they refuse Arabic until a dictionary is named
        (dictionary := tmp_path / "ar.tsv").write_text("زلزال\tearthquake\n", "utf-8")
        settings["annotators.english.dictionaries.ar.file"] = dictionary
    tdt.check_plugin(name, kind, settings=settings).require()


@pytest.mark.parametrize(("check", "component"), [(n, c) for n in FAULTS for c in FAULTS[n]])
def test_a_fault_fails_its_own_check_and_no_other(check, component, monkeypatch):
    monkeypatch.setitem(faulty.SET_BY_A_SCRIPT, "factor", 0.5)
    report = tdt.check_plugin(component)
    assert report.failed == [check], report
    assert [finding.check for finding in report.findings] == list(FAULTS)
    with pytest.raises(AssertionError, match=check):
        report.require()


def test_a_system_is_checked_in_the_form_that_each_task_gives_it():
    changes = {"views": {"words": {"weighting": faulty.WholeStreamIdf()}}}
    report = tdt.check_plugin({"extends": "baseline", "tasks": {"track": changes}})
    assert report.failed == ["no look-ahead"]


def test_an_oracle_may_read_the_labels():
    class Oracle(faulty.ReadsLabels):
        oracle = True

    report = tdt.check_plugin(Oracle)
    assert report
    assert "oracle" in str(report)


def test_a_component_gets_the_columns_views_and_parameters_that_it_needs():
    @dataclass(frozen=True)
    class Needy(tdt.PairFactor):
        power: int
        column: str = "entities"

        def needs(self):
            return (self.column,)

        def reads(self):
            return ("other",)

        def factors(self, earlier, later, stream):
            assert len(stream.column("entities")) == len(stream.tokens().ids)
            return np.clip(stream.view("other").pairs(earlier, later), 0, 1) ** self.power

    tdt.check_plugin(Needy(2)).require()
    with pytest.raises(tdt.InputError, match="needs 'power'"):
        tdt.check_plugin(Needy)
    with pytest.raises(tdt.InputError, match="no registered annotator"):
        tdt.check_plugin(Needy, settings={"power": 1, "column": "mood"})


def test_the_command_says_where_and_what_to_change(cli):
    result = cli("plugins", "check", "kit.faulty:DoublesInPlace")
    assert result.exit_code == 1
    assert "faulty.py" in result.output
    assert "Copy an array" in " ".join(result.output.split())
    assert cli("plugins", "check", "time-decay", "--set", "half_life=2").exit_code == 0
    assert cli("plugins", "check", "time-decay", "--set", "half_life=-2").exit_code == 2
    assert "'time-decay'" in cli("plugins", "check", "time-dekay").output
