"""A booktabs table for each corpus, ready for a paper."""

from collections.abc import Sequence

from tdt.base import printable
from tdt.experiments.studies.findings import Panel
from tdt.report.studies.wording import figure, shown_measures, spoken, topic_counts, verdict

ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # After the end of a row, a bracket or a star would be read as an argument.
    | {character: f"{{{character}}}" for character in "[]*`"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)
ORACLE, OVERLAP = r"$^\dagger$", r"$^\ddagger$"
SIGNIFICANT = {"better": r"$^{+}$", "worse": r"$^{-}$", "": ""}


def escaped(text: str) -> str:
    return printable(text).translate(ESCAPES).replace("--", "-{}-")


def latex_tables(panels: Sequence[Panel]) -> str:
    corpora = dict.fromkeys(panel.corpus for panel in panels if panel.directions)
    tables = [_table([p for p in panels if p.corpus == c and p.directions]) for c in corpora]
    return "\n".join(["% Needs \\usepackage{booktabs,graphicx}.", *tables])


def _table(panels: Sequence[Panel]) -> str:
    columns = [(panel, measure) for panel in panels for measure in shown_measures(panel)]
    tasks, rules, start = [""], [], 2
    for panel in panels:
        width = len(shown_measures(panel))
        tasks.append(rf"\multicolumn{{{width}}}{{c}}{{{escaped(panel.task)}}}")
        rules.append(rf"\cmidrule(lr){{{start}-{start + width - 1}}}")
        start += width
    rows = [
        [escaped(variant.name), *(_cell(panel, variant.name, name) for panel, name in columns)]
        for variant in panels[0].study.variants
    ]
    lines = [
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{_caption(panels)}}}",
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * len(columns)}}}",
        r"\toprule",
        _row(tasks),
        " ".join(rules),
        _row(["Variant", *(escaped(spoken(measure)) for _, measure in columns)]),
        r"\midrule",
        *map(_row, rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(panel: Panel, variant: str, measure: str) -> str:
    if (row := panel.comparisons.get((variant, measure))) is None:
        return "--"
    text, outcome = figure(row["value"]), panel.outcomes[variant]
    if text == figure(panel.best(measure)):
        text = rf"\textbf{{{text}}}"
    marks = SIGNIFICANT[verdict(panel, row)]
    marks += ORACLE * outcome.oracle + OVERLAP * bool(outcome.overlap)
    return text + (rf"\rlap{{{marks.replace('$$', '{}')}}}" if marks else "")


def _caption(panels: Sequence[Panel]) -> str:
    study, outcomes = panels[0].study, [o for panel in panels for o in panel.outcomes.values()]
    counts = "; ".join(f"{panel.task}: {topic_counts(panel)}" for panel in panels)
    split = study.corpora[panels[0].corpus].split
    place = f"{study.title}: {panels[0].corpus}{f', {split}' if split else ''} ({counts})."
    sentences = [
        escaped(place),
        "The best figure in each column is in bold.",
        f"{SIGNIFICANT['better']} and {SIGNIFICANT['worse']} mark a variant that is better or "
        f"worse than \\emph{{{escaped(study.reference)}}} by a two-sided paired randomisation test "
        f"over topics, with Holm's correction ($p \\le {study.analysis.alpha:g}$).",
    ]
    if any(outcome.oracle for outcome in outcomes):
        sentences.append(f"{ORACLE}~Uses an oracle.")
    if any(outcome.overlap for outcome in outcomes):
        sentences.append(f"{OVERLAP}~Some test stories are training stories too.")
    return " ".join(sentences)
