"""Whether whole columns still hold data that is finer than a clearance of 1e-12."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from ..arrays import Floats, Indices
from .columns import LONG

# A cut halfway between two values has a quarter of their gap as its clearance, and less beside other columns.
LEAST_GAP = 5e-12
LEAST_THICKNESS = 1e-8  # of rows that lie near one hyperplane. The clearance is then 1e-4 of their spread.


def is_too_fine(wholes: list[Indices], blurs: list[float], check: Callable[[], None]) -> bool:
    """A column's blur is what the floats may have lost of it. Values that close may be in the wrong order."""
    for whole, blur in zip(wholes, blurs, strict=True):
        if blur and _gaps(np.sort(whole)).min(initial=np.inf) <= 2 * blur:
            return True
    long = [whole for whole in wholes if np.abs(whole).max() >= LONG]
    if not long:
        return False
    pairs = ((a + sign * b, np.abs(a) + np.abs(b)) for a, b in combinations(long, 2) for sign in (-1, 1))
    return (
        any(_has_close_values(whole, np.abs(whole), check) for whole in long)
        or _is_thin(np.array(long, float).T)
        or any(_has_close_values(*pair, check) for pair in pairs)
    )


def _gaps(ordered: Indices) -> Floats:
    return np.where((gaps := np.diff(ordered)) > 0, gaps, np.inf)


def _has_close_values(whole: Indices, size: Indices, check: Callable[[], None]) -> bool:
    check()
    if LEAST_GAP * size.max() < 1:
        return False
    order = whole.argsort()
    size = size[order]
    return bool((_gaps(whole[order]) <= LEAST_GAP * np.maximum(size[1:], size[:-1])).any())


def _is_thin(values: Floats) -> bool:
    """Columns and rows are scaled, as neither changes a clearance."""
    typical = [np.median(np.abs(column[column != 0])) for column in values.T]
    rows = np.c_[values / typical, np.ones(len(values))]
    rows /= np.abs(rows).max(axis=1, keepdims=True)
    return bool(np.linalg.svd(rows, compute_uv=False)[-1] < LEAST_THICKNESS * np.sqrt(len(rows)))
