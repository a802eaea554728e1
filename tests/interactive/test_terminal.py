"""A person's session: through a real pseudo-terminal, and with the file of answers at fault."""

import io
import json
import os
import select
import signal
import subprocess
import sys

import polars as pl
import pytest

import tdt
from tdt_plugins.interactive import interactive

PROMPT = "[q]uit: "
TRAIN = tdt.synthetic_stories(12, seed=1)
WORDS = "flood river levee rescue boats"
STORIES = [
    {"id": f"s{i}", "title": f"Report {i}", "text": f"{WORDS} day{i}" if i % 2 else f"vote{i}"}
    for i in range(1, 11)
]
STORIES[2]["text"] += " \x1b[2J\x1b]0;title\x07"
TOPICS = pl.DataFrame({"topic": ["flood"], "story": ["s1"]})
COMMAND = (
    "interactive stories.jsonl --topics topics.tsv --train train.jsonl --system baseline "
    "--mode filtering --action-costs 0 0 0 3 --user terminal --out out"
)


class Console:
    """The command, with a pseudo-terminal as its input and output."""

    def __init__(self, folder):
        self.screen, child = pytest.importorskip("pty").openpty()
        command = [sys.executable, "-m", "tdt", *COMMAND.split()]
        self.process = subprocess.Popen(
            command, stdin=child, stdout=child, stderr=child, cwd=folder
        )
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)

    def read_until(self, text):
        seen = b""
        while text.encode() not in seen:
            assert select.select([self.screen], [], [], 180)[0], seen
            seen += os.read(self.screen, 65536)
        return seen.decode()

    def type(self, line, until=PROMPT):
        os.write(self.screen, f"{line}\n".encode())
        return self.read_until(until)


def saved(path):
    return [(a["story"], a["answer"]) for a in map(json.loads, path.read_text().splitlines())]


def test_a_killed_session_resumes_at_the_open_question(tmp_path, jsonl):
    jsonl(STORIES)
    TRAIN.frame.write_ndjson(tmp_path / "train.jsonl")
    TOPICS.write_csv(tmp_path / "topics.tsv", separator="\t")
    with Console(tmp_path) as console:
        screen = console.read_until(PROMPT)
        assert "Topic flood" in screen and "Story s3" in screen and WORDS in screen
        assert "\x1b[2J" not in screen and "\x07" not in screen
        assert "Story" not in console.type("perhaps")
        assert "Story s5" in console.type("y")
        assert "Story s7" in console.type("skip")
        console.process.send_signal(signal.SIGKILL)
        assert console.process.wait() == -signal.SIGKILL
    assert saved(tmp_path / "out/answers.jsonl") == [("s3", "yes"), ("s5", "skip")]
    with Console(tmp_path) as console:
        screen = console.read_until(PROMPT)
        assert "Story s7" in screen and "Story s3" not in screen and "Story s5" not in screen
        assert "Story s9" in console.type("N")
        console.type("q", until="Best matches")
        assert console.process.wait(60) == 0
    scores = pl.read_csv(tmp_path / "out/scores.tsv", separator="\t").filter(action="q")
    assert scores.select("story", "decision", "answer", "adapted").rows() == [
        ("s3", "YES", "yes", True),
        ("s5", "YES", None, False),
        ("s7", "YES", "no", False),
        ("s9", "NO", None, False),
    ]
    assert json.loads((tmp_path / "out/run.json").read_text())["oracle"] is False


@pytest.fixture
def answer(tmp_path, monkeypatch):
    def run(typed, stories=STORIES, **options):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{key}\n" for key in typed)))
        given = {"topics": TOPICS, "mode": "filtering", "action_costs": (0, 0, 0, 3)} | options
        person = {"user": "terminal", "answers": tmp_path / "answers.jsonl"}
        return interactive(stories, train=TRAIN, system="baseline", **person, **given).scores

    return run


def test_sessions_in_parts_equal_one_whole_session(answer, tmp_path):
    whole = answer("ynyn")
    (tmp_path / "answers.jsonl").unlink()
    assert not answer("y").equals(whole)  # the end of input quits
    answer("nyq")
    assert answer("n").equals(whole)
    assert answer("").equals(whole)


def test_quitting_keeps_the_answers_of_later_topics(answer):
    later = pl.DataFrame({"topic": ["later"], "story": ["s5"]})
    answer("yy", topics=later)
    scores = answer("q", topics=pl.concat([TOPICS, later]))
    assert scores.filter(answer="yes")["topic"].to_list() == ["later", "later"]


def test_stories_accepted_without_a_question_are_listed(answer, capsys):
    answer("", mode="simple")
    assert "+ Report 5" in capsys.readouterr().out


def test_a_line_cut_short_by_a_crash_is_asked_again(answer, tmp_path):
    answer("yn")
    path = tmp_path / "answers.jsonl"
    path.write_bytes(path.read_bytes()[:-20])
    answer("s")
    assert saved(path) == [("s3", "yes"), ("s5", "skip")]


def test_a_file_saved_by_an_editor_still_counts(answer, tmp_path):
    answer("yn")
    path = tmp_path / "answers.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").strip())
    assert answer("y")["answer"].drop_nulls().to_list() == ["yes", "no", "yes"]
    assert answer("")["answer"].drop_nulls().to_list() == ["yes", "no", "yes"]


@pytest.mark.parametrize("content", ["my notes", '{"format":2}\n'])
def test_another_file_is_refused_and_left_alone(answer, tmp_path, content):
    (path := tmp_path / "answers.jsonl").write_text(content)
    with pytest.raises(tdt.InputError, match="line 1: this is not an answer"):
        answer("y")
    assert path.read_text() == content


def test_an_answer_is_not_applied_to_another_text_with_the_same_id(answer):
    answer("y")
    changed = [story | {"title": "Other"} if story["id"] == "s3" else story for story in STORIES]
    with pytest.raises(tdt.InputError, match="line 1: story 's3' or topic 'flood' has changed"):
        answer("y", changed)


def test_saved_answers_can_be_replayed_without_asking(answer):
    part = answer("yn")
    assert answer("yy", user_settings={"ask": False}).equals(part)
