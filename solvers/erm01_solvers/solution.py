"""What every solver returns."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from .arrays import Flags, Floats

Found = TypeVar("Found")


@dataclass(frozen=True)
class AxisSplit:
    """`x[column] > threshold`, or its opposite. A threshold of -inf makes it constant."""

    column: int
    threshold: float
    positive_above: bool

    def positive(self, X: Floats) -> Flags:
        return (X[:, self.column] > self.threshold) == self.positive_above

    def as_direction(self, columns: int) -> Floats:
        """Coefficients and intercept that compare exactly as the split does."""
        direction = np.zeros(columns + 1)
        sign = 1.0 if self.positive_above else -1.0
        if self.threshold == -np.inf:
            direction[-1] = sign
        else:
            direction[self.column] = sign
            direction[-1] = -self.threshold if self.positive_above else np.nextafter(self.threshold, np.inf)
        return direction


@dataclass(frozen=True)
class Solution(Generic[Found]):
    """A classifier, and a proof that no other costs less than `bound`."""

    classifier: Found  # a hyperplane is its coefficients, then its intercept
    bound: float
    solver: str
    obstacle: str | None = None  # a sentence on what stood in the way of a proof, where that is known


class SolverUnavailableError(RuntimeError):
    """A back end is not installed, or failed to run."""
