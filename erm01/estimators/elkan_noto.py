"""Elkan and Noto's method: learn the chance of a label, and divide it by the label frequency."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from erm01_solvers.arrays import Floats, Indices

from ..errors import InputError
from ..fitting.calibrated_logistic import CalibratedLogistic
from ..options import RiskOptions
from ..problem import Problem
from ..propensity.elkan_noto import label_frequency, take_rows
from ..risk import RiskTerms
from .base import PUClassifier
from .splits import splits_of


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
        counted = RiskOptions(propensity=1, sample_weight=sample_weight)
        problem = Problem.checked(np.zeros((len(y), 1)), self._labelled(y), counted)
        if not problem.rarer_count:
            raise InputError("sample_weight leaves one class only; weigh both labelled and unlabelled rows.")
        X = take_rows(X, problem.given.kept)
        fit = partial(self._fitted, X, problem.terms, sample_weight is not None)
        self.estimator_ = fit(np.arange(len(problem.X)))
        self.label_frequency_ = label_frequency(X, problem.terms, splits_of(problem, self.cv), fit)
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

    def _score_options(self, X: Any) -> RiskOptions:
        return RiskOptions(propensity=self.label_frequency_)

    def _input_checks(self) -> dict[str, Any]:
        if self.estimator is None:
            return {"accept_sparse": "csr", "dtype": np.float64}
        return {"accept_sparse": "csr", "dtype": None, "ensure_all_finite": False}

    def _for_estimator(self, given: Any, checked: Any) -> Any:
        """A DataFrame stays one, for an estimator that picks columns by name."""
        return given if self.estimator is not None and hasattr(given, "iloc") else checked

    def _fitted(self, X: Any, terms: RiskTerms, weighted: bool, rows: Indices) -> Any:
        estimator = CalibratedLogistic() if self.estimator is None else clone(self.estimator)
        weights = {_weight_parameter(estimator): terms.weight[rows]} if weighted else {}
        return estimator.fit(take_rows(X, rows), terms.labelled[rows].astype(int), **weights)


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
