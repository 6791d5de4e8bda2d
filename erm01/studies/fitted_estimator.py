"""One of the user's own estimators, once a comparison has fitted it."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd

from erm01_solvers.arrays import Floats

from ..errors import InputError
from ..estimators.corrected import scores_of
from ..families.classifier import Classifier


@dataclass(frozen=True, eq=False)
class FittedEstimator(Classifier):
    """Takes rows and predicts as the other classifiers of a comparison do. It has no family."""

    estimator: Any
    n_features: int
    feature_names: tuple[str, ...] | None
    corrected: Any = None  # the CorrectedPUClassifier that fitted the estimator, if it needed one
    threshold: float | None = None  # on its scores, where its own `predict` does not follow the objective

    @property
    def _predictor(self) -> Any:
        return self.estimator if self.corrected is None else self.corrected

    def _scores(self, X: Floats) -> Floats:
        """Without a `threshold`, only their signs mean anything."""
        rows = rows_for_estimator(X, self.feature_names)
        if self.threshold is not None:
            return scores_of(self._predictor, rows) - self.threshold
        predictions = np.asarray(self._predictor.predict(rows))
        if predictions.shape != (len(X),) or not np.isin(predictions, (1, 0, -1)).all():
            raise InputError(f"{self} does not predict 1 or 0 for each row; give a classifier.")
        return np.where(predictions == 1, 1.0, -1.0)

    def cut_at(self, threshold: float) -> Self:
        return replace(self, threshold=(self.threshold or 0) + threshold)

    def rule(self, X: Any = None) -> str:
        return " ".join(repr(self._predictor).split())

    def to_document(self) -> NoReturn:
        raise InputError(f"A {type(self.estimator).__name__} cannot be saved as one rule; use pickle.")


def rows_for_estimator(X: Floats, names: tuple[str, ...] | None) -> Any:
    """A copy, since an estimator may write to it."""
    return X.copy() if names is None else pd.DataFrame(X, columns=list(names), copy=True)
