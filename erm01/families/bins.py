"""`bins`: where a scorecard's columns are cut into yes/no items, and when they should be."""

import numpy as np

from erm01_solvers.arrays import Floats

from ..errors import warn
from ..inputs import default_names
from ..problem import Problem
from ..rules import DIGITS
from ..scorecards import Cuts
from ..wording import listed, option, shown

SUGGESTED_BINS = 4


def learnt_cuts(problem: Problem, bins: int) -> Cuts:
    """They depend on the rows and their weights, and never on the labels."""
    return tuple(_cuts(values, problem.terms.weight, bins) for values in problem.X.T)


def _cuts(values: Floats, weight: Floats, bins: int) -> tuple[float, ...]:
    """In the gap nearest to each quantile, or in every gap if there are fewer than `bins`."""
    distinct, code = np.unique(values, return_inverse=True)
    if distinct.tolist() == [0, 1]:
        return ()
    gaps = np.arange(len(distinct) - 1)
    if len(distinct) > bins:
        below = np.bincount(code, weight / weight.max()).cumsum()
        shares = below[:-1] / below[-1]
        # A quantile halfway between two gaps takes the lower, however the weights were rounded.
        gaps = np.unique(((shares[:-1] + shares[1:]) / 2).searchsorted(np.arange(1, bins) / bins - 1e-12))
    return tuple(_shortest(*distinct[gap : gap + 2].tolist()) for gap in gaps)


def _shortest(low: float, high: float) -> float:
    """The number of fewest digits that is at least `low` and below `high`."""
    near = (
        float(f"{value:.{digits}g}")
        for digits in range(1, DIGITS.stop)
        for value in (low / 2 + high / 2, low)
    )
    return next((cut for cut in near if low <= cut < high), low) + 0.0


def warn_of_scales(problem: Problem, max_points: int) -> None:
    """Of columns whose whole range, at full points, counts for less than one point on another."""
    X, names = problem.X, problem.names or default_names(problem.X.shape[1])
    typical = np.abs(X - np.median(X, axis=0)).mean(axis=0)
    reach = max_points * np.ptp(X, axis=0)
    if drowned := [names[j] for j in np.flatnonzero((reach > 0) & (reach < typical.max()))]:
        warn(
            f"Whole points cannot balance these columns: one point for each unit of "
            f"{shown(names[typical.argmax()])} outweighs {max_points} for {listed(drowned)}. "
            f"Rescale them, or cut them into yes/no items with {option('bins', SUGGESTED_BINS)}."
        )
