import gzip
import random
from collections import Counter

import polars as pl
import pytest

import tdt
from tdt_plugins.languages.dictionary import Dictionary
from tdt_plugins.languages.tables import read_dictionary
from tdt_plugins.languages.training import train_dictionary

ARABIC = "زلزال\tearthquake\t0.7\nزلزال\tquake\t0.3\nهزة\tquake\t0.5\nهزة\tshake\t0.25\n"


@pytest.fixture
def translate(tmp_path):
    def run(entries, text, language="ar", **settings):
        (tmp_path / "words.tsv").write_bytes(entries.encode())
        dictionary = Dictionary(tmp_path / "words.tsv", **settings)
        return Counter(dictionary.translate(pl.Series([text]), language)[0].split())

    return run


def test_probabilities_are_summed_tripled_and_cut_to_whole_numbers(translate):
    # earthquake 3 x 1.4 = 4.2; quake 3 x 1.1 = 3.3; shake 3 x 0.25 = 0.75
    text = "الزلزال في هزة وزلزال"
    assert translate(ARABIC, text) == {"earthquake": 4, "quake": 3}
    assert translate(ARABIC, text, top=1) == {"earthquake": 4}
    assert translate(ARABIC, text, factor=10) == {"earthquake": 14, "quake": 11, "shake": 2}


def test_a_headword_matches_with_its_own_punctuation(translate):
    entries = "États-Unis\tAmerica\naujourd'hui\ttoday\nNations unies\tUNO\nunies\tjoined\n"
    found = translate(entries, "Aujourd’hui, les États-Unis et les Nations unies", "fr", factor=1)
    assert found == {"america": 1, "today": 1, "uno": 1}
    assert translate(entries, "Nations, unies", "fr", factor=1) == {"nations": 1, "joined": 1}


def test_a_word_list_shares_the_probability_equally(translate):
    entries = "هزة\tquake\nهزة\ta shock\nهزة\tearth tremor\nهزة\tquake\n"
    assert translate(entries, "هزة") == {"quake": 1, "shock": 1, "earth": 1, "tremor": 1}


def test_headwords_that_stem_alike_are_averaged_and_english_stems_are_summed(translate):
    entries = "كتاب\tbook\t0.5\nكتاب\tbooks\t0.5\nالكتاب\tbook\t0.6\nالكتاب\twriters\t0.4\n"
    assert translate(entries, "كتاب", factor=10) == {"book": 8, "writers": 2}


def test_a_headword_inside_a_longer_one_is_not_translated(translate):
    entries = "北\tnorth\n北京\tBeijing\n北京大学城\tcampus\n大雨\train\n雨水\twater\n京\tcapital\n"
    assert translate(entries, "北京大雨水", "zh") == {"beijing": 3, "rain": 3, "water": 3}
    assert translate(entries, "北，京", "zh") == {"north": 3, "capital": 3}


def test_a_phrase_matches_only_as_a_whole(translate):
    entries = "pomme de terre\tpotato\npomme\tapple\nde\tcolony\n"
    assert translate(entries, "Pommes de terre, de la pomme", "fr") == {"potato": 3, "apple": 3}


def test_unknown_numbers_and_latin_words_are_copied(translate):
    found = translate(ARABIC, "هزة NATO ٧٤٧ مجهول")
    assert found == {"quake": 1, "nato": 3, "747": 3}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + ARABIC.replace("\n", "\r\n"),
        ARABIC.replace("\t", " "),
        ARABIC.replace(".", ","),
        "# a note\narabic\tEnglish\tp\n\n" + ARABIC,
        ARABIC.replace("\n", "\t\n").strip(),
    ],
    ids=["windows", "spaces", "decimal commas", "header", "empty cells"],
)
def test_files_as_people_save_them(translate, saved):
    assert translate(saved, "زلزال هزة") == {"earthquake": 2, "quake": 2}


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (ARABIC + "هزة\tjolt\t7\n", "line 5: '7' is not a probability"),
        (ARABIC + "هزة\tjolt\n", "line 5: '' is not a probability"),
        (ARABIC + "هزة\tjolt\tnan\n", "line 5: 'nan' is not a probability"),
        (ARABIC.replace("\t", ","), "line 1: expected the foreign text, a tab"),
        ("هزة a small earth tremor\n", "line 1: a tab must stand"),
        ("هزة earth tremor\n", "line 1: a tab must stand"),
        ("", "line 1: the file is empty"),
        ("foreign\tenglish\n", "empty"),
        ("# tdt dictionary, version 2\n" + ARABIC, "version 1"),
        ("quake\tهزة\n", "knows no word of the stories in 'ar'"),
    ],
)
def test_unusable_dictionaries_are_refused(translate, entries, message):
    with pytest.raises(tdt.InputError, match=f"words.tsv.*{message}"):
        translate(entries, "هزة")


def test_a_legacy_encoding_must_be_named(tmp_path):
    (tmp_path / "words.tsv").write_bytes(b"a\tb\t1\n" + ARABIC.encode("cp1256"))
    with pytest.raises(tdt.InputError, match=r"line 2: the text is not UTF-8.*'encoding'"):
        read_dictionary(tmp_path / "words.tsv")
    assert read_dictionary(tmp_path / "words.tsv", "cp1256")["foreign"][1] == "زلزال"


def test_one_round_of_training_by_hand():
    # Each English word is shared equally by its sentence's words and the empty word.
    # nyumba gets house: 1/3 + 1/2, big: 1/3. kubwa gets 1/3 of each.
    pairs = [("nyumba kubwa", "the big house"), ("Nyumba", "house")]
    assert train_dictionary(pairs, "sw", iterations=1, min_count=1).rows() == [
        ("kubwa", "big", 0.5),
        ("kubwa", "house", 0.5),
        ("nyumba", "house", pytest.approx(5 / 7)),
        ("nyumba", "big", pytest.approx(2 / 7)),
    ]


def test_training_agrees_with_nltk():
    from nltk.translate import AlignedSent, IBMModel1

    draw, pairs = random.Random(0), []
    for _ in range(60):
        foreign = draw.choices(range(15), k=draw.randint(1, 6))
        english = sorted({*foreign[:4], draw.randrange(15)})  # NLTK counts a repeat only once
        pairs.append(([f"f{n}" for n in foreign], [f"e{n}" for n in english]))
    expected = IBMModel1([AlignedSent(e, f) for f, e in pairs], 4).translation_table
    lines = [(" ".join(f), " ".join(e)) for f, e in pairs]
    entries = train_dictionary(lines, "sw", iterations=4, min_probability=0, min_count=1)
    assert entries.height > 150
    for foreign, english, probability in entries.rows():
        assert probability == pytest.approx(expected[english][foreign], rel=1e-5, abs=1e-10)


CHINESE = [
    ("北京大雨", "Beijing rain"),
    ("北京地震", "Beijing quake"),
    ("上海地震", "Shanghai quake"),
] * 2


def test_a_trained_dictionary_translates(cli, tmp_path):
    (tmp_path / "both.tsv").write_text("".join(f"{f}\t{e}\tnews\n" for f, e in CHINESE), "utf-8")
    for side, name in enumerate(["zh.txt", "en.txt"]):
        (tmp_path / name).write_text("\n".join(pair[side] for pair in CHINESE), "utf-8")
    train = "dictionary", "train", "--language", "Chinese", "--out"
    assert cli(*train, "a.tsv", "both.tsv").exit_code == 0
    assert cli(*train, "b.tsv.gz", "zh.txt", "--english", "en.txt").exit_code == 0
    saved = (tmp_path / "a.tsv").read_bytes()
    assert saved == gzip.decompress((tmp_path / "b.tsv.gz").read_bytes())
    assert saved.startswith(b"# tdt dictionary, version 1\n")
    found = Dictionary(tmp_path / "b.tsv.gz", top=1).translate(
        pl.Series(["地震", "北京", "河"]), "zh"
    )
    assert [set(text.split()) for text in found] == [{"quake"}, {"beijing"}, set()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["zh.txt"], "zh.txt, line 1: expected the foreign text, a tab"),
        (["zh.txt", "--english", "en.txt"], "en.txt: it has 1 lines, but zh.txt has 2"),
        (["absent.tsv"], "cannot be read"),
        (["old.tsv"], "its own training text"),
        (["zh.txt", "--english", "stopped.txt"], "no translation could be learned"),
        (["zh.txt", "--iterations", "0"], "at least 1"),
    ],
)
def test_bad_training_input_loses_nothing(cli, tmp_path, arguments, message):
    files = {
        "zh.txt": "北京\n地震\n",
        "en.txt": "rain\n",
        "stopped.txt": "the\nof\n",
        "old.tsv": "a\tb",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    result = cli("dictionary", "train", *arguments, "--language", "zh", "--out", "old.tsv")
    assert (result.exit_code, (tmp_path / "old.tsv").read_text()) == (2, "a\tb")
    assert message in result.stderr
