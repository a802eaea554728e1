import json
import os
import pickle
import subprocess
from dataclasses import replace
from datetime import date
from pathlib import PurePosixPath

import pytest

import tdt
from streams import random_stream
from tdt_plugins.datasets import splits
from tdt_plugins.datasets.building import from_jsonl, to_jsonl
from tdt_plugins.datasets.dataset import Dataset, dataset, digest
from tdt_plugins.datasets.sources import Source

STREAM = random_stream(1, 200)
for position, each in enumerate(STREAM):
    each["topics"] = [f"topic{position // 8 + position % 3}"]


def git(folder, *words):
    person = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *person, *words], cwd=folder, text=True).strip()


def build(files):
    return splits.with_split([story for content in files.values() for story in from_jsonl(content)])


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A registered data set, whose repository has moved on since the pinned commit."""
    (tmp_path / "origin/news").mkdir(parents=True)
    origin = tmp_path / "origin"
    (origin / "news/a.jsonl").write_bytes(to_jsonl(STREAM))
    (origin / "other.jsonl").write_text("not wanted")
    git(origin, "init", "-q")
    for setting in ("allowFilter", "allowAnySHA1InWant"):
        git(origin, "config", f"uploadpack.{setting}", "true")
    git(origin, "add", ".")
    git(origin, "commit", "-qm", "first")
    source = Source(origin.as_uri(), git(origin, "rev-parse", "HEAD"), ("news/*.jsonl",))
    (origin / "news/a.jsonl").write_bytes(to_jsonl(STREAM[1:]))
    git(origin, "commit", "-qam", "second")
    about = dict.fromkeys(["summary", "licence", "citation", "caveats"], "invented")
    sha256 = digest(splits.with_split(STREAM))
    toy = Dataset(name="toy", needs=[source], build=build, sha256=sha256, **about)
    monkeypatch.setattr(splits, "TOY", toy, raising=False)
    entry = tdt.registry.Entry("dataset", "toy", f"{splits.__name__}:TOY", "tests", "1")
    installed = (*tdt.registry.entries(), entry)
    monkeypatch.setattr(tdt.registry, "_installed", lambda: installed)
    return toy


def test_a_downloaded_name_works_wherever_a_file_does(toy, cli):
    assert "Run: tdt data get toy" in cli("link", "toy", "--out", "out").stderr
    assert "Licence: invented" in cli("data", "get", "toy").output
    assert tdt.read("toy").ids.to_list() == [story["id"] for story in STREAM]
    for task, what in ((tdt.link, "pairs"), (tdt.track, "topics")):
        stories, trials = (
            cli("data", "path", "toy:test", w).output.strip() for w in ("stories", what)
        )
        named = task("toy:test", train="toy:train", system="baseline", **{what: "toy:test"})
        plain = task(stories, train="toy:train", system="baseline", **{what: trials})
        assert named.scores.equals(plain.scores)
    assert "Did you mean 'test'" in cli("data", "path", "toy:tset").stderr
    assert "Write toy:train or toy:test" in cli("data", "path", "toy", "pairs").stderr


def test_a_local_clone_is_read_at_the_pinned_commit(toy, tmp_path):
    gone = replace(toy.needs[0], url=(tmp_path / "gone").as_uri())
    replace(toy, needs=[gone]).get(tmp_path / "origin")
    assert len(toy.stories()) == len(STREAM)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (to_jsonl(STREAM[1:]), "the digest is"),
        (b"{", "not the pinned one"),
        (None, "nothing matches"),
    ],
    ids=["changed", "broken", "absent"],
)
def test_a_folder_with_other_files_stores_nothing(toy, tmp_path, content, cause):
    (tmp_path / "copy/news").mkdir(parents=True)
    if content:
        (tmp_path / "copy/news/a.jsonl").write_bytes(content)
    with pytest.raises(tdt.InputError, match=cause):
        toy.get(tmp_path / "copy")
    assert not toy.folder.exists()
    (tmp_path / "copy/news/a.jsonl").write_bytes(to_jsonl(STREAM))
    assert toy.get(tmp_path / "copy") == toy.file().parent


def test_a_failed_download_leaves_nothing(toy, tmp_path):
    blob = git(tmp_path / "origin", "rev-parse", "HEAD~:news/a.jsonl")
    (tmp_path / "origin/.git/objects" / blob[:2] / blob[2:]).unlink()
    for url in (toy.needs[0].url, (tmp_path / "gone").as_uri()):
        with pytest.raises(tdt.InputError, match="the download failed"):
            replace(toy, needs=[replace(toy.needs[0], url=url)]).get()
        assert not toy.folder.exists()


def test_a_damaged_or_outdated_copy_is_built_again(toy):
    toy.get()
    assert not replace(toy, sha256="a later version").files()
    path = toy.file()
    content = path.read_bytes()
    path.write_bytes(content[:-9])
    with pytest.raises(tdt.InputError, match="not built"):
        toy.stories()
    path.write_bytes(content.upper())
    toy.get()
    assert path.read_bytes() == content


def test_the_halves_share_no_topic_and_their_trials_are_right():
    stream = [STREAM[0] | {"topics": ["x", "y"]}, *STREAM[1:]]
    train, test = splits.halves(stream)
    assert train == STREAM[1:100]
    assert test == [s for s in STREAM[100:] if int(s["topics"][0][5:]) > 14]
    topic_of = {story["id"]: story["topics"][0] for story in test}
    pairs = splits.link_pairs(test)
    assert {same for _, _, same, _ in pairs} == {0, 1}
    for a, b, same, topic in pairs:
        assert same == (topic_of[a] == topic_of[b])
        assert topic in (topic_of[a], topic_of[b])
        assert int(a[1:]) < int(b[1:])
    for topic, story in splits.tracked_topics(test):
        assert story == next(name for name in topic_of if topic_of[name] == topic)


def built(name, files):
    given = {PurePosixPath(path): content for path, content in files.items()}
    return from_jsonl(dataset(name).build(given)["stories.jsonl"])


def test_a_pickle_cannot_run_code(tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with pytest.raises(tdt.InputError, match=r"mkdir, which is refused"):
        built("gun-violence", {"1/a.json": pickle.dumps(Call())})
    assert not (tmp_path / "made").exists()


def test_pickled_articles_merge_their_copies():
    fields = {"title": "T", "content": "word " * 20, "dct": date(2015, 1, 2)}
    fields["uri"] = "http://archive.example/web/1/http://www.paper.example:80/a"
    content = b"cclasses\nNewsItem\n)\x81" + pickle.dumps(fields, 3)[2:-1] + b"b."
    (story,) = built("gun-violence", {"1/a.json": content, "2/b.json": content})
    assert (story["id"], story["source"]) == ("a", "paper.example")
    assert (story["time"], story["topics"]) == ("2015-01-02T00:00:00Z", ["gva-1", "gva-2"])


def test_a_portal_heading_labels_only_the_next_item():
    lines = [
        "Ferry strike in Washington, D.C.",
        "Crews of the Norvik ferry stop work. (Norvik Post (Sunday)) (Wire)",
        "A tug runs aground off the harbour wall. (Wire)",
    ]
    page = "Date: '2016-01-02'\nSource_URI: Portal:x\n"
    page += f"Intelligence_Payload:\n  Disasters: {json.dumps(lines)}"
    stories = built("wiki-portal", {"a": page.encode(), "b": b"not: [the portal"})
    assert sorted((s["source"], s["topics"], s["category"]) for s in stories) == [
        ("Norvik Post (Sunday)", [lines[0]], "Disasters and accidents"),
        ("Wire", [], "Disasters and accidents"),
    ]


def test_every_data_set_is_listed_and_pinned(cli):
    listing = cli("data", "list").output
    for name in tdt.registry.names("dataset"):
        assert dataset(name).name == name
        assert len(bytes.fromhex(dataset(name).sha256)) == 32
        assert name in listing
