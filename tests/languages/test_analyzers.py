import unicodedata

import pytest

import tdt
from streams import scorer_for, terms_of, texts

# From Lucene 8.7's ArabicNormalizer and ArabicStemmer.
LIGHT10 = {
    "والكتاب": "كتاب",
    "المعلمون": "معلم",
    "بالمدرسة": "مدرس",
    "سياراتها": "سيار",
    "وزير": "زير",
    "ولد": "ولد",
    "إسلاميّة": "اسلام",
    "مستشفى": "مستشف",
    "وللطلاب": "للطلاب",
    "وبالقلم": "بالقلم",
}


@pytest.mark.parametrize(("word", "stem"), LIGHT10.items())
@pytest.mark.parametrize(("language", "analyzer"), [("ar", "light10"), (None, "by-language")])
def test_light10_agrees_with_lucene(word, stem, language, analyzer):
    assert terms_of(word, language, analyzer) == [stem]


def test_arabic_loses_its_marks_but_none_of_its_letters():
    assert terms_of("زَلْزَال زلـــزال") == ["زلزال", "زلزال"]
    assert terms_of("ﺍﻟﻜﺘﺎﺏ") == ["كتاب"]  # presentation forms


def test_arabic_stop_words_are_normalised_as_the_text_is():
    assert terms_of("إلى الى فِي المدرسة", "ar") == ["مدرس"]
    assert terms_of("في المدرسة", "ar", {"use": "light10", "stop_words": False}) == ["في", "مدرس"]


@pytest.mark.parametrize(
    ("stemmer", "expected"),
    [
        ("snowball", ["generous", "die", "sky"]),
        ("porter", ["gener", "dy", "ski"]),
        ("none", ["generously", "dying", "skies"]),
    ],
)
def test_english_stemmers(stemmer, expected):
    analyzer = {"use": "english", "stemmer": stemmer}
    assert terms_of("Generously the dying SKIES", "en", analyzer) == expected


@pytest.mark.parametrize("stemmer", ["snowball", "porter", "none"])
def test_english_is_stopped_before_it_is_stemmed(stemmer):
    assert terms_of("This was because", "en", {"use": "english", "stemmer": stemmer}) == []


@pytest.mark.parametrize(
    ("language", "text"),
    [("en", "fire bill interest"), ("es", "estados poder"), ("fr", "État"), ("ar", "وقف زيارة")],
)
def test_stop_lists_spare_the_words_of_news(language, text):
    assert len(terms_of(text, language)) == len(text.split())


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Die Häuser und das Haus", ["haus", "haus"]),
        ("fr", "L'économie et les économies", ["économ", "économ"]),
        ("ru", "в Москве и Москва", ["москв", "москв"]),
        ("tr", "IŞIK İstanbul", ["ışık", "istanbul"]),
        ("sw", "Tetemeko la Ardhi", ["tetemeko", "la", "ardhi"]),
        ("hi", "भारत में भूकंप", ["भारत", "भूकंप"]),
        (None, "İstanbul Istanbul", ["istanbul", "istanbul"]),
    ],
)
def test_each_language_has_its_analyzer(language, text, expected):
    assert terms_of(text, language) == expected


@pytest.mark.parametrize("language", [None, "en", "fr", "vi", "ko", "ar"])
def test_composed_and_decomposed_accents_give_the_same_terms(language):
    text = "Café Müller été Việt 지진 أزمة"
    composed = terms_of(unicodedata.normalize("NFC", text), language)
    assert len(composed) >= 5
    assert terms_of(unicodedata.normalize("NFD", text), language) == composed


@pytest.mark.parametrize("language", [None, "ar", "fa", "zh", "sw"])
def test_digits_are_the_same_in_every_script(language):
    assert terms_of("٢٠٢٠ ۲۰۲۰ ２０２０ 2020", language) == ["2020"] * 4


@pytest.mark.parametrize("language", [None, "zh", "en"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("北京大雨，成灾", ["北京", "京大", "大雨", "成灾"]),
        ("北京 大 雨", ["北京", "大", "雨"]),
        ("北京市 大雨\n成灾", ["北京", "京市", "大雨", "成灾"]),
        ("北 京 大 雨 。 成 灾", ["北京", "京大", "大雨", "成灾"]),
        ("北京大\n雨\n\n成灾", ["北京", "京大", "大雨", "成灾"]),
        ("2020年Obama访华", ["2020", "obama", "访华", "年"]),
    ],
    ids=["plain", "lone characters", "segmented", "spaced out", "wrapped", "mixed"],
)
def test_han_bigrams(text, expected, language):
    assert sorted(terms_of(text, language)) == sorted(expected)


def test_no_bigram_spans_a_han_stop_word():
    analyzer = {"use": "han-bigrams", "stop_words": True}
    assert terms_of("北京的大雨，我们", "zh", analyzer) == ["北京", "大雨"]


def test_no_bigram_spans_two_stories():
    scorer = scorer_for(texts("北京", "大雨", "京大"))
    assert scorer.best_earlier().scores.tolist() == [0, 0, 0]


def test_the_names_of_a_language_are_one():
    stories = texts(*["Häuser", "Haus"] * 2, language=["de", "deu", "German", "de-AT"])
    assert tdt.read(stories).frame["language"].to_list() == ["de"] * 4
    assert scorer_for(stories).best_earlier().scores[1:] == pytest.approx(1)


def test_untagged_stories_match_in_their_own_script():
    stories = texts(
        "北京发生地震", "ضرب الزلزال المدينة", "Floods", "地震造成伤亡", "زلزال قوي", "flooding"
    )
    assert scorer_for(stories).best_earlier().nearest.tolist() == [-1, -1, -1, 0, 1, 2]
