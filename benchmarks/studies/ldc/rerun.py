"""Reruns the UMass TDT 2003 summary's Tables 2 to 5 and sections 4 and 5 on the LDC's corpora.

    python benchmarks/studies/ldc/rerun.py FOLDER

FOLDER holds these, or links to them. The studies are copied there, where they may be edited.

\b
    tdt2, tdt3, tdt4     the corpora
    link.ndx, link.key   NIST's link index for recognised speech, and its key
    required.ctl         NIST's tracking control file for Nt = 1 and manual transcripts
    alternate.ctl        the one for Nt = 4 and recognised speech
    ar-en.tsv            lines of an Arabic word, an English word and P(English | Arabic)
"""

import shutil
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

import click

import tdt
from tdt_plugins.ldc.layout import MANUAL, SPEECH, TRANSLATED
from tdt_plugins.ldc.reader import LdcCorpus
from tdt_plugins.roi import api as roi
from tdt_plugins.roi.classes import RULES_OF_INTERPRETATION, single_classes

HERE = Path(__file__).resolve().parent
PUBLISHED = tomllib.loads((HERE / "published.toml").read_text("utf-8"))
BASE_RUN = "1DcosIDF"
# The classifiers read recognised speech, and every foreign story in translation.
IN_ENGLISH = (*(TRANSLATED + layer for layer in (*SPEECH, *MANUAL)), *SPEECH, *MANUAL)
MODELS = {
    "ri1": ("boosting", True),
    "ri2": ("boosting", False),
    "ri3": ("naive-bayes", True),
    "ri4": ("naive-bayes", False),
}


def judged(corpus: Path, encoding: str) -> tdt.Stories:
    stories = tdt.read(corpus, reader=LdcCorpus(layers=IN_ENGLISH, encodings={"zh": encoding}))
    kept = stories.frame["category"].is_not_null() & (stories.frame["language"] == "en")
    if not kept.any():
        raise tdt.InputError("no topic has a rule of interpretation. Add a rules.tsv", corpus)
    return stories.select(kept.to_numpy())


def confusions(classifier: str, training: tdt.Stories, test: tdt.Stories) -> str:
    """The confusion matrix, with the published row below each of its own."""
    title, published = (PUBLISHED["confusions"][classifier][key] for key in ("title", "counts"))
    given = roi.train(training, classifier).classify(tdt.Stream(test.without_labels())).names
    true = single_classes(tdt.Stream(test), "category")
    counts = Counter(zip(true, given, strict=True))
    rows: list[dict[str, Any]] = []
    for number, (rule, theirs) in enumerate(zip(RULES_OF_INTERPRETATION, published, strict=True)):
        ours = [counts[rule, other] for other in RULES_OF_INTERPRETATION]
        for label, row in ((f"{number + 1} here", ours), ("paper", theirs)):
            rows.append({"rule": label} | {str(i): count for i, count in enumerate(row, 1)})
    accuracy = sum(counts[rule, rule] for rule in RULES_OF_INTERPRETATION) / true.count()
    printed = sum(row[i] for i, row in enumerate(published)) / sum(map(sum, published))
    heading = f"{title}, {classifier}: accuracy {accuracy:.3f} here, {printed:.3f} in the paper"
    return f"{heading}\n{tdt.text_table(rows)}\n"


def costs(study: str, folder: Path, jobs: int | None) -> tuple[str, bool]:
    """A study's minimum costs beside the published ones, and whether every run gave one."""
    results = tdt.ablate(folder / f"{study}.toml", out=folder / "results" / study, jobs=jobs)
    rows = []
    for row in results.to_dicts():
        run = BASE_RUN if row["variant"] == "base" else row["variant"]
        own = {"here": row["min_cost"], "low": row["low"], "high": row["high"]}
        rows.append({"run": run, **own, "paper": PUBLISHED["costs"][study].get(run)})
    return f"Minimum cost: {study}\n{tdt.text_table(rows)}\n", not results["error"].count()


def copy_studies(folder: Path) -> None:
    """Leaves alone any that are there already."""
    (folder / "parts").mkdir(exist_ok=True)
    studies = [HERE / f"{study}.toml" for study in PUBLISHED["costs"]]
    for path in (*studies, *HERE.glob("parts/*.toml")):
        if not (copy := folder / path.relative_to(HERE)).exists():
            shutil.copyfile(path, copy)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--encoding", default="gb18030", show_default=True, help="Of Mandarin in TDT2 and 3.")
@click.option("--jobs", type=int, help="Cores to use. Default: all.")
def main(folder: Path, encoding: str, jobs: int | None) -> None:
    complete = True
    try:
        tdt2, tdt3 = (judged(folder / name, encoding) for name in ("tdt2", "tdt3"))
        for classifier in PUBLISHED["confusions"]:
            click.echo(confusions(classifier, tdt2, tdt3))
        (folder / "models").mkdir(exist_ok=True)
        for name, (classifier, entities) in MODELS.items():
            model = folder / "models" / f"{name}.npz"
            roi.train([tdt2, tdt3], classifier, settings={"entities": entities}, out=model)
        copy_studies(folder)
        for study in PUBLISHED["costs"]:
            table, whole = costs(study, folder, jobs)
            click.echo(table)
            complete &= whole
    except tdt.InputError as error:
        raise click.ClickException(tdt.printable(error)) from error
    if not complete:
        raise click.ClickException("some runs failed. The warnings above say why.")


if __name__ == "__main__":
    main()
