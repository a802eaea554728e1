from math import hypot, log
from pathlib import Path

import pytest

import tdt

SYSTEM = Path(__file__).parents[1] / "system.toml"


def test_it_conforms():
    tdt.check_plugin("entity-boost").require()


@pytest.mark.parametrize("boost", [1, 3])
def test_a_name_counts_boost_times(boost):
    stories = [{"text": "floods in Norvik"}, {"text": "strikes in Norvik"}]
    settings = {"views.words.weighting.boost": boost}
    result = tdt.link(stories, pairs=[("1", "2")], system=SYSTEM, settings=settings)
    first, shared = boost / hypot(boost, 1), boost * log(2.5 / 2)
    assert result.scores["score"][0] == pytest.approx(first * shared / hypot(shared, log(2.5)))
