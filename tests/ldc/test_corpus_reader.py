import gzip
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import invented_ldc as invented
import tdt

STORIES = invented.stories()
COLUMNS = list(STORIES[0])
FIRST = STORIES[0]["file"]
TABLE = "topics/tdt3_topic_rel.complete_annot"
LAYOUTS = {
    "tokens": {"layers": ["tkn"]},
    "old tokens": {"layers": ["tkn"], "old": True},
    "source": {"layers": ["src_sgm"]},
    "rewrapped": {"layers": ["tkn_sgm"]},
    "everything": {"layers": ["tkn", "src_sgm", "as1", "asr_sgm"]},
}


@pytest.fixture
def corpus(tmp_path):
    return invented.write_corpus(tmp_path / "tdt3", STORIES, ["tkn", "src_sgm", "as1"])


def ldc(folder, **fields):
    return tdt.read(folder, reader={"use": "ldc", **fields})


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def assert_is(found, stories=STORIES):
    assert_frame_equal(found.frame.select(COLUMNS), tdt.read(stories).frame.select(COLUMNS))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_stories_and_scores_of_json_lines(layout, tmp_path, jsonl):
    folder = invented.write_corpus(tmp_path / "corpus", STORIES, **LAYOUTS[layout])
    assert_is(tdt.read(folder))
    for task in (tdt.new_events, tdt.link, tdt.track):
        own = task(folder, system="baseline", deferral=3)
        plain = task(jsonl(STORIES), system="baseline", deferral=3, complete=True)
        assert_frame_equal(own.scores, plain.scores, check_exact=True)
        assert own.metrics == plain.metrics


@given(st.integers(0, 10**6), st.sampled_from(list(LAYOUTS)))
def test_any_invented_corpus_reads_back(tmp_path_factory, seed, layout):
    stories = invented.stories(seed, files=5)
    folder = invented.write_corpus(tmp_path_factory.mktemp("ldc"), stories, **LAYOUTS[layout])
    assert_is(tdt.read(folder), stories)


@pytest.mark.parametrize("layer", ["tkn", "src_sgm"])
@pytest.mark.parametrize("saved", ["crlf", "bom", "gzip", "discs", "upper case"])
def test_resaved_corpora(layer, saved, tmp_path):
    folder = invented.write_corpus(tmp_path / "corpus", STORIES, [layer])
    for number, path in enumerate(sorted(p for p in folder.rglob("*") if p.is_file())):
        content, relative = path.read_bytes(), str(path.relative_to(folder))
        path.unlink()
        if saved == "gzip" and path.name != "rules.tsv":
            relative, content = relative + ".gz", gzip.compress(content)
        relative = {"discs": f"disc{number % 2}/{relative}", "upper case": relative.upper()}.get(
            saved, relative
        )
        changed = {"crlf": content.replace(b"\n", b"\r\n"), "bom": b"\xef\xbb\xbf" + content}
        (folder / relative).parent.mkdir(parents=True, exist_ok=True)
        (folder / relative).write_bytes(changed.get(saved, content))
    assert_is(tdt.read(folder))


def test_layers_choose_speech_or_translations(corpus):
    heard = [
        s | {"text": invented.misheard(s["text"])} if s["medium"] == "broadcast" else s
        for s in STORIES
    ]
    assert_is(ldc(corpus, layers=["as1", "tkn"]), heard)
    english = [
        s | {"text": s["translation"] or s["text"], "language": "en", "translation": None}
        for s in STORIES
    ]
    assert_is(ldc(corpus, layers=["mttkn", "tkn"]), english)
    assert "Left out 18 source files" in " ".join(ldc(corpus, layers=["as1"]).notes)


def test_an_encoding_for_each_language(tmp_path):
    encodings = {"zh": "gb18030", "ar": "cp1256"}
    folder = invented.write_corpus(tmp_path / "corpus", STORIES, encodings=encodings)
    assert_is(ldc(folder, encodings=encodings))
    with pytest.raises(tdt.InputError, match=r"tkn, line \d+: the text is not UTF-8"):
        tdt.read(folder)
    chinese = [story for story in STORIES if story["language"] == "zh"]
    folder = invented.write_corpus(tmp_path / "chinese", chinese, encodings=encodings)
    assert_is(tdt.read(folder, encoding="gb18030"), chinese)


def test_headlines_and_second_transcripts(tmp_path):
    text = "<DOC><DOCNO>{}</DOCNO><HEADLINE> Ferry &AMP; tug </HEADLINE><TEXT>a</TEXT></DOC>"
    for kind in ("fdch", "ccap"):
        invented.save(tmp_path / f"sgm/19980203_1830_1900_ABC_WNT.{kind}.sgm", text.format(kind))
    found = tdt.read(tmp_path)
    assert found.frame.select("id", "title", "file").rows() == [
        ("ccap", "Ferry & tug", "19980203_1830_1900_ABC_WNT")
    ]
    assert not found.complete


def test_rules_from_descriptions_of_topics(corpus):
    (corpus / "rules.tsv").unlink()
    assert tdt.read(corpus).frame["category"].null_count() == len(STORIES)
    page = "".join(
        f"<h3>{topic}. A title</h3><p>An accident.<p><b>Rule of Interpretation</b> 11: {rule}</p>"
        for topic, rule in invented.TOPICS.items()
    )
    invented.save(corpus / "doc/tdt3_topics.html", page)
    assert_is(tdt.read(corpus))


def test_only_complete_judgments_count_by_default(corpus):
    row = f"<ONTOPIC topicid=39999 level=YES docno={STORIES[0]['id']}>\n"
    invented.save(corpus / "topics/tdt3_topic_rel.partial_annot", row)
    assert_is(tdt.read(corpus))
    (corpus / TABLE).rename(corpus / "topics/TDT2004.topic_rel.v2.0")
    with pytest.raises(tdt.InputError, match="which relevance table"):
        tdt.read(corpus)
    assert_is(ldc(corpus, judgments=["topics/TDT2004.topic_rel.v2.0"]))


def test_repeated_unknown_and_off_topic_judgments_change_nothing(corpus):
    first = (corpus / TABLE).read_text().splitlines()[1]
    rows = f'{first}\n<ONTOPIC topicid="1" level="YES" docno="gone">\n'
    rows += f"<ONTOPIC topicid=2 level=NO docno={STORIES[0]['id']} rank=3>\n"
    edit(corpus / TABLE, "</TOPICSET>", rows + "</TOPICSET>")
    assert_is(found := tdt.read(corpus))
    assert "judgments of 1 stories" in found.notes[-1]


LABELLED = next(story for story in STORIES if story["topics"])
CONFLICT = f"<ONTOPIC topicid={LABELLED['topics'][0]} level=BRIEF docno={LABELLED['id']}>"


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (TABLE, "</TOPICSET>", CONFLICT + "</TOPICSET>", "both YES and BRIEF"),
        (TABLE, "</TOPICSET>", "", "cut short"),
        (TABLE, "level=YES", "level=MAYBE", "YES, BRIEF or NO"),
        ("rules.tsv", "Elections", "1", "line 2: unknown rule"),
        (f"tkn_bnd/{FIRST}.tkn_bnd", "Erecid=", "Erecid=999", "line 2: the words 1 to 999"),
        (f"tkn_bnd/{FIRST}.tkn_bnd", "Brecid=1", "Brecid=x", "line 2: a <BOUNDARY> needs"),
        (f"tkn_bnd/{FIRST}.tkn_bnd", "</BOUNDSET>", "", "cut short"),
        (f"tkn_bnd/{FIRST}.tkn_bnd", STORIES[0]["id"], STORIES[-1]["id"], "there twice"),
        (f"tkn/{FIRST}.tkn", "<W recid=2>", "<W>", "must have a recid"),
        (f"src_sgm/{FIRST}.src_sgm", "</DOC>", "", "line 1: this <DOC> is cut short"),
        (f"src_sgm/{FIRST}.src_sgm", STORIES[0]["id"], "", "no <DOCNO>"),
    ],
)
def test_damage_is_named(corpus, file, old, new, cause):
    edit(corpus / file, old, new)
    with pytest.raises(tdt.InputError, match=cause):
        ldc(corpus, layers=["src_sgm" if "src" in file else "tkn"])


def test_missing_boundaries_are_named(corpus, cli):
    shutil.rmtree(corpus / "tkn_bnd")
    done = cli("new-events", corpus, "--out", "out")
    assert done.exit_code == 2
    assert f"{FIRST}.tkn: its boundary file" in done.stderr
