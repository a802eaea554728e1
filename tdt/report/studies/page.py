"""The report as one HTML page that needs no other file, and as a notebook shows it."""

import base64
import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

from tdt.experiments.studies.findings import Panel, Row
from tdt.report.studies import wording


class Cell(NamedTuple):
    """A table's cell. It sorts by its number, if it has one."""

    text: str
    number: float | None = None
    style: str = ""


def render(template: str, panels: Sequence[Panel], images: Mapping[str, bytes], **more: Any) -> str:
    import jinja2

    folder = files("tdt.report.studies")
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (folder / name).read_text("utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["json"] = lambda value: json.dumps(value, indent=2, ensure_ascii=False)
    return environment.get_template(template).render(
        panels=panels,
        images={name: base64.b64encode(png).decode() for name, png in images.items()},
        wording=wording,
        variant_rows=variant_rows,
        effect_rows=effect_rows,
        plain_rows=plain_rows,
        **more,
    )


def variant_rows(panel: Panel, measures: Sequence[str] | None = None) -> list[dict[str, Cell]]:
    rows = []
    for name, outcome in panel.outcomes.items():
        row = {"variant": Cell(name)}
        for measure in measures or panel.directions:
            value = panel.comparisons.get((name, measure), {}).get("value")
            best = wording.figure(value) == wording.figure(panel.best(measure))
            row[wording.spoken(measure)] = Cell(wording.figure(value), value, "best" * best)
        tested = _tested(panel, panel.comparisons.get((name, panel.measure or ""), {}))
        said = tested.pop("")
        marked = " ".join([said.text, *wording.marks(outcome)]).strip()
        rows.append(row | tested | {"": said._replace(text=marked)})
    return rows


def effect_rows(panel: Panel) -> list[dict[str, Cell]]:
    own = (row for row in panel.effects if row["measure"] == panel.measure)
    return [{"effect": Cell(row["effect"]), **_tested(panel, row)} for row in own]


def plain_rows(rows: Sequence[Row]) -> list[dict[str, Cell]]:
    return [{wording.spoken(name): _plain(value) for name, value in row.items()} for row in rows]


def _plain(value: Any) -> Cell:
    if value is None or isinstance(value, float):
        return Cell(wording.figure(value), value)
    return Cell(f"{value:,}", value) if isinstance(value, int) else Cell(str(value))


def _tested(panel: Panel, row: Row) -> dict[str, Cell]:
    numbers = (row.get(name) for name in ("difference", "difference_low", "p_holm", "wins"))
    texts = wording.tested_cells(panel, row)
    cells = {head: Cell(texts[head], number) for head, number in zip(texts, numbers, strict=True)}
    said = wording.verdict(panel, row)
    return cells | {"": Cell(said, None, said)}
