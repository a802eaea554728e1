"""The ROI classifiers beside scikit-learn's, trained on wiki-portal and tested on a later year.

    python benchmarks/roi_classifiers.py wiki-portal --year 2020

Times run from the stories in memory to a trained model. scikit-learn's estimators get the same
terms as ours, already counted, so theirs leave out the reading of the text.
"""

import time
from collections.abc import Iterator
from typing import Any

import click
import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import tdt
from tdt_plugins.analyzers.by_language import ByLanguage
from tdt_plugins.roi import api
from tdt_plugins.roi.arithmetic import average_precisions
from tdt_plugins.roi.reading import analyzed

Row = dict[str, Any]


def row(name: str, accuracy: float, precision: float, seconds: float) -> Row:
    return {"classifier": name, "accuracy": accuracy, "MAP": precision, "training s": seconds}


def ours(training: tdt.Stories, test: tdt.Stories, rounds: tuple[int, ...]) -> Iterator[Row]:
    runs: list[tuple[str, dict[str, Any]]] = [
        ("naive-bayes", {}),
        ("naive-bayes", {"priors": "learned"}),
        ("naive-bayes", {"tune": True}),
        ("naive-bayes", {"entities": False}),
        *(("boosting", {"rounds": count}) for count in rounds),
        ("boosting", {"rounds": max(rounds), "entities": False}),
    ]
    api.train(training.select(slice(1000)), "boosting", settings={"rounds": 1})  # loads kernels
    for name, settings in runs:
        started = time.perf_counter()
        classifier = api.train(training, name, settings=settings)
        seconds = time.perf_counter() - started
        found = api.evaluate(test, classifier)
        title = " ".join([name, *(f"{key}={value}" for key, value in settings.items())])
        yield row(title, found.accuracy, found.mean_average_precision, seconds)


def theirs(training: tdt.Stories, test: tdt.Stories, rounds: tuple[int, ...]) -> Iterator[Row]:
    known, unseen = (
        tdt.Counts.of(analyzed(tdt.Stream(stories), ByLanguage(), "text", None))
        for stories in (training, test)
    )
    x, test_x = known.matrix(), unseen.matrix(known.vocabulary)
    for matrix in (x, test_x):  # trees and liblinear take only 32-bit indices
        matrix.indices, matrix.indptr = (
            a.astype(np.int32) for a in (matrix.indices, matrix.indptr)
        )
    classes = training.frame["category"].unique().sort()
    y, test_y = (tdt.places_in(classes, s.frame["category"]) for s in (training, test))
    estimators = {
        "MultinomialNB": MultinomialNB(),
        "LogisticRegression on tf-idf": make_pipeline(
            TfidfTransformer(), LogisticRegression(max_iter=1000)
        ),
        "LinearSVC on tf-idf": make_pipeline(TfidfTransformer(), LinearSVC(random_state=0)),
    } | {
        f"AdaBoostClassifier n_estimators={count}": AdaBoostClassifier(
            n_estimators=count, random_state=0
        )
        for count in rounds
    }
    for name, estimator in estimators.items():
        started = time.perf_counter()
        estimator.fit(x, y)
        seconds = time.perf_counter() - started
        score = getattr(estimator, "decision_function", None) or estimator.predict_log_proba
        precision = np.nanmean(average_precisions(score(test_x), test_y))
        yield row(name, estimator.score(test_x, test_y), float(precision), seconds)


@click.command(help=__doc__)
@click.argument("portal")
@click.option("--year", default=2020, help="Trains on the years before it, and tests on it.")
@click.option("--rounds", multiple=True, default=(200, 2000), help="May be repeated.")
def main(portal: str, year: int, rounds: tuple[int, ...]) -> None:
    stories = tdt.read(portal)
    stories = stories.select(stories.frame["category"].is_not_null().to_numpy())
    years = stories.frame["time"].dt.year().to_numpy()
    training, test = stories.select(years < year), stories.select(years == year)
    click.echo(f"{len(training):,} training stories, {len(test):,} test stories")
    click.echo(tdt.text_table([*ours(training, test, rounds), *theirs(training, test, rounds)]))


if __name__ == "__main__":
    main()
