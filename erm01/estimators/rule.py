"""What the estimators that fit one rule share: the fit, its coefficients and its chances."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from erm01_solvers.arrays import Floats

from ..checks import check_switch
from ..columns.frames import require_same_order
from ..families.chances import with_chances
from ..families.classifier import NO_CHANCES, Classifier
from ..problem.checked import Problem
from ..solving.estimating import allowance_to_estimate
from .base import RiskClassifier


class RuleClassifier(RiskClassifier):
    """Fits a classifier of one of the families."""

    _minimises_risk: ClassVar = True  # so that its threshold lies where the chance breaks even

    def fit(self, X: Any, y: Any, propensity: Any = None, sample_weight: Any = None) -> Self:
        """y holds two values, of which one marks the labelled rows. `propensity` has one value per row."""
        propensity = self._one_propensity(propensity)
        require_same_order(X=X, y=y, propensity=propensity, sample_weight=sample_weight)
        X, y = self._validated(X, y, dtype=np.float64, accept_sparse="csr")
        labelled = self._labelled(y)
        risk = replace(self._risk_options(propensity), sample_weight=sample_weight)
        allowance = allowance_to_estimate(getattr(self, "time_limit", None))
        problem = Problem.checked(X, labelled, risk, self.encode, self.missing, allowance)
        check_switch("lenient", self.lenient)
        if self._takes_plain_arrays(problem.encoding):
            problem = replace(problem, names=None, encoding=None, raw=None)
        problem.warn_of_doubts()
        self.estimated_propensity_, self._had_propensities = problem.estimate, propensity is not None
        self.classifier_ = with_chances(self._fit_rule(problem), problem, self._minimises_risk)
        problem.warn_if_too_good(self.classifier_, problem.risk_of(self.classifier_))
        if (direction := self.classifier_.direction) is not None:
            direction = direction * (1 if self._labelled_comes_second else -1)
            self.coef_, self.intercept_ = direction[None, :-1], direction[-1:]
        else:  # an earlier fit may have been of another family
            self.__dict__.pop("coef_", None)
            self.__dict__.pop("intercept_", None)
        return self

    def _gives_chances(self) -> bool:
        """Where it gives none, scikit-learn's tools fall back on `decision_function`."""
        if hasattr(self, "classifier_"):
            if (chances := self.classifier_.chances) is None:
                raise AttributeError(NO_CHANCES)
            has_prior = chances.prior is not None
        else:
            has_limit = self.budget is not None or self.min_recall is not None
            has_prior = not (has_limit and self.propensity is None and self.prior is None)
        if not has_prior:
            raise AttributeError("A chance needs a propensity or a prior. classifier_.lift(X) needs neither.")
        return True

    @available_if(_gives_chances)
    def predict_proba(self, X: Any) -> Floats:
        """The chances that each row is negative and positive, in the order of `classes_`.

        They are those of `classifier_.chance`, and so need a propensity or a prior.
        """
        rows = self._rows(X)
        chance = self.classifier_.chance(rows, lenient=self.lenient)
        return np.column_stack([1 - chance, chance] if self._labelled_comes_second else [chance, 1 - chance])

    def _positive_scores(self, X: Any) -> Floats:
        rows = self._rows(X)
        return self.classifier_.decision_function(rows, lenient=self.lenient)

    def _fit_rule(self, problem: Problem) -> Classifier:
        raise NotImplementedError

    def _as_rule(self) -> Classifier:
        return self.classifier_

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self, "classifier_")
        return self._validated_rows(X, dtype=np.float64, accept_sparse="csr")
