"""Any scikit-learn classifier as a story classifier."""

import dataclasses
import os
import pkgutil
from dataclasses import dataclass, replace
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np

import tdt
from tdt_plugins.roi.arithmetic import softmax, weighted_sums
from tdt_plugins.roi.classifier import Classifier, Examples, Learned
from tdt_plugins.roi.model import Arrays, Model

# An estimator's rounding may depend on the shape of its input, so it always gets this many rows.
BLOCK = 1024

_estimators: WeakKeyDictionary[Model, Any] = WeakKeyDictionary()


@dataclass(frozen=True, kw_only=True)
class ScikitLearn(Classifier):
    """Classifies stories with a scikit-learn estimator. It has no shipped model.

    A linear estimator's model holds its coefficients. Any other's holds the training vectors, and
    is fitted again when it is used, so that no pickle is needed. The fields of `Classifier` apply
    too.

    Attributes:
        estimator: The import path of its class, or in Python the estimator itself. By default,
            logistic regression with up to 1,000 iterations.
        parameters: Its parameters. `random_state` is 0 unless it is given.
        vectors: "tf-idf" of unit length with the training stories' idf, "counts" or "presence".
    """

    estimator: Any = None
    parameters: dict[str, Any] = dataclasses.field(default_factory=dict)
    vectors: Literal["tf-idf", "counts", "presence"] = "tf-idf"

    def learn_from(self, examples: Examples) -> Learned:
        counts, labels, _ = examples
        idf = np.log((len(counts) + 0.5) / np.bincount(counts.ids))
        vectors = self._weighted(counts, idf)
        arrays: Arrays = {"ids": vectors.ids, "tf": vectors.tf, "starts": vectors.starts}
        estimator = self._fitted(vectors, labels)
        arrays = _linear_form(estimator, vectors) or {**arrays, "labels": labels}
        return Learned(counts.vocabulary, {**arrays, "idf": idf}, self._as_spec(estimator))

    def class_scores(self, counts: tdt.Counts, model: Model) -> tdt.Floats:
        arrays = model.arrays
        vectors = self._weighted(counts, arrays["idf"])
        if "coefficients" in arrays:
            return _linear_scores(vectors, arrays)
        if model not in _estimators:
            training = tdt.Counts(model.terms, arrays["ids"], arrays["tf"], arrays["starts"])
            _estimators[model] = self._fitted(training, arrays["labels"])
        return _scores(_estimators[model], vectors)

    def _weighted(self, counts: tdt.Counts, idf: tdt.Floats) -> tdt.Counts:
        if self.vectors != "tf-idf":
            return counts if self.vectors == "counts" else replace(counts, tf=counts.tf.clip(0, 1))
        weights = counts.tf * idf[counts.ids]
        norms = np.sqrt(np.bincount(counts.story, weights**2, len(counts)))
        return replace(counts, tf=weights / counts.spread(norms))

    def _fitted(self, vectors: tdt.Counts, labels: tdt.Ints) -> Any:
        from sklearn.base import BaseEstimator, clone, is_classifier
        from sklearn.linear_model import LogisticRegression

        try:
            chosen = LogisticRegression(max_iter=1000) if self.estimator is None else self.estimator
            chosen = pkgutil.resolve_name(chosen) if isinstance(chosen, str) else chosen
            if isinstance(chosen, type) and issubclass(chosen, BaseEstimator):
                chosen = chosen(**self.parameters)
            if not isinstance(chosen, BaseEstimator) or not is_classifier(chosen):
                raise TypeError("it is not a scikit-learn classifier")
            estimator = clone(chosen).set_params(**self.parameters)
            unset = (name for name, value in estimator.get_params().items() if value is None)
            estimator.set_params(**{name: 0 for name in unset if name.endswith("random_state")})
            # One-against-one scores would have a column for each pair of classes.
            shapes = (name for name in estimator.get_params() if name.endswith("function_shape"))
            estimator.set_params(**dict.fromkeys(shapes, "ovr"))
            return estimator.fit(_matrix(estimator, vectors), labels)
        except (ImportError, AttributeError, TypeError, ValueError) as error:
            raise tdt.InputError(f"estimator {self.estimator!r}: {error}") from error

    def _as_spec(self, estimator: Any) -> dict[str, Any]:
        """An estimator object as a path and parameters, if a file can hold those."""
        settings, cls = estimator.get_params(deep=False), type(estimator)
        plain = all(isinstance(v, str | int | float | tuple | None) for v in settings.values())
        if isinstance(self.estimator, str | None) or not plain:
            return {}
        return {"estimator": f"{cls.__module__}:{cls.__qualname__}", "parameters": settings}

    def save(self, file: str | os.PathLike[str]) -> None:
        ready, model = self.ready()
        if not isinstance(ready.estimator, str | None) and "coefficients" not in model.arrays:
            cause = "an estimator that holds other objects cannot be saved without pickle"
            raise tdt.InputError(f"{cause}. Give it training stories in each run.", file)
        super().save(file)


def _matrix(estimator: Any, vectors: tdt.Counts) -> Any:
    from sklearn.utils import get_tags

    matrix = vectors.matrix().astype(np.float64).sorted_indices()
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return matrix if get_tags(estimator).input_tags.sparse else matrix.toarray()


def _scores(estimator: Any, vectors: tdt.Counts) -> tdt.Floats:
    """Log probabilities, or else the decision function."""
    starts = np.pad(vectors.starts, (0, -len(vectors) % BLOCK), "edge")
    padded, blocks = replace(vectors, starts=starts), []
    for first in range(0, len(padded), BLOCK):
        matrix = _matrix(estimator, padded.batch(slice(first, first + BLOCK)))
        if hasattr(estimator, "predict_proba"):
            blocks.append(np.log(estimator.predict_proba(matrix).clip(1e-300)))
        elif hasattr(estimator, "decision_function"):
            blocks.append(_for_each_class(estimator.decision_function(matrix).reshape(BLOCK, -1)))
        else:
            blocks.append(
                np.where(estimator.predict(matrix)[:, None] == estimator.classes_, 0, -99)
            )
    return np.concatenate(blocks, dtype=np.float64)[: len(vectors)]


def _for_each_class(columns: tdt.Floats) -> tdt.Floats:
    """Of two classes, scikit-learn scores only the second."""
    return np.hstack([-columns, columns]) / 2 if columns.shape[1] == 1 else columns


def _linear_scores(vectors: tdt.Counts, arrays: Arrays) -> tdt.Floats:
    scores = weighted_sums(vectors, arrays["coefficients"]) + arrays["intercepts"]
    return np.log(softmax(scores).clip(1e-300))


def _linear_form(estimator: Any, vectors: tdt.Counts) -> Arrays | None:
    """The estimator's coefficients, if they give the same probabilities as it does."""
    weights = getattr(estimator, "coef_", getattr(estimator, "feature_log_prob_", None))
    biases = getattr(estimator, "intercept_", getattr(estimator, "class_log_prior_", None))
    if not isinstance(weights, np.ndarray) or biases is None:
        return None
    arrays = {
        "coefficients": _for_each_class(np.atleast_2d(weights).T),
        "intercepts": _for_each_class(np.reshape(biases, (1, -1))),
    }
    if arrays["coefficients"].shape != (len(vectors.vocabulary), len(estimator.classes_)):
        return None
    sample = vectors.batch(slice(0, min(BLOCK, len(vectors))))
    ours, theirs = softmax(_linear_scores(sample, arrays)), softmax(_scores(estimator, sample))
    return arrays if np.allclose(ours, theirs, rtol=0, atol=1e-9) else None
