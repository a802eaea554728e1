"""The true class in place of a classifier's: the most that a use of the ROI can give."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import tdt
from tdt_plugins.roi.classes import own_classes, single_classes
from tdt_plugins.roi.naive_bayes import NaiveBayes
from tdt_plugins.roi.stop_lists import StopLists


@dataclass(frozen=True, kw_only=True)
class TrueClass(tdt.Annotator):
    """Takes each story's class from its `category` label. Results are marked as an oracle's.

    A story with no class, or with several, is unclassified. Stop lists come from training stories.

    Attributes:
        column: The column of classes. `COLUMN_stop_lists` comes with it.
        named_rules: Whether the classes are TDT's 13 rules of interpretation, however spelt.
    """

    oracle = True

    column: str = "roi"
    named_rules: bool = False
    stop_lists: StopLists | None = tdt.learned()

    def provides(self) -> tuple[str, ...]:
        return self.column, f"{self.column}_stop_lists"

    def needs(self) -> tuple[str, ...]:
        return ("category", *NaiveBayes().needs())

    def fit(self, training: tdt.Stream) -> Self:
        classes = single_classes(training, "category", named_rules=self.named_rules)
        if classes.drop_nulls().n_unique() < 2:
            return self
        learner, model = NaiveBayes(named_rules=self.named_rules).fit(training).ready()
        return replace(self, stop_lists=StopLists(learner.analyzer, model.stop_lists))

    def annotate(self, stream: tdt.Stream) -> Mapping[str, Any]:
        classes = own_classes(stream, "category", named_rules=self.named_rules)
        if classes.null_count() == len(classes):
            cause = "true-class needs stories with a 'category' that names one class"
            raise tdt.InputError(cause, stream.stories.name)
        return dict(zip(self.provides(), (classes, self.stop_lists), strict=True))
