"""What the estimators share: scikit-learn's input checks, the two label values and the PU score."""

import inspect
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from erm01_solvers.arrays import Flags, Floats

from ..classifiers import Classifier
from ..errors import InputError
from ..families.table import family_of
from ..inputs import NamedMatrix
from ..options import RiskOptions
from ..problem import Problem
from .scoring import HOW_TO_ROUTE, require_constant, sar_score


class PUClassifier(ClassifierMixin, BaseEstimator):
    __metadata_request__score: ClassVar = {"propensity": True}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An estimator that was pickled before it had an option takes that option's default."""
        parameters = inspect.signature(type(self)).parameters.values()
        super().__setstate__({p.name: p.default for p in parameters if p.default is not p.empty} | state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags

    def decision_function(self, X: Any) -> Floats:
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        """`classes_[1]` for a row called positive, and `classes_[0]` for the others."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def score(self, X: Any, y: Any, sample_weight: Any = None, propensity: Any = None) -> float:
        """One minus the SAR risk of these rows: an unbiased estimate of the true accuracy.

        Without `propensity`, it uses the constant, the prior or the estimate that `fit` used.
        """
        check_is_fitted(self)
        risk = self._score_options(X) if propensity is None else RiskOptions(propensity=propensity)
        return sar_score(self, X, y, replace(risk, sample_weight=sample_weight))

    def _score_options(self, X: Any) -> RiskOptions:
        raise NotImplementedError

    def _labelled(self, y: np.ndarray) -> Flags:
        """Sets `classes_`."""
        classes = np.unique(y) if y.dtype.kind == "f" else None
        if classes is None or len(classes) > 2:  # scikit-learn takes 0.5 and 1.5 for a regression target
            kind = type_of_target(y, input_name="y", raise_unknown=True)
            if kind != "binary":
                raise InputError(
                    f"Only binary classification is supported. The type of the target is {kind}. "
                    "Give y two values, the greater for the labelled rows."
                )
            classes = np.unique(y)
        if len(classes) == 1:
            raise InputError(
                f"y holds one class only, {classes[0]}, so no row is labelled or none is unlabelled. "
                "Give rows of both kinds; in cross-validation, use stratified folds or fewer of them."
            )
        self.classes_ = classes
        return y == classes[1]


class RuleClassifier(PUClassifier):
    """Fits a classifier of one of the families to the risk that a propensity or a prior defines."""

    __metadata_request__fit: ClassVar = {"propensity": True}

    propensity: float | str | None
    propensity_features: Any
    prior: float | None
    sampling: str

    def fit(self, X: Any, y: Any, propensity: Any = None, sample_weight: Any = None) -> Self:
        """y holds two values, and the greater means labelled. `propensity` has one value per row."""
        propensity = self._one_propensity(propensity)
        X, y = validate_data(self, X, y, dtype=np.float64, accept_sparse="csr")
        names = tuple(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None
        labelled = self._labelled(y)
        risk = RiskOptions.among(vars(self) | {"propensity": propensity, "sample_weight": sample_weight})
        problem = Problem.checked(_named(X, names), labelled, risk)
        problem.warn_of_doubts()
        self.estimated_propensity_ = problem.estimate
        self.classifier_ = self._fit_rule(problem)
        if as_direction := family_of(self.classifier_).direction:
            direction = as_direction(self.classifier_)
            self.coef_, self.intercept_ = direction[None, :-1], direction[-1:]
        return self

    def decision_function(self, X: Any) -> Floats:
        """Above 0 exactly where the row is called positive."""
        rows = self._rows(X)
        return self.classifier_.decision_function(rows)

    def _fit_rule(self, problem: Problem) -> Classifier:
        raise NotImplementedError

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self, "classifier_")
        return validate_data(self, X, dtype=np.float64, accept_sparse="csr", reset=False)

    def _one_propensity(self, per_row: Any) -> Any:
        require_constant(self.propensity)
        in_constructor = self.propensity is not None or self.prior is not None
        if per_row is None and not in_constructor:
            raise InputError(
                f"Give {type(self).__name__} a propensity (a number, 'elkan-noto' or 'sar-em') or a prior, "
                f"or give fit one propensity per row. {HOW_TO_ROUTE}"
            )
        if per_row is not None and in_constructor:
            raise InputError(
                "fit got propensities, and the constructor a propensity or a prior; give only one."
            )
        return self.propensity if per_row is None else per_row

    def _score_options(self, X: Any) -> RiskOptions:
        if self.estimated_propensity_:
            return RiskOptions(propensity=self.estimated_propensity_.predict(self._rows(X)))
        if self.propensity is None and self.prior is None:
            raise InputError(f"fit had per-row propensities, but none reached score. {HOW_TO_ROUTE}")
        return RiskOptions.among(vars(self))


def _named(X: Any, names: tuple[str, ...] | None) -> Any:
    return X if names is None else NamedMatrix(X.toarray() if hasattr(X, "toarray") else X, names)
