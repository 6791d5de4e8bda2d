"""PU samples, from a distribution or from a fully labelled table."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from erm01_solvers.arrays import Flags, Floats

from ..checks import check_count
from ..columns.frames import require_same_order
from ..columns.inputs import as_features, as_labels, default_names, require_length
from ..disk.limits import check_shape
from ..errors import InputError
from .distributions import Distribution
from .labelling import Labelling, propensities

ROLES = ("s", "propensity", "y")


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """A PU sample with its hidden truth. Every row has a propensity, so that it gives no class away.

    It holds `X`, `s`, `propensity`, the true classes `y`, `feature_names`, and `eta`, which is P(Y = 1 | x),
    or None for a table. `to_frame()` gives the columns of an instance file, where a feature named `s` or `y`
    gets the prefix `feature_`.
    """

    X: Floats
    s: NDArray[np.int64]
    propensity: Floats
    y: NDArray[np.int64]
    eta: Floats | None  # P(Y = 1 | x), where a distribution gives it
    feature_names: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        """The columns of an instance file. A feature named like one of the last three gets a prefix."""
        features = pd.DataFrame(self.X, columns=_clear_of_roles(self.feature_names))
        return features.assign(s=self.s, propensity=self.propensity, y=self.y)


def simulate(
    distribution: Distribution, n: int, *, labelling: Labelling | None = None, seed: int = 0
) -> Sample:
    """Draw n rows, and label some of the positives: half of them at random, by default."""
    if not isinstance(distribution, Distribution):
        raise InputError(f"distribution is {distribution!r}; give Massart(), Gaussians() or an Assouad.")
    check_size(n, distribution.d)
    rng = _generator(seed)
    X, eta = distribution._draw(n, rng)
    names = default_names(distribution.d)
    propensity = propensities(_checked(labelling), X, names, distribution._boundary_distance)
    return _labelled(X, rng.random(n) < eta, propensity, eta, names, rng)


def hide_labels(X: Any, y: Any, *, labelling: Labelling | None = None, seed: int = 0) -> Sample:
    """Turn a fully labelled table into a PU sample.

    The labelling sees standardised features, and its boundary is a logistic regression's.
    """
    require_same_order(X=X, y=y)
    matrix, names = as_features(X)
    positive = as_labels(y, "y")
    require_length(len(positive), len(matrix), "y", "X")
    if positive.all() or not positive.any():
        raise InputError(f"Every row is {'positive' if positive[0] else 'negative'}; give both classes.")
    names = names or default_names(matrix.shape[1])
    distance = partial(_fitted_boundary_distance, positive=positive)
    propensity = propensities(_checked(labelling), _standardised(matrix), names, distance)
    return _labelled(matrix, positive, propensity, None, names, _generator(seed))


def check_size(n: int, d: int) -> None:
    check_count("n", n)
    check_count("d", d)
    check_shape(int(n), int(d) + len(ROLES))  # what is written can be read back


def _labelled(
    X: Floats,
    y: Flags,
    propensity: Floats,
    eta: Floats | None,
    names: tuple[str, ...],
    rng: np.random.Generator,
) -> Sample:
    s = y & (rng.random(len(y)) < propensity)
    return Sample(
        X=X, s=s.astype(np.int64), propensity=propensity, y=y.astype(np.int64), eta=eta, feature_names=names
    )


def _checked(labelling: Labelling | None) -> Labelling:
    if labelling is not None and not isinstance(labelling, Labelling):
        raise InputError(f"labelling is {labelling!r}; give one like Labelling('logistic', propensity=0.2).")
    return labelling or Labelling()


def _generator(seed: int) -> np.random.Generator:
    check_count("seed", seed, least=0)
    return np.random.default_rng(seed)


def _standardised(X: Floats) -> Floats:
    largest = np.abs(X).max(axis=0)
    scaled = X / np.where(largest > 0, largest, 1)  # keeps the variance of extreme units finite
    spread = scaled.std(axis=0)
    return (scaled - scaled.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _fitted_boundary_distance(X: Floats, positive: Flags) -> Floats:
    """In standard deviations of the rows across the boundary, as for the distributions."""
    from sklearn.linear_model import LogisticRegression

    score = LogisticRegression(max_iter=1000).fit(X, positive).decision_function(X)
    return np.abs(score) / score.std() if np.ptp(score) else np.zeros(len(X))


def _clear_of_roles(names: tuple[str, ...]) -> list[str]:
    taken = {name.strip().casefold() for name in (*names, *ROLES)}
    renamed = []
    for name in names:
        if name.strip().casefold() in ROLES:
            while name.strip().casefold() in taken:
                name = f"feature_{name}"
            taken.add(name.strip().casefold())
        renamed.append(name)
    return renamed
