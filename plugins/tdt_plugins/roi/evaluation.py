"""How well a classifier's classes agree with the true ones."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

import tdt
from tdt_plugins.roi.arithmetic import average_precisions
from tdt_plugins.roi.classes import single_classes
from tdt_plugins.roi.classifier import Classifier

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A classifier's results on the stories that have one of its classes.

    Attributes:
        confusion: A row for each true class, and a column for each given class. A last column
            counts the unclassified stories, which are errors.
        average_precisions: For each class, of the stories ranked by its score. NaN without stories.
        left_out: How many stories do not count, for each reason.
        trained_on: How many of the stories that count were training stories too.
    """

    classes: tuple[str, ...]
    confusion: tdt.Ints
    average_precisions: tdt.Floats
    left_out: dict[str, int]
    trained_on: int

    @classmethod
    def of(cls, classifier: Classifier, stories: tdt.Stories) -> "Evaluation":
        classifier, model = classifier.ready()
        names = single_classes(
            tdt.Stream(stories), classifier.labels, named_rules=classifier.named_rules
        )
        true = tdt.places_in(model.class_names, names)
        if not (counted := true >= 0).any():
            cause = f"no story's {classifier.labels!r} is one of the model's classes"
            raise tdt.InputError(f"{cause}: {', '.join(model.classes)}", stories.name)
        found = classifier.classify(tdt.Stream(stories.without_labels()))
        true, given, scores = true[counted], found.labels[counted], found.scores[counted]
        confusion = np.zeros((len(model.classes), len(model.classes) + 1), np.int64)
        np.add.at(confusion, (true, given), 1)
        scores[given < 0] = scores.min() - 1
        left_out = {
            "stories with no class or several": names.null_count(),
            "stories of a class that the model lacks": int((~counted).sum()) - names.null_count(),
        }
        seen = classifier.trained_on(stories.select(counted))
        return cls(model.classes, confusion, average_precisions(scores, true), left_out, seen)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def mean_average_precision(self) -> float:
        return float(np.nanmean(self.average_precisions))

    def by_class(self) -> list[dict[str, Any]]:
        """A measure that a class has no stories for is None."""
        rows = []
        for i, (name, average) in enumerate(
            zip(self.classes, self.average_precisions, strict=True)
        ):
            right, true = int(self.confusion[i, i]), int(self.confusion[i].sum())
            given = int(self.confusion[:, i].sum())
            rows.append(
                {
                    "class": name,
                    "stories": true,
                    "precision": right / given if given else None,
                    "recall": right / true if true else None,
                    "average_precision": float(average) if true else None,
                }
            )
        return rows

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes roi-metrics.json."""
        content = {
            "format": FORMAT,
            "accuracy": self.accuracy,
            "mean_average_precision": self.mean_average_precision,
            "classes": self.by_class(),
            "confusion": self.confusion[:, :-1].tolist(),
            "unclassified": self.confusion[:, -1].tolist(),
            "left_out": self.left_out,
            "trained_on": self.trained_on,
        }
        with tdt.output_folder(folder) as staged:
            tdt.write_json(staged / "roi-metrics.json", content)

    def __str__(self) -> str:
        columns = [*map(str, range(1, len(self.classes) + 1)), "none"]
        confusion = [
            {"true": number} | dict(zip(columns, row, strict=True))
            for number, row in enumerate(self.confusion.tolist(), 1)
        ]
        notes = [f"Left out: {count:,} {why}." for why, count in self.left_out.items() if count]
        if self.trained_on:
            notes.append(f"The model was trained on {self.trained_on:,} of these stories.")
        return "\n".join(
            [
                f"Accuracy {self.accuracy:.4f} and mean average precision "
                f"{self.mean_average_precision:.4f} on {self.confusion.sum():,} stories.",
                *notes,
                "",
                tdt.text_table([{"": n} | row for n, row in enumerate(self.by_class(), 1)]),
                "",
                "Rows are true classes, and columns the classifier's.",
                tdt.text_table(confusion),
            ]
        )
