"""What a classifier reads of a story: its language, and its terms or their n-grams."""

import unicodedata
from dataclasses import replace

import numpy as np
import polars as pl

import tdt
from tdt import at
from tdt_plugins.weightings import TfIdf

# As the analyzers read untagged text.
_LANGUAGE_OF_SCRIPT = {"LATIN": "en", "ARABIC": "ar", "CJK": "zh"}


def analyzed(
    stream: tdt.Stream, analyzer: tdt.Analyzer, field: str, language: str | None
) -> tdt.Terms:
    """A field's terms. A view with the same analyzer shares the work."""
    view = tdt.Sparse(field=field, language=language, analyzer=analyzer, weighting=TfIdf())
    return view.inside(stream).terms()


def with_ngrams(
    terms: tdt.Terms, tokens: tdt.Tokens, longest: int, removed: tdt.Bools | None
) -> tdt.Terms:
    """The terms and their runs. No run crosses a sentence's end or a removed token."""
    breaks = tokens.gaps >= tdt.Gap.STOP
    stretch = np.cumsum(breaks if removed is None else breaks | removed)[terms.tokens]
    linked = np.diff(stretch, prepend=-1) == 0
    found = terms
    for n in range(2, longest + 1):
        found = found.join(terms.ngrams(n, linked=linked))
    return found


def in_vocabulary(counts: tdt.Counts, vocabulary: pl.Series) -> tdt.Counts:
    """The entries of a model's terms, numbered as the model numbers them."""
    ids = tdt.places_in(vocabulary, counts.vocabulary)[counts.ids]
    return replace(counts, vocabulary=vocabulary, ids=ids, terms=None).keep(ids >= 0)


def of_stories(counts: tdt.Counts, chosen: tdt.Bools) -> tdt.Counts:
    """Some stories' counts, over just their own terms in alphabetical order."""
    kept = counts.keep(counts.spread(chosen))
    starts = np.append(kept.starts[:-1][chosen], len(kept.ids))
    vocabulary = kept.vocabulary[np.flatnonzero(np.bincount(kept.ids))].sort()
    return in_vocabulary(replace(kept, starts=starts), vocabulary)


def languages_of(stream: tdt.Stream, field: str, language: str | None) -> pl.Series:
    """Each story's language. Without a tag, the script of most of its words decides."""
    if language:
        return pl.repeat(tdt.language_code(language), len(stream), dtype=pl.String, eager=True)
    tags = stream.series("language").cast(pl.String)
    if not tags.has_nulls():
        return tags
    tokens = stream.tokens(field)
    initials = tdt.Groups.of(pl.Series(tokens.words, dtype=pl.String).str.head(1))
    scripts = [_script(initial) for initial in initials.values]
    names = sorted({"LATIN", *filter(None, scripts)}, key=lambda name: (name != "LATIN", name))
    codes = np.array([names.index(script) if script else -1 for script in scripts], np.int32)
    main = _commonest(tokens.ids, tokens.starts, codes[initials.codes], len(names))
    return tags.fill_null(pl.Series([_LANGUAGE_OF_SCRIPT.get(n, n.lower()) for n in names])[main])


def _script(letter: str) -> str | None:
    return unicodedata.name(letter, "OTHER").split()[0] if letter.isalpha() else None


@tdt.kernel
def _commonest(words: tdt.Ints, starts: tdt.Ints, codes: tdt.Ints, count: int) -> tdt.Ints:
    found, tally = np.empty(len(starts) - 1, np.int64), np.zeros(count + 1, np.int64)
    for story in range(len(found)):
        tally[:] = 0
        for word in words[starts[story] : starts[story + 1]]:
            tally[at(codes[at(word)] + 1)] += 1
        found[story] = np.argmax(tally[1:])
    return found
