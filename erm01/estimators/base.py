"""What the estimators share: scikit-learn's input checks, the two label values and the PU score."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from erm01_solvers.arrays import Flags, Floats
from erm01_solvers.solution import AxisSplit

from ..classifiers import Classifier, LinearClassifier
from ..errors import InputError
from ..propensity.estimation import resolve_propensity
from ..risk import warn_of_doubts
from .sample import Sample
from .scoring import HOW_TO_ROUTE, require_constant, sar_score


class PUClassifier(ClassifierMixin, BaseEstimator):
    __metadata_request__score: ClassVar = {"propensity": True}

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
        options = self._score_options(X) if propensity is None else {"propensity": propensity}
        return sar_score(self, X, y, sample_weight=sample_weight, **options)

    def _score_options(self, X: Any) -> dict[str, Any]:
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
    """Fits a hyperplane or a stump to the risk that a propensity or a prior defines."""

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
        options: dict[str, Any] = {"prior": self.prior, "sampling": self.sampling}
        propensity, self.estimated_propensity_ = resolve_propensity(
            _named(X, names), labelled, propensity, self.propensity_features, sample_weight, **options
        )
        sample = Sample.checked(X, labelled, propensity=propensity, sample_weight=sample_weight, **options)
        warn_of_doubts(sample.terms, **options)
        self.classifier_ = self._fit_rule(replace(sample, names=names))
        direction = _direction(self.classifier_)
        self.coef_, self.intercept_ = direction[None, :-1], direction[-1:]
        return self

    def decision_function(self, X: Any) -> Floats:
        """Above 0 exactly where the row is called positive."""
        rows = self._rows(X)
        return self.classifier_.decision_function(rows)

    def _fit_rule(self, sample: Sample) -> Classifier:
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

    def _score_options(self, X: Any) -> dict[str, Any]:
        if self.estimated_propensity_:
            return {"propensity": self.estimated_propensity_.predict(self._rows(X))}
        if self.propensity is None and self.prior is None:
            raise InputError(f"fit had per-row propensities, but none reached score. {HOW_TO_ROUTE}")
        return {"propensity": self.propensity, "prior": self.prior, "sampling": self.sampling}


def _named(X: Any, names: tuple[str, ...] | None) -> Any:
    if names is None:
        return X
    import pandas as pd

    return pd.DataFrame(X.toarray() if issparse(X) else X, columns=list(names), copy=False)


def _direction(classifier: Classifier) -> Floats:
    if isinstance(classifier, LinearClassifier):
        return np.append(classifier.coef, classifier.intercept)
    cut = AxisSplit(classifier.feature, classifier.threshold, classifier.positive_above)
    return cut.as_direction(classifier.n_features)
