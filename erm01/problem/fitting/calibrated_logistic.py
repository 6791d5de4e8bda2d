"""The default model of the chance of a label, for Elkan and Noto's method."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.isotonic import IsotonicRegression

from erm01_solvers.arrays import Floats, Indices

from ...columns.inputs import as_features
from ..options import RiskOptions
from ..scorer import LinearScorer
from ..terms import risk_terms
from .surrogate import Surrogate


class CalibratedLogistic(ClassifierMixin, BaseEstimator):
    """Logistic regression, then isotonic regression on its score.

    The chance of a label levels off at the label frequency. A logistic curve alone cannot: it climbs to 1.
    """

    def __init__(self, signs: Indices | None = None) -> None:
        self.signs = signs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        terms = risk_terms(y, RiskOptions(propensity=1, sample_weight=sample_weight))
        matrix, _ = as_features(X)
        self.classes_ = np.array([0, 1])
        self.score_ = Surrogate("logistic", "naive", signs=self.signs).fit(matrix, terms, C=1.0)
        self.calibration_ = IsotonicRegression(out_of_bounds="clip")
        self.calibration_.fit(self.score_.decision_function(matrix), terms.labelled, terms.weight)
        return self

    def predict_proba(self, X: Any) -> Floats:
        chance = self.calibration_.predict(self.score_.decision_function(X))
        return np.column_stack([1 - chance, chance])

    def rule_above(self, level: float) -> LinearScorer:
        """The rows whose chance exceeds the level. They form a half-space, since calibration keeps order."""
        scores, chances = self.calibration_.X_thresholds_, self.calibration_.y_thresholds_
        first = int(np.searchsorted(chances, level, side="right"))
        if first in (0, len(chances)):
            return LinearScorer(np.zeros_like(self.score_.coef), -1.0 if first else 1.0)
        crossing = np.interp(level, chances[first - 1 : first + 1], scores[first - 1 : first + 1])
        return LinearScorer(self.score_.coef, self.score_.intercept - float(crossing))
