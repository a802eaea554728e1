import json
import random
from pathlib import Path

import pytest

import tdt

NEWS = """Ref,Date,Headline,Lang,cluster,event_id,views
1,2021-03-05,Flood in Lima,English,flood,9,10
1,2021-03-05,Flood in Lima,English,flood,9,10
2,2021-03-04,Flood in Lima,eng,flood,9,20
3,,\x1b[2JVote,no,vote,8,30
4,2021-03-09,,,,,40
"""


def test_inspect_counts(file):
    found = tdt.inspect(file("a.csv", NEWS), columns={"id": "Ref"})
    assert (found.stories, found.labelled, found.empty, found.undated) == (4, 3, 1, 1)
    assert (found.repeats, found.copies) == (1, 1)
    assert found.languages == {"en": 2, "no": 1, "untagged": 1}
    assert found.topics == {"flood": 2, "vote": 1}
    assert [time.day for time in found.period] == [4, 9]
    assert [(c["field"], c["column"], c["filled"]) for c in found.columns] == [
        *(("id", "Ref", 4), ("time", "Date", 3), ("title", "Headline", 3), ("language", "Lang", 3)),
        *(("topics", "cluster", 3), ("(labels, hidden)", "event_id", 3), ("(kept)", "views", 4)),
    ]


def test_inspect_prints_text_as_text(cli, file):
    result = cli("inspect", file("a.csv", "text,cluster\n\x1b[2J[bold]Vote,\x1b[31mx\n"))
    assert result.exit_code == 0
    assert "\x1b" not in repr(tdt.inspect("a.csv")) and "[bold]Vote" in result.stdout


@pytest.mark.parametrize("dated", [True, False])
def test_order_that_leaks_labels(dated):
    rows = [
        {"text": "a", "time": f"2021-01-{day}" if dated else None, "cluster": f"{day}-{event}"}
        for day in range(10, 14)
        for event in range(4)
        for _ in range(3)
    ]
    order = tdt.inspect(rows).label_order
    assert order.grouped and "LEAK" in str(order)
    assert (order.observed, order.most) == (32, 32)
    assert order.expected == pytest.approx(8 if dated else 2)
    for seed in range(5):
        random.Random(seed).shuffle(rows)
        assert not tdt.inspect(rows).label_order.grouped


def test_distinct_times_leak_nothing():
    rows = [{"text": "a", "time": 1_600_000_000 + i, "cluster": i // 10} for i in range(50)]
    assert not tdt.inspect(rows).label_order.grouped


def test_convert_writes_the_standard_form(cli, file):
    result = cli("convert", file("a.csv", NEWS), "--out", "new/a.jsonl", "--column", "id=Ref")
    assert "Wrote 4 stories" in result.stdout
    assert json.loads(Path("new/a.jsonl").read_text("utf-8").splitlines()[0]) == {
        "id": "2",
        "time": "2021-03-04T00:00:00Z",
        "title": "Flood in Lima",
        "text": None,
        "language": "en",
        "topics": ["flood"],
        "label:event_id": 9,
        "views": 20,
    }


def test_convert_loses_nothing(cli, file):
    source, earlier = file("a.jsonl", '{"body": "a"}'), file("b.jsonl", "earlier")
    assert "would replace an input" in cli("convert", source, "--out", "a.jsonl").stderr
    assert "must end in" in cli("convert", source, "--out", "b.csv").stderr
    assert cli("convert", file("bad.csv", "x\n1\n"), "--out", earlier).exit_code == 2
    assert (source.read_text(), earlier.read_text()) == ('{"body": "a"}', "earlier")
