"""Elkan and Noto's method: learn the chance of a label, and divide it by the label frequency."""

from functools import partial
from typing import Any, Self, cast

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from erm01_solvers.arrays import Floats, Indices

from ..checks import check_switch
from ..columns.encoding import Encoding
from ..columns.frames import require_same_order
from ..columns.inputs import as_features, is_frame, require_length
from ..columns.tables import encoded, encoded_to_fit
from ..errors import InputError
from ..families.classifier import Classifier
from ..families.linear.classifier import LinearClassifier
from ..problem.checked import Problem
from ..problem.fitting.calibrated_logistic import CalibratedLogistic
from ..problem.objectives import ObjectiveTerms
from ..problem.options import RiskOptions
from ..problem.propensity.elkan_noto import label_frequency, take_rows
from ..problem.risk import RiskTerms
from .base import ANY_CELLS, PUClassifier
from .splits import splits_of


class ElkanNotoClassifier(PUClassifier):
    """p(y = 1 | x) = min(1, g(x) / c), where every positive has the same chance c of a label.

    Args:
        estimator: g, any classifier with `predict_proba`. The default is logistic regression
            on standardised columns, with isotonic calibration, whose rule is a hyperplane.
        cv: The folds that hold out labelled rows: a number, a splitter or a list of splits.
        miss_cost: A row is called positive where its chance exceeds 1 / (1 + miss_cost).
        pos_label, encode, missing, lenient: As for `ExactPUClassifier`.

    Attributes:
        label_frequency_: c, the mean of g over held-out labelled rows. A value below the labelled share is
            impossible, and is raised to that share with a warning.
        estimator_: g, fitted on all rows.
    """

    _encoding: Encoding | None = None

    def __init__(
        self,
        estimator: Any = None,
        *,
        cv: Any = 5,
        miss_cost: float = 1,
        budget: float | None = None,
        min_recall: float | None = None,
        objective: str = "risk",
        pos_label: Any = None,
        encode: bool = False,
        missing: Any = None,
        lenient: bool = False,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.miss_cost = miss_cost
        self.budget = budget
        self.min_recall = min_recall
        self.objective = objective
        self.pos_label = pos_label
        self.encode = encode
        self.missing = missing
        self.lenient = lenient

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.estimator is not None and not self.encode:
            inner = get_tags(self.estimator).input_tags
            tags.input_tags.sparse, tags.input_tags.allow_nan = inner.sparse, inner.allow_nan
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """y holds two values, of which one marks the labelled rows."""
        if self.estimator is not None and not hasattr(self.estimator, "predict_proba"):
            raise InputError(f"{self.estimator!r} has no predict_proba; wrap it in CalibratedClassifierCV.")
        check_switch("encode", self.encode)
        check_switch("lenient", self.lenient)
        risk = RiskOptions(**self._objective())
        require_same_order(X=X, y=y, sample_weight=sample_weight)
        X, y = self._validated(X, y, **self._input_checks())
        # The columns are the estimator's business, and may hold text: the folds need only labels and weights.
        counted = RiskOptions(propensity=1, sample_weight=sample_weight)
        problem = Problem.checked(np.zeros((len(y), 1)), self._labelled(y), counted)
        if not problem.rarer_count:
            raise InputError("sample_weight leaves one class only; weigh both labelled and unlabelled rows.")
        self._encoding = None
        if self.encode or self.missing is not None or (is_frame(X) and self.estimator is None):
            weight = np.zeros(len(y))
            weight[problem.given.kept] = problem.terms.weight
            X = encoded_to_fit(X, weight, self.encode, self.missing, "y")
            is_plain = self.estimator is None and self._takes_plain_arrays(X.encoding)
            X, self._encoding = (X.values, None) if is_plain else (X, X.encoding)
        X = self._for_estimator(X, to_fit=True)
        require_length(len(y), X.shape[0], "y", "X")
        X = take_rows(X, problem.given.kept)
        fit = partial(self._fitted, X, problem.terms, sample_weight is not None)
        self.estimator_ = fit(np.arange(len(problem.X)))
        self.label_frequency_ = label_frequency(X, problem.terms, splits_of(problem, self.cv), fit)
        if self._has_objective:
            terms = problem.under(propensity=self.label_frequency_, **risk.objective_options).terms
            self._threshold = cast(ObjectiveTerms, terms).best_threshold(self._ranking(X))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The chances that each row is negative and positive, in the order of `classes_`."""
        positive = self._chances(X)
        chances = [1 - positive, positive]
        return np.column_stack(chances if self._labelled_comes_second else chances[::-1])

    def _positive_scores(self, X: Any) -> Floats:
        if self._has_objective:
            scores = self._ranking(self._rows(X))
            return np.nan_to_num(scores - self._threshold)
        return self._chances(X) - 1 / (1 + self.miss_cost)

    def _ranking(self, rows: Any) -> Floats:
        """The default model's own scores, since its calibration ties many rows."""
        if isinstance(self.estimator_, CalibratedLogistic):
            return self.estimator_.score_.decision_function(rows)
        return self.estimator_.predict_proba(rows)[:, 1]

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self, "label_frequency_")
        X = self._validated_rows(X, **self._input_checks())
        if self._encoding:
            X = encoded(X, self._encoding, self._encoding.features, self.lenient)
        return self._for_estimator(X)

    def _chances(self, X: Any) -> Floats:
        rows = self._rows(X)
        return np.clip(self.estimator_.predict_proba(rows)[:, 1] / self.label_frequency_, 0, 1)

    def _score_options(self, X: Any) -> RiskOptions:
        return RiskOptions(propensity=self.label_frequency_)

    def _as_rule(self) -> Classifier:
        if not isinstance(self.estimator_, CalibratedLogistic):
            raise InputError(
                "Only with its default estimator is an ElkanNotoClassifier one linear rule; "
                "use pickle for this one."
            )
        rule = self.estimator_.rule_above(self.label_frequency_ / (1 + self.miss_cost))
        if self._has_objective:
            rule = LinearClassifier.of(self.estimator_.score_).cut_at(self._threshold)
        names = self._encoding.features if self._encoding else tuple(getattr(self, "feature_names_in_", ()))
        return LinearClassifier(rule.coef, rule.intercept, names or None, encoding=self._encoding)

    def _input_checks(self) -> dict[str, Any]:
        if self.estimator is None:
            return {"accept_sparse": "csr", "dtype": np.float64}
        return ANY_CELLS

    def _for_estimator(self, X: Any, to_fit: bool = False) -> Any:
        """A frame stays one, for an estimator that picks columns by name."""
        is_ours = self._encoding is not None or (is_frame(X) and self.estimator is None)
        return as_features(X, to_fit=to_fit)[0] if is_ours else X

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
