import json
import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import invented_ldc as invented
import tdt

STORIES = invented.stories(files=40)
ENGLISH = [story for story in STORIES if story["language"] == "en"]
BASELINE = {"system": "baseline"}
ADAPTIVE = {"system": "baseline", "settings": {"adaptation": {"threshold": 0.2}}}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return invented.write_corpus(tmp_path_factory.mktemp("tdt3"), STORIES, ["tkn", "as1"])


def heard(stories):
    return [
        s | {"text": invented.misheard(s["text"])} if s["medium"] == "broadcast" else s
        for s in stories
    ]


def costs(metrics):
    return {name: metrics[name] for name in ("min_cost", "actual_cost")}


def test_first_story_index_chooses_files_and_layers(corpus, tmp_path):
    index = invented.write_first_story_index(tmp_path / "fsd.ndx", ENGLISH, speech=True)
    own = tdt.new_events(corpus, index=index, deferral=10, out=tmp_path / "out", **BASELINE)
    plain = tdt.new_events(heard(ENGLISH), deferral=10, **BASELINE)
    assert_frame_equal(own.scores, plain.scores)
    header, first, *rest = (tmp_path / "out/nist-output.txt").read_text().splitlines()
    assert header == "baseline YES 10 RECID"
    assert first == f"{invented.path_of(ENGLISH[0], True)} 1 YES 1.0"
    assert len(rest) + 1 == sum(bool(story["text"]) for story in ENGLISH)


def test_the_order_of_an_index_is_the_order_of_the_stream(corpus, tmp_path):
    files = list(invented.by_file(ENGLISH).values())
    order = [story for own in [files[5], *files[:5]] for story in own]
    index = invented.write_first_story_index(tmp_path / "fsd.ndx", order)
    assert tdt.read(corpus, index=index).ids.to_list() == [story["id"] for story in order]


def test_link_key_gives_the_trials(corpus, tmp_path):
    rows = invented.write_link_index(index := tmp_path / "lnk.ndx", STORIES, speech=True)
    own = tdt.link(corpus, index=index, key_file=tmp_path / "lnk.key", **BASELINE)
    pairs = [
        {"a": a, "b": b, "same": answer == "TARGET", "topic": topic}
        for a, b, answer, topic in rows
        if answer != "OTHER"
    ]
    assert own.scores.select("a", "b").rows() == [row[:2] for row in rows]
    assert costs(own.metrics) == costs(tdt.link(heard(STORIES), pairs=pairs, **BASELINE).metrics)
    alone = tdt.link(corpus, index=tmp_path / "lnk.key", **BASELINE)
    assert costs(alone.metrics) == costs(own.metrics)


@pytest.mark.parametrize("nt", [1, 4])
def test_tracking_trains_on_the_last_stories_and_tests_from_the_next_file(corpus, tmp_path, nt):
    trials = invented.write_tracking_indexes(index := tmp_path / "trk.ctl", STORIES, nt, True)
    own = tdt.track(corpus, index=index, **BASELINE)
    listed = [(topic, s["id"]) for topic, (training, _) in trials.items() for s in training[-nt:]]
    plain = tdt.track(heard(STORIES), topics=listed, **BASELINE).scores
    tested = [(topic, s["id"]) for topic, (_, stories) in trials.items() for s in stories]
    tested = pl.DataFrame(tested, ["topic", "story"], orient="row")
    assert_frame_equal(own.scores, tested.join(plain, ["topic", "story"], maintain_order="left"))
    assert own.metrics["left_out"]["trials of brief mentions"] > 0


def test_a_topic_adapts_only_to_its_listed_stories(corpus, tmp_path):
    index = tmp_path / "trk.ctl"
    trials = invented.write_tracking_indexes(index, STORIES, 1, languages=["zh"])
    adaptive = tdt.track(corpus, index=index, **ADAPTIVE).scores
    assert adaptive["story"].to_list() == [s["id"] for _, own in trials.values() for s in own]
    # No Mandarin story matches an English one, so only an unlisted story could be taken in.
    assert_frame_equal(adaptive, tdt.track(corpus, index=index, **BASELINE).scores)


def test_a_topics_scores_do_not_depend_on_the_other_indexes(corpus, tmp_path):
    invented.write_tracking_indexes(tmp_path / "trk.ctl", STORIES, 2, speech=True)
    together = tdt.track(corpus, index=tmp_path / "trk.ctl", **ADAPTIVE).scores
    alone = tdt.track(corpus, index=tmp_path / "trk_topics/30004.ndx", nt=2, **ADAPTIVE).scores
    assert_frame_equal(alone, together.filter(topic="30004"))


def test_trials_may_start_inside_a_file(corpus, tmp_path):
    _, tested = invented.write_tracking_indexes(tmp_path / "trk.ctl", STORIES, 1)["30001"]
    index, path = tmp_path / "trk_topics/30001.ndx", invented.path_of(tested[0])
    index.write_text(index.read_text().replace(f"\n{path} 1\n", f"\n{path} 2\n"))
    assert tdt.track(corpus, index=index, **BASELINE).scores["story"][0] == tested[1]["id"]


def indexed(task, folder):
    """Writes a task's index, and gives the flags that name it."""
    if task == "new-events":
        invented.write_first_story_index(folder / "index", ENGLISH, speech=True)
    elif task == "track":
        invented.write_tracking_indexes(folder / "index", STORIES, 2, speech=True)
    else:
        invented.write_link_index(folder / "index", STORIES, speech=True)
    return ["--index", "index", *(["--key", "index.key"] if task == "link" else [])]


@pytest.mark.parametrize("task", ["new-events", "link", "track"])
def test_output_read_back_gives_the_same_costs(task, corpus, tmp_path, cli):
    flags = indexed(task, tmp_path)
    done = cli(task, corpus, "--system", "baseline", "--train", corpus, "--out", "out", *flags)
    assert done.exit_code == 0, done.stderr
    expected = costs(json.loads((tmp_path / "out/metrics.json").read_text()))
    assert 0 < expected["min_cost"] < 1
    for scores in ("out/nist-output.txt", "out/scores.tsv"):
        done = cli("evaluate", scores, corpus, "--out", "again", *flags)
        assert done.exit_code == 0, done.stderr
        assert costs(json.loads((tmp_path / "again/metrics.json").read_text())) == expected
    if task == "link":
        measures = tdt.evaluate("out/nist-output.txt", key_file="index.key")
        assert costs(measures.to_dict()) == expected


@pytest.mark.parametrize(("kind", "column"), [("RECID", "recid"), ("TIME", "second")])
def test_another_systems_tracking_output(kind, column, corpus, tmp_path):
    _, tested = invented.write_tracking_indexes(tmp_path / "trk.ctl", STORIES, 1)["30001"]
    index = tmp_path / "trk_topics/30001.ndx"
    pointers = dict(tdt.read(corpus).frame.select("id", column).rows())
    targets = [story for story in tested if "30001" in story["topics"]]
    found = [story for story in targets[1:] if story["text"]]
    lines = [
        f"{invented.path_of(s)} {pointers[s['id']]} {'yes 9' if s in found else 'NO -1e2'} # ok"
        for s in tested
        if s["text"]
    ]
    output = tmp_path / "theirs"
    output.write_text("\r\n".join(["# Their system", f"theirs YES 1 30001 {kind}", *lines]))
    measures = tdt.evaluate(output, corpus, index=index)
    assert measures.to_dict()["actual_cost"] == pytest.approx(1 - len(found) / len(targets))
    output.write_text("\n".join([f"theirs YES 1 30001 {kind}", *lines[:-5]]))
    with pytest.raises(tdt.InputError, match="trials have no score"):
        tdt.evaluate(output, corpus, index=index)


def test_docno_output_may_omit_stories_but_not_topics(corpus, tmp_path):
    _, tested = invented.write_tracking_indexes(tmp_path / "trk.ctl", STORIES, 1)["30001"]
    targets = [story for story in tested if "30001" in story["topics"]]
    output = invented.save(
        tmp_path / "theirs", f"x YES 1 30001 DOCNO\nf {targets[0]['id']} YES 1\n"
    )
    measures = tdt.evaluate(output, corpus, index=tmp_path / "trk_topics/30001.ndx")
    assert measures.to_dict()["min_cost"] == pytest.approx(1 - 1 / len(targets))
    assert "The output omits" in measures.notes[-1]
    with pytest.raises(tdt.InputError, match="trials have no score"):
        tdt.evaluate(output, corpus, index=tmp_path / "trk.ctl")


def test_a_corpus_of_rewrapped_tokens_serves_an_index_of_tokens(tmp_path):
    folder = invented.write_corpus(tmp_path / "tdt5", STORIES, ["tkn_sgm"])
    index = invented.write_first_story_index(tmp_path / "fsd.ndx", STORIES)
    run = tdt.new_events(folder, index=index, out=tmp_path / "out", **BASELINE)
    again = tdt.evaluate(tmp_path / "out/nist-output.txt", folder, index=index)
    assert costs(again.to_dict()) == costs(run.metrics)


def test_stories_that_are_not_the_indexs_are_refused(corpus, tmp_path):
    index = invented.write_first_story_index(tmp_path / "fsd.ndx", ENGLISH, speech=True)
    manual = invented.write_first_story_index(tmp_path / "manual.ndx", ENGLISH)
    for stories, cause in [
        (STORIES, "not those that it lists"),
        (ENGLISH[: len(ENGLISH) // 2], "lack .* of its source files"),
        (tdt.read(corpus, index=manual), "in as1, but the stories have it from tkn"),
        ([{"text": "a"}], "which source file"),
    ]:
        with pytest.raises(tdt.InputError, match=cause):
            tdt.new_events(stories, index=index)
    with pytest.raises(tdt.InputError, match="an index for new-events, not for link"):
        tdt.link(corpus, index=index)


@pytest.mark.parametrize(
    ("task", "file", "old", "new", "cause"),
    [
        ("new-events", "index", "FIRST_STORY", "SEGMENTATION", "line 1: an index starts with"),
        ("new-events", "index", "tkn/1998", "tkn/1997", "which is not here"),
        ("new-events", "out/nist-output.txt", "YES 1 RECID", "NO 1 RECID", "story boundaries"),
        ("new-events", "out/nist-output.txt", " YES 1.0", " YES nan", "line 2: the score"),
        ("link", "index.key", " TARGET", " MAYBE", "expected TARGET"),
        ("link", "index", ".tkn:S", ".tkn:X", "unknown id"),
        ("link", "out/nist-output.txt", " NO ", " ", "expected PATH:DOCNO"),
        ("track", "index", "30002", "30001", "listed twice"),
        ("track", "index", "30002", "9", "line 3: there is no file"),
        ("track", "index", "mul 2", "mul 8", "fewer than 8"),
        ("track", "index_topics/30001.ndx", "story S", "story X", "training story X"),
        ("track", "out/nist-output/30002.trk", "30002", "30001", "has output already"),
    ],
)
def test_damage_is_named(task, file, old, new, cause, corpus, tmp_path, cli):
    flags = indexed(task, tmp_path)
    assert cli(task, corpus, "--system", "baseline", "--out", "out", *flags).exit_code == 0
    text = (tmp_path / file).read_text()
    assert old in text
    (tmp_path / file).write_text(text.replace(old, new, -1 if "story" in old else 1))
    done = cli("evaluate", "out/nist-output.txt", corpus, *flags)
    assert done.exit_code == 2
    assert cause in done.stderr


def test_ordinary_runs_import_none_of_it():
    code = (
        "import sys, tdt; tdt.evaluate, tdt.track; print([m for m in sys.modules if 'nist' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_later_run_removes_the_earlier_topics_output(corpus, tmp_path):
    invented.write_tracking_indexes(tmp_path / "trk.ctl", STORIES, 1)
    out = tmp_path / "out"
    tdt.track(corpus, index=tmp_path / "trk.ctl", system="baseline", out=out)
    assert len(list(out.glob("nist-output/*.trk"))) > 1
    (out / "nist-output/notes.txt").write_text("mine")
    tdt.track(corpus, index=tmp_path / "trk_topics/30001.ndx", system="baseline", out=out)
    assert {path.name for path in out.glob("nist-output/*")} == {"30001.trk", "notes.txt"}
