import unicodedata

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import tdt

ALPHABET = "abZ09 .,\n\0é\u0301ß北京ا\u064e😀\u00ad"


def words_of(text):
    """The rule, a character at a time."""
    words, previous = [], None
    for character in text:
        if unicodedata.category(character) in ("Mn", "Cf"):
            if previous:
                words[-1] += character
            continue
        kind = "han" if character in "北京" else "letter" if character.isalnum() else None
        if kind == previous == "letter":
            words[-1] += character
        elif kind:
            words.append(character)
        previous = kind
    return words


@settings(max_examples=200)
@given(st.lists(st.text(ALPHABET, max_size=40), min_size=1, max_size=5))
def test_words_and_offsets_follow_the_rule(texts):
    tokens, (begins, ends) = tdt.Tokens.of(pl.Series(texts)), tdt.Tokens.offsets(pl.Series(texts))
    expected = [word for text in texts for word in words_of(text)]
    assert [texts[s][b:e] for s, b, e in zip(tokens.story, begins, ends, strict=True)] == expected
    normal = [unicodedata.normalize("NFKC", word.replace("\u00ad", "")) for word in expected]
    assert [tokens.words[i] for i in tokens.ids] == normal
    assert len(set(tokens.words)) == len(tokens.words)


def test_long_words_that_differ_only_in_the_middle_stay_apart():
    words = [f"{'a' * 9}{i:06}{'z' * 9}" for i in range(80_000)]
    assert tdt.Tokens.of(pl.Series([" ".join(words * 2)])).words == tuple(words)


def test_gaps():
    tokens = tdt.Tokens.of(pl.Series(["a b\nc, d. e\r\n\r\nf北", "g"]))
    names = "START SPACE NEWLINE PUNCTUATION STOP STOP NONE START"
    assert [tdt.Gap(gap).name for gap in tokens.gaps] == names.split()
