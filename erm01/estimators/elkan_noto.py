"""Elkan and Noto's method: learn the chance of a label, and divide it by the label frequency."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from erm01_solvers.arrays import Floats, Indices

from ..errors import InputError, PUWarning
from .base import PUClassifier
from .calibrated_logistic import CalibratedLogistic
from .sample import Sample


class ElkanNotoClassifier(PUClassifier):
    """p(y = 1 | x) = min(1, g(x) / c), where every positive has the same chance c of a label.

    Args:
        estimator: g, any classifier with `predict_proba`. The default is logistic regression
            on standardised columns, with isotonic calibration.
        cv: The folds that hold out labelled rows: a number, a splitter or a list of splits.

    Attributes:
        label_frequency_: c, the mean of g over held-out labelled rows.
        estimator_: g, fitted on all rows.
    """

    def __init__(self, estimator: Any = None, *, cv: Any = 5) -> None:
        self.estimator = estimator
        self.cv = cv

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.estimator is not None:
            inner = get_tags(self.estimator).input_tags
            tags.input_tags.sparse, tags.input_tags.allow_nan = inner.sparse, inner.allow_nan
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """y holds two values, and the greater means labelled."""
        if self.estimator is not None and not hasattr(self.estimator, "predict_proba"):
            raise InputError(f"{self.estimator!r} has no predict_proba; wrap it in CalibratedClassifierCV.")
        checked, y = validate_data(self, X, y, **self._input_checks())
        X = self._for_estimator(X, checked)
        # The columns are the estimator's business, and may hold text: the folds need only labels and weights.
        rows = Sample.checked(
            np.zeros((len(y), 1)), self._labelled(y), propensity=1, sample_weight=sample_weight
        )
        if not rows.rarer_count:
            raise InputError("sample_weight leaves one class only; weigh both labelled and unlabelled rows.")
        self.estimator_ = self._fitted(X, rows, np.arange(len(y)), sample_weight is not None)
        self.label_frequency_ = _at_least_labelled_share(
            self._held_out_mean(X, rows, sample_weight is not None), rows
        )
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The chances that each row is negative and positive."""
        check_is_fitted(self, "label_frequency_")
        X = self._for_estimator(X, validate_data(self, X, reset=False, **self._input_checks()))
        positive = np.clip(self.estimator_.predict_proba(X)[:, 1] / self.label_frequency_, 0, 1)
        return np.column_stack([1 - positive, positive])

    def decision_function(self, X: Any) -> Floats:
        """The chance that the row is positive, less one half."""
        return self.predict_proba(X)[:, 1] - 0.5

    def _score_options(self, X: Any) -> dict[str, Any]:
        return {"propensity": self.label_frequency_}

    def _input_checks(self) -> dict[str, Any]:
        if self.estimator is None:
            return {"accept_sparse": "csr", "dtype": np.float64}
        return {"accept_sparse": "csr", "dtype": None, "ensure_all_finite": False}

    def _for_estimator(self, given: Any, checked: Any) -> Any:
        """A DataFrame stays one, for an estimator that picks columns by name."""
        return given if self.estimator is not None and hasattr(given, "iloc") else checked

    def _fitted(self, X: Any, rows: Sample, kept: Indices, weighted: bool) -> Any:
        estimator = CalibratedLogistic() if self.estimator is None else clone(self.estimator)
        weights = {_weight_parameter(estimator): rows.weight[kept]} if weighted else {}
        return estimator.fit(_take(X, kept), rows.labelled[kept].astype(int), **weights)

    def _held_out_mean(self, X: Any, rows: Sample, weighted: bool) -> float:
        splits = [(kept, held[rows.labelled[held]]) for kept, held in rows.splits(self.cv)]
        models = [
            (self._fitted(X, rows, kept, weighted), held) for kept, held in splits if rows.weight[held].any()
        ]
        if not models:
            warnings.warn(
                "No labelled row could be held out, so the label frequency comes from the rows that were "
                "fitted, and is unreliable. It needs two labelled rows and two unlabelled ones.",
                PUWarning,
                stacklevel=3,
            )
            models = [(self.estimator_, np.flatnonzero(rows.labelled))]
        chances = np.concatenate([model.predict_proba(_take(X, held))[:, 1] for model, held in models])
        return float(np.average(chances, weights=np.concatenate([rows.weight[held] for _, held in models])))


def _take(X: Any, rows: Indices) -> Any:
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def _weight_parameter(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        inner = _weight_parameter(last)
        return inner if get_config()["enable_metadata_routing"] else f"{name}__{inner}"
    if not has_fit_parameter(estimator, "sample_weight"):
        raise InputError(
            f"{estimator!r} takes no sample_weight; leave the weights out, or use another estimator."
        )
    return "sample_weight"


def _at_least_labelled_share(frequency: float, rows: Sample) -> float:
    """c = p(s = 1) / p(y = 1) cannot be less than p(s = 1)."""
    share = float(np.average(rows.labelled, weights=rows.weight))
    if frequency < share:
        warnings.warn(
            "Elkan and Noto's label frequency fell below the labelled share, which was used in its place: "
            "their model does not predict which rows are labelled.",
            PUWarning,
            stacklevel=3,
        )
    return min(1.0, max(frequency, share))
