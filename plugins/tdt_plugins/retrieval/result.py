"""A search as its user meets it: hits with snippets, a precision-recall plot, an output folder."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

import tdt
from tdt_plugins.retrieval.measures import RECALL_LEVELS, RankingMeasures
from tdt_plugins.retrieval.passages import bodies, sliced
from tdt_plugins.retrieval.task import Search

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MEASURE_FILES = ("metrics.json", "by-query.tsv", "precision-recall.png")
SNIPPET_WORDS, WORDS_BEFORE = 30, 4


@dataclass(frozen=True, eq=False, repr=False)
class SearchResult(tdt.Result):
    """`scores` has `query`, `story`, `rank` and `score`, and passages' `offset` and `length`."""

    task: Search
    measures: RankingMeasures | None

    def plot(self, axes: "Axes | None" = None) -> "Figure":
        """The precision-recall curve, as a matplotlib figure."""
        if self.measures is None:
            raise tdt.InputError("a precision-recall curve needs judgments")
        return precision_recall_plot({self.system.name: self.measures}, axes)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes run.trec and run.json; with judgments, the measures and their plot too."""
        stale = ("passages.trec", "scores.tsv", "det.png", *MEASURE_FILES)
        with tdt.output_folder(folder, stale) as staged:
            super().save(staged)
            if self.measures is not None:
                write_details(self.measures, self.system.name, staged)

    def hits(self, count: int = 10) -> pl.DataFrame:
        """Each query's best results, with a `title` and a `snippet` that has [matches] marked."""
        top = self.scores.filter(pl.col("rank") <= count)
        rows = self.stories.positions(top["story"]).cast(pl.Int64)
        found = self.stories.frame[rows]
        texts = bodies(tdt.Stories(found))
        if "offset" in top:
            begins, ends = top["offset"].to_numpy(), (top["offset"] + top["length"]).to_numpy()
            cut = sliced(texts.to_list(), np.arange(top.height), begins, ends)
            texts = pl.Series(cut, dtype=pl.String)
        snippets = self._snippets(top["query"], texts, found["language"]) if top.height else []
        return top.with_columns(title=found["title"], snippet=pl.Series(snippets, dtype=pl.String))

    def _snippets(self, queries: pl.Series, texts: pl.Series, languages: pl.Series) -> list[str]:
        asked = self.task.asked
        collection = self.task.collection(self.stories, tdt.Pipeline(self.system, self.stories))
        wanted = collection.inside(self.task.texts, asked["language"]).terms()
        query_terms = dict(zip(asked["id"], np.split(wanted.ids, wanted.starts[1:-1]), strict=True))
        inside = collection.inside(texts, languages)
        terms, tokens = inside.terms(), inside.tokens(inside.field)
        begins, ends = inside.offsets(inside.field)
        in_query = tdt.places_in(wanted.vocabulary, terms.vocabulary)[terms.ids]
        snippets = []
        for row, (query, text) in enumerate(zip(queries, texts, strict=True)):
            own, words = (slice(*starts[row : row + 2]) for starts in (terms.starts, tokens.starts))
            matches = np.isin(in_query[own], query_terms[query])
            places, ids = terms.tokens[own][matches] - words.start, terms.ids[own][matches]
            snippets.append(_snippet(text, begins[words], ends[words], places, ids))
        return snippets


def _snippet(text: str, begins: tdt.Ints, ends: tdt.Ints, places: tdt.Ints, ids: tdt.Ints) -> str:
    """The run of words that holds the most distinct terms of the query."""

    def variety(start: int) -> int:
        return len(set(ids[(start <= places) & (places < start + SNIPPET_WORDS)].tolist()))

    latest = max(len(begins) - SNIPPET_WORDS, 0)
    first = max(np.unique((places - WORDS_BEFORE).clip(0, latest)), key=variety, default=0)
    done, pieces = begins[first] if first else 0, ["..."] if first else []
    for place in np.unique(places[(first <= places) & (places < first + SNIPPET_WORDS)]):
        pieces += text[done : begins[place]], "[", text[begins[place] : ends[place]], "]"
        done = ends[place]
    rest = text[done : ends[first + SNIPPET_WORDS - 1]] + "..." if first < latest else text[done:]
    return " ".join("".join([*pieces, rest]).replace("][", "").split())


def precision_recall_plot(
    systems: Mapping[str, RankingMeasures], axes: "Axes | None" = None
) -> "Figure":
    """Each system's interpolated precision at eleven levels of recall, averaged over queries."""
    from matplotlib.figure import Figure

    if axes is None:
        axes = Figure(figsize=(6, 4.5), dpi=110, layout="constrained").add_subplot()
    lines = [axes.plot(RECALL_LEVELS, m.curve(), "o-", clip_on=False)[0] for m in systems.values()]
    labels = [f"{tdt.printable(n)}: MAP {m.to_dict()['map']:.4f}" for n, m in systems.items()]
    for text in axes.legend(lines, labels, loc="best", fontsize="small").get_texts():
        text.set_parse_math(False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Recall", ylabel="Interpolated precision")
    axes.grid(alpha=0.3)
    figure = axes.get_figure(root=True)
    assert figure is not None
    return figure


def write_details(measures: RankingMeasures, label: str, folder: Path) -> None:
    measures.table.write_csv(folder / "by-query.tsv", separator="\t")
    precision_recall_plot({label: measures}).savefig(folder / "precision-recall.png")
