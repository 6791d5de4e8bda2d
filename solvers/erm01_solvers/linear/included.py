"""Columns that count among a hyperplane's `max_features`, whatever their coefficients."""

import numpy as np

from ..arrays import Floats, Indices

NO_COLUMNS: Indices = np.empty(0, np.int64)


def counted_columns(coef: Floats, included: Indices) -> Indices:
    used = coef.nonzero()[0]
    return np.union1d(used, included) if len(included) else used


def leaves_no_choice(X: Floats, max_features: int | None, included: Indices) -> bool:
    """Otherwise there is room for any one other column, and so for every stump."""
    return max_features == len(included) < X.shape[1]


def among_all_columns(direction: Floats, included: Indices, columns: int) -> Floats:
    """From a direction on the included columns alone."""
    whole = np.zeros(columns + 1)
    whole[[*included, -1]] = direction
    return whole
