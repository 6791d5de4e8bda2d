"""Distributions of (X, Y) whose Bayes classifier and excess risk are known in closed form."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import inf

import numpy as np
from scipy.special import expit, ndtr, owens_t

from erm01_solvers.arrays import Floats

from ..checks import check_count
from ..errors import InputError
from ..families.classifier import Classifier
from ..wording import option
from .checks import is_number
from .families import theory_of


@dataclass(frozen=True, kw_only=True)
class Distribution(ABC):
    """A distribution in d dimensions whose Bayes classifier is in `family`."""

    d: int = 2
    family: str = "linear"

    def __post_init__(self) -> None:
        check_count("d", self.d)
        theory_of(self.family)  # refuses a family that has none

    @property
    @abstractmethod
    def prior(self) -> float:
        """P(Y = 1)."""

    @property
    @abstractmethod
    def bayes_classifier(self) -> Classifier:
        """The classifier of least true error."""

    @property
    @abstractmethod
    def bayes_risk(self) -> float:
        """Its true error."""

    def excess_risk(self, classifier: Classifier) -> float:
        """The true error of a linear classifier or a stump, less the Bayes risk."""
        if not isinstance(classifier, Classifier):
            raise InputError(
                f"classifier is a {type(classifier).__name__}; give a LinearClassifier or a Stump, "
                "such as result.classifier."
            )
        if classifier.n_features != self.d:
            raise InputError(
                f"The classifier has {classifier.n_features} columns but the distribution has {self.d}; "
                "fit it on a sample of this distribution."
            )
        return max(float(self._excess_risk(classifier)), 0.0)  # rounding can leave -1e-17

    @abstractmethod
    def _excess_risk(self, classifier: Classifier) -> float: ...

    @abstractmethod
    def _draw(self, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """n rows, and P(Y = 1 | x) on each."""

    @abstractmethod
    def _boundary_distance(self, X: Floats) -> Floats: ...


@dataclass(frozen=True, kw_only=True)
class _CentredBoundary(Distribution):
    """The Bayes classifier is `x0 > 0` for stumps, and `sum(x) > 0` for the linear family."""

    @property
    def prior(self) -> float:
        return 0.5

    @property
    def bayes_classifier(self) -> Classifier:
        return theory_of(self.family).centred(self.d)

    @property
    def _normal(self) -> Floats:
        return _direction(self.bayes_classifier)[:-1]

    def _boundary_distance(self, X: Floats) -> Floats:
        return np.abs(self._along_normal(X))

    def _along_normal(self, X: Floats) -> Floats:
        return (X * self._normal).sum(axis=1)  # unlike BLAS, the same bits on any number of threads


@dataclass(frozen=True, kw_only=True)
class Massart(_CentredBoundary):
    """Standard normal features, with P(Y = 1 | x) = (1 +- margin) / 2 on the two sides of the boundary.

    The Bayes classifier is `sum(x) > 0` for the linear family, and `x0 > 0` for stumps. Like every
    distribution, it has a `prior`, a `bayes_classifier`, its `bayes_risk`, and `excess_risk(classifier)`.
    """

    margin: float = 0.8

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (is_number(self.margin) and 0 < self.margin <= 1):
            raise InputError(f"{option('margin')} is {self.margin!r}; use a number in (0, 1].")

    @property
    def bayes_risk(self) -> float:
        return (1 - self.margin) / 2

    def _draw(self, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        X = rng.standard_normal((n, self.d))
        return X, np.where(self._along_normal(X) > 0, 1 + self.margin, 1 - self.margin) / 2

    def _excess_risk(self, classifier: Classifier) -> float:
        """The margin times the normal mass between two halfspaces, which Owen's T function gives."""
        normal, offset = _halfspace(classifier)
        cosine = float(normal @ self._normal)
        sine = float(np.linalg.norm(normal - cosine * self._normal))
        cotangent = cosine / sine if sine else cosine * inf
        return self.margin * (0.5 - 2 * owens_t(offset, cotangent))


@dataclass(frozen=True, kw_only=True)
class Gaussians(_CentredBoundary):
    """Two equally likely normal classes of unit variance, `separation` apart. They have no margin.

    The boundary between them, and the attributes, are those of `Massart`.
    """

    separation: float = 2.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (is_number(self.separation) and self.separation > 0):
            raise InputError(f"{option('separation')} is {self.separation!r}; use a distance above 0.")

    @property
    def bayes_risk(self) -> float:
        return float(ndtr(-self.separation / 2))

    def _draw(self, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        centres = rng.choice([-0.5, 0.5], size=(n, 1)) * self.separation * self._normal
        X = centres + rng.standard_normal((n, self.d))
        return X, expit(self.separation * self._along_normal(X))

    def _excess_risk(self, classifier: Classifier) -> float:
        normal, offset = _halfspace(classifier)
        centre = self.separation / 2 * float(normal @ self._normal)
        return (ndtr(offset - centre) + ndtr(-offset - centre)) / 2 - self.bayes_risk


def _halfspace(classifier: Classifier) -> tuple[Floats, float]:
    """The classifier as `normal @ x > offset`, with a unit normal. A constant has an infinite offset."""
    direction = _direction(classifier)
    coef, intercept = direction[:-1], float(direction[-1])
    largest = float(np.abs(coef).max())
    if not largest:
        return np.eye(1, classifier.n_features)[0], -inf if intercept > 0 else inf
    scaled = coef / largest  # its square neither overflows nor vanishes
    length = float(np.linalg.norm(scaled))
    return scaled / length, -intercept / largest / length


def _direction(classifier: Classifier) -> Floats:
    if (direction := classifier.direction) is None:
        kind = type(classifier).__name__
        raise InputError(f"A {kind} has no excess risk in closed form; give a half-space.")
    return direction
