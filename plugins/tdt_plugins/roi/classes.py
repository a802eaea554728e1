"""Each training story's one class, and the names of TDT's thirteen rules of interpretation."""

import re

import polars as pl

import tdt

# Each rule, in the order of the 2003 evaluation, and the words by which corpora name it.
_RULES = {
    "Elections": "election",
    "Scandals/Hearings": "scandal|hearing",
    "Legal/Criminal Cases": "legal|criminal",
    "Natural Disasters": "natural disaster",
    "Accidents": "accident",
    "Acts of Violence or War": r"violence|war\b",
    "Science and Discovery": "science|discover",
    "Financial": "financ",
    "New Laws": "new law",
    "Sports": "sport",
    "Political and Diplomatic Meetings": "diplomatic|meeting",
    "Celebrity/Human Interest": "celebrit|human interest",
    "Miscellaneous": "misc",
}
RULES_OF_INTERPRETATION = tuple(_RULES)
_SEPARATOR = re.compile(r"[;|]|,(?! )")  # "Arts, culture" is one name


def rule_named(name: str) -> str:
    """The rule that a name means. A number is refused: TDT2 and TDT4 number the rules apart."""
    found = [rule for rule, words in _RULES.items() if re.search(rf"\b(?:{words})", name, re.I)]
    if len(found) != 1:
        raise tdt.InputError(tdt.unknown("rule of interpretation", name, RULES_OF_INTERPRETATION))
    return found[0]


def single_classes(stream: tdt.Stream, column: str, *, named_rules: bool = False) -> pl.Series:
    """Each story's class; null for a story with none, and for one in several.

    A story is in several if its label lists them, if its topics belong to different classes, or
    if its text also stands under another class.
    """
    labels = own_classes(stream, column, named_rules=named_rules)
    names = set(labels.drop_nulls().unique())
    lists = [name for name in names if ", " in name and names.issuperset(name.split(", "))]
    labels = labels.set(labels.is_in(lists).fill_null(False), None)
    rows = pl.DataFrame({"label": labels, "text": stream.texts()}).with_row_index("story")
    rows = rows.with_columns(topics=stream.stories.frame.get_column("topics")).drop_nulls("label")
    sizes = pl.col("topics").list.len()
    of_topics = rows.filter(sizes == 1).select(pl.col("topics").list.first(), "label").unique()
    unambiguous = of_topics.filter(pl.col("topics").is_unique())
    through_topics = rows.filter(sizes > 1).explode("topics").join(unambiguous, "topics")
    mixed = through_topics.filter(pl.col("label") != pl.col("label_right"))["story"]
    repeated = rows.filter(pl.col("label").n_unique().over("text") > 1)["story"]
    return labels.clone().scatter(pl.concat([mixed, repeated]).unique().sort(), None)


def own_classes(stream: tdt.Stream, column: str, *, named_rules: bool = False) -> pl.Series:
    """Each story's label, if it names one class. No other story's topics or text matter."""
    labels = stream.series(column)
    if isinstance(labels.dtype, pl.List):
        labels = labels.cast(pl.List(pl.String)).list.join(";")
    labels = labels.cast(pl.String)
    classes: dict[str, str | None] = {}
    for label in labels.drop_nulls().unique(maintain_order=True):
        names = {name.strip() for name in _SEPARATOR.split(label)} - {""}
        names = set(map(rule_named, names)) if named_rules else names
        classes[label] = names.pop() if len(names) == 1 else None
    return labels.replace_strict(classes, default=None, return_dtype=pl.String)
