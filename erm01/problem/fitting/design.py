"""Standardised columns, so that a penalty does not depend on their units."""

import numpy as np

from erm01_solvers.arrays import Floats

from ..scorer import LinearScorer


class Design:
    """`rows` holds the varying columns of X at mean 0 and variance 1, then a column of ones."""

    def __init__(self, X: Floats, weight: Floats) -> None:
        self.varying = X.max(axis=0) > X.min(axis=0)
        # Scaled first, since the squares of very large or small values leave the range of floats.
        size = np.abs(X[:, self.varying]).max(axis=0)
        scaled, share = X[:, self.varying] / size, weight / weight.sum()
        mean = share @ scaled
        spread = np.maximum(np.sqrt(share @ (scaled - mean) ** 2), np.finfo(float).eps)
        self._offset, self._unit = mean / spread, size * spread
        self.rows = np.column_stack([(scaled - mean) / spread, np.ones(len(X))])

    def scorer(self, direction: Floats, names: tuple[str, ...] | None = None) -> LinearScorer:
        """`rows @ direction`, in the units of X."""
        coef = np.zeros(len(self.varying))
        coef[self.varying] = direction[:-1] / self._unit
        return LinearScorer(coef, float(direction[-1] - direction[:-1] @ self._offset), names)
