"""`bins`: where a scorecard's columns are cut into yes/no items, and when they should be."""

import numpy as np

from erm01_solvers.arrays import Floats

from ...columns.scales import DIGITS
from ...disk.limits import MAX_CELLS
from ...errors import InputError, warn
from ...problem.checked import Problem
from ...wording import listed, option, shown
from .classifier import Cuts, items_of

SUGGESTED_BINS = 4
ROWS_FOR_A_SCALE = 2000


def item_table(problem: Problem, bins: int | None) -> tuple[Cuts, Floats]:
    """Each feature's cuts, which never depend on the labels, and the value of each item on each row."""
    if bins is None:
        return ((),) * problem.X.shape[1], problem.X
    features = np.asfortranarray(problem.X)
    cuts = tuple(_cuts(values, problem.terms.weight, int(bins)) for values in features.T)
    items = items_of(cuts)
    if len(items) * len(features) > MAX_CELLS:
        raise InputError(
            f"{option('bins', bins)} makes {len(items):,} items, too many for so many rows; use fewer bins."
        )
    X = np.empty((len(features), len(items)), order="F")
    for j, item in enumerate(items):
        X[:, j] = item.values(features)
    return cuts, X


def _cuts(values: Floats, weight: Floats, bins: int) -> tuple[float, ...]:
    """In the gap nearest to each quantile, or in every gap if there are fewer than `bins`."""
    if ((values == 0) | (values == 1)).all():
        return ()
    distinct, code = np.unique(values, return_inverse=True)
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
        for value in (low, low / 2 + high / 2)
    )
    return next((cut for cut in near if low <= cut < high), low) + 0.0


def warn_of_scales(problem: Problem, max_points: int) -> None:
    """Of columns whose whole range, at full points, counts for less than one point on another."""
    X, names = problem.X, problem.features
    some = X[:: 1 + len(X) // ROWS_FOR_A_SCALE]
    typical = np.abs(some - np.median(some, axis=0)).mean(axis=0)
    reach = max_points * np.ptp(X, axis=0)
    if drowned := [names[j] for j in np.flatnonzero((reach > 0) & (reach < typical.max()))]:
        warn(
            f"Whole points cannot balance these columns: one point for each unit of "
            f"{shown(names[typical.argmax()])} outweighs {max_points} for {listed(drowned)}. "
            f"Rescale them, or cut them into yes/no items with {option('bins', SUGGESTED_BINS)}."
        )
