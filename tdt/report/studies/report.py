"""A study as its user meets it: a data frame, a summary, plots and an output folder."""

import io
import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

import tdt
from tdt.base import InputError, printable
from tdt.components import describe
from tdt.corpus import Stories
from tdt.experiments.studies.findings import Panel, Row, panels_of, result_rows
from tdt.experiments.studies.running import Results
from tdt.report.output import output_folder, write_json
from tdt.report.studies import page, plots, wording
from tdt.report.studies.latex import latex_tables
from tdt.report.tables import for_spreadsheets, text_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STUDY_FORMAT = 1
OWN_FILES = re.compile(r"(effects|breakdown)\.tsv|(effects|factors|det-\d+-[\w-]*)\.(png|pdf)")


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """All that a study found. It prints as the command's summary, and shows in a notebook."""

    found: Results

    @cached_property
    def panels(self) -> list[Panel]:
        return panels_of(self.found)

    @cached_property
    def results(self) -> pl.DataFrame:
        """A row for each variant, corpus and task."""
        table = _frame(result_rows(self.found, self.panels))
        texts = pl.col("measure", "error").cast(pl.String)
        return table.with_columns(texts).cast({pl.Null: pl.Float64})

    @cached_property
    def comparisons(self) -> pl.DataFrame:
        """Every measure's interval, and its test against the reference."""
        return self._table(lambda p: [{"variant": v, **r} for (v, _), r in p.comparisons.items()])

    @cached_property
    def effects(self) -> pl.DataFrame:
        """A factorial study's main effects and two-way interactions."""
        return self._table(lambda panel: panel.effects)

    @cached_property
    def breakdown(self) -> pl.DataFrame:
        """The costs of each group of trials, for the study's `breakdown`."""
        return self._of_outcomes("breakdown")

    @cached_property
    def errors(self) -> pl.DataFrame:
        """The worst misses and false alarms."""
        return self._of_outcomes("errors")

    @property
    def computed(self) -> dict[str, int]:
        """How many stages of each name were not in the cache."""
        return dict(sorted(self.found.computed.items()))

    @property
    def failures(self) -> list[str]:
        return [
            f"{cell.variant.name!r} failed on {cell.label}: {cell.corpus}: {outcome.failure}"
            for cell, outcome in zip(self.found.cells, self.found.outcomes, strict=True)
            if outcome.failure is not None
        ]

    def latex(self) -> str:
        return latex_tables(self.panels)

    def plot(self) -> "Figure":
        """Each variant's difference from the reference, with its interval."""
        return plots.differences_plot(self.panels)

    def det_plot(self, task: str | None = None, corpus: str | None = None) -> "Figure":
        """The variants' DET curves for one task and corpus; by default the first."""
        for panel in filter(_has_curves, self.panels):
            if task in (None, panel.task) and corpus in (None, panel.corpus):
                return plots.det_overlay(panel)
        raise InputError("the study has no DET curve for that task and corpus")

    def save(self, folder: str | os.PathLike[str]) -> None:
        stale = [path.name for path in Path(folder).glob("*") if OWN_FILES.fullmatch(path.name)]
        with output_folder(folder, stale) as staged:
            for name in ("results", "comparisons", "effects", "breakdown"):
                if (table := getattr(self, name)).height:
                    for_spreadsheets(table).write_csv(staged / f"{name}.tsv", separator="\t")
            write_json(staged / "study.json", self.record)
            (staged / "table.tex").write_text(self.latex(), "utf-8", "replace")
            images = {}
            with _drawing():
                for name, draw in self._figures().items():
                    images[name] = _png(figure := draw())
                    (staged / f"{name}.png").write_bytes(images[name])
                    figure.savefig(staged / f"{name}.pdf", metadata={"CreationDate": None})
            (staged / "report.html").write_text(self._html(images), "utf-8", "replace")

    @cached_property
    def record(self) -> dict[str, Any]:
        """The content of study.json."""
        study = self.found.study
        order = {variant.name: place for place, variant in enumerate(study.variants)}
        return {
            "format": STUDY_FORMAT,
            "title": study.title,
            **describe(study.analysis),
            "corpora": {
                name: {
                    "split": describe(study.corpora[name].split),
                    "folds": [{"test": _facts(f.test), "train": _facts(f.train)} for f in folds],
                }
                for name, folds in self.found.folds.items()
            },
            "runs": [
                {"order": order[cell.variant.name], "variant": cell.variant.name}
                | {"corpus": cell.corpus, "task": cell.label, "system": describe(cell.system)}
                | {"folds": outcome.records, "notes": outcome.notes, "error": outcome.failure}
                for cell, outcome in zip(self.found.cells, self.found.outcomes, strict=True)
            ],
            "computed": self.computed,
        }

    def __repr__(self) -> str:
        sections = ["\n".join(map(printable, [self.found.study.title, *self._protocol()]))]
        for panel in self.panels:
            heading = f"{panel.task}: {panel.corpus} ({wording.topic_counts(panel)})"
            if panel.measure is not None:
                heading += f". Differences are in {wording.spoken(panel.measure)}."
            tables = (
                page.variant_rows(panel, wording.shown_measures(panel)),
                page.effect_rows(panel),
            )
            sections += [printable(heading), *(_text(rows) for rows in tables if rows)]
        stages = ", ".join(f"{count} {name}" for name, count in self.computed.items())
        computed = f"Computed {stages}." if stages else "Every run came from the cache."
        sections.append("\n".join(map(printable, [*wording.method(self.panels), computed])))
        return "\n\n".join(sections)

    def _repr_html_(self) -> str:
        with _drawing():
            images = {name: _png(draw()) for name, draw in self._figures().items()}
        return page.render("inline.html", self.panels, images, failures=self.failures)

    def _html(self, images: dict[str, bytes]) -> str:
        return page.render(
            "report.html",
            self.panels,
            images,
            title=self.found.study.title,
            version=tdt.__version__,
            protocol=list(self._protocol()),
            failures=self.failures,
            record=self.record,
            det_names=self._det_names,
        )

    @property
    def _det_names(self) -> list[str]:
        """Numbered, because two names may differ only in what a file's name cannot hold."""
        words = (re.findall("[A-Za-z0-9]+", f"{p.task} {p.corpus}") for p in self.panels)
        return [f"det-{number}-{'-'.join(own)[:60]}" for number, own in enumerate(words, 1)]

    def _figures(self) -> dict[str, Callable[[], "Figure"]]:
        figures: dict[str, Callable[[], Figure]] = {}
        if self.results["difference"].is_not_null().any():
            figures["effects"] = self.plot
        if self.effects.height:
            figures["factors"] = partial(plots.factors_plot, self.panels)
        for name, panel in zip(self._det_names, self.panels, strict=True):
            if _has_curves(panel):
                figures[name] = partial(plots.det_overlay, panel)
        return figures

    def _protocol(self) -> Iterator[str]:
        for name, folds in self.found.folds.items():
            split, train = self.found.study.corpora[name].split, folds[0].train
            line = f"{name}: {sum(len(fold.test) for fold in folds):,} test stories"
            if train is None:
                line += ", and no training stories, so thresholds are the systems' own"
            elif len(folds) == 1:
                line += f", {len(train):,} training stories"
            yield " ".join([f"{line}{f'; {split}' if split else ''}.", *folds[0].test.notes])

    def _table(self, rows: Callable[[Panel], Sequence[Row]]) -> pl.DataFrame:
        return _frame(
            [{"corpus": p.corpus, "task": p.task, **row} for p in self.panels for row in rows(p)]
        )

    def _of_outcomes(self, part: str) -> pl.DataFrame:
        return self._table(
            lambda p: [{"variant": v, **r} for v, o in p.outcomes.items() for r in getattr(o, part)]
        )


class Comparison(pl.DataFrame):
    """The rows of results.tsv. `report` holds the rest of what the study found."""

    report: Report

    @classmethod
    def of(cls, report: Report) -> "Comparison":
        table = cls(report.results)
        table.report = report
        return table


def _has_curves(panel: Panel) -> bool:
    return any(outcome.outline for outcome in panel.outcomes.values())


def _frame(rows: Sequence[Row]) -> pl.DataFrame:
    return pl.DataFrame(rows, infer_schema_length=None)


def _facts(stories: Stories | None) -> dict[str, Any] | None:
    if stories is None:
        return None
    return {"name": stories.name, "digest": stories.digest, "stories": len(stories)}


def _text(rows: Sequence[dict[str, page.Cell]]) -> str:
    numeric = {name for row in rows for name, cell in row.items() if cell.number is not None}
    texts = [{name: cell.text for name, cell in row.items()} for row in rows]
    return text_table(texts, numeric, wrap=False)


@contextmanager
def _drawing() -> Iterator[None]:
    import matplotlib

    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with matplotlib.rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _png(figure: "Figure") -> bytes:
    figure.savefig(buffer := io.BytesIO(), format="png")
    return buffer.getvalue()
