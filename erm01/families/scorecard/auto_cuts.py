"""`bins="auto"`: a column is cut where the mean cost of its rows changes, and each cut gets a sign.

The cuts of its best stumps come first. Then the clearest change within any bin is cut, again and again.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Floats, Indices

from ...columns.round_values import round_values
from ...columns.scales import Scale
from .stump_cuts import Side

MOST_CUTS = 4  # for each column, besides those of its stumps
# In standard errors: a change that goes the way of a neighbouring cut, and one that turns against them.
CLEAR, SIGNIFICANT = 2.0, 4.0
AS_CLEAR = 2.0  # a rounder cut may lose this much of the squared figure, which is within its noise


class _Change(NamedTuple):
    size: float
    sign: int
    gaps: Indices  # those where it is about as clear, the clearest first; gap g follows the g-th value


def signed_cuts(
    values: Floats, cost: Floats, weight: Floats, scale: Scale, sign: int, stumps: list[Side]
) -> dict[float, int]:
    """Rising cuts, each with the sign of its points. A `sign` other than 0 holds for them all.

    A lone cut has no neighbour to be set against, so that its sign is left to the search.
    """
    distinct, code = np.unique(values, return_inverse=True)
    cost, weight = cost / (np.abs(cost).max() or 1), weight / weight.max()
    moments: Floats = np.array(
        [np.bincount(code, m) for m in (cost, weight, cost**2, cost * weight, weight**2)]
    )
    signs: dict[int, int] = {}
    for threshold, own in stumps:
        gap = int(distinct.searchsorted(threshold, "right")) - 1
        signs[gap] = own if signs.get(gap, own) == own else 0
    cuts = {gap: _roundest(distinct, np.array([gap]), scale)[1] for gap in signs}
    for _ in range(MOST_CUTS):
        if not (change := max(_changes(moments, signs, sign), key=lambda c: c.size, default=None)):
            break
        gap, cut = _roundest(distinct, change.gaps, scale)
        cuts[gap], signs[gap] = cut, change.sign
    return {cuts[gap]: sign or (signs[gap] if len(cuts) > 1 else 0) for gap in sorted(cuts)}


def _changes(moments: Floats, signs: dict[int, int], held: int) -> Iterator[_Change]:
    """The clearest in each bin, for each sign. A column's first cut needs no evidence."""
    for before, last in pairwise([-1, *sorted(signs), moments.shape[1] - 1]):
        if last - before < 2:
            continue
        falls = _falls(moments[:, before + 1 : last + 1])
        for sign in (1, -1):
            if not signs:
                least = -np.inf
            elif sign == -held:
                continue
            else:
                least = CLEAR if sign in (signs.get(before), signs.get(last)) else SIGNIFICANT
            if (size := (sizes := sign * falls).max()) >= least:
                floor = np.sqrt(size**2 - AS_CLEAR) if size > np.sqrt(AS_CLEAR) else size / 2
                near = np.flatnonzero(sizes >= min(max(floor, least), size))
                yield _Change(size, held or sign, before + 1 + near[np.argsort(-sizes[near], kind="stable")])


def _falls(moments: Floats) -> Floats:
    """By how many standard errors the mean cost falls at each gap. A row counts as one draw.

    The variance is the larger of two: the pooled one, and that of each side's own rows. The first keeps a
    short run of unlabelled rows from counting as a change, and the second a few labelled ones.
    """
    cost, weight, squares, products, squared_weight = moments
    mean = cost.sum() / (total := weight.sum() or 1)
    residuals = (cost - mean * weight).cumsum()[:-1]
    spread = (
        np.maximum(squares - 2 * mean * products + mean**2 * squared_weight, 0) + 1e-9 * squares
    ).cumsum()
    below = np.minimum(weight.cumsum()[:-1] / total, 1)
    pooled = below * (1 - below) * spread[-1]
    apart = (1 - below) ** 2 * spread[:-1] + below**2 * (spread[-1] - spread[:-1])
    return residuals / np.sqrt(np.maximum(pooled, apart) + 1e-12 * spread[-1] + 1e-300)


def _roundest(distinct: Floats, gaps: Indices, scale: Scale) -> tuple[int, float]:
    """One of these gaps, with a value in it. Of equally round ones, the middle one of the earliest gap."""
    for some in gaps, gaps[:1]:
        for grid in round_values(scale, float(distinct[some.min()]), float(distinct[some.max() + 1])):
            own = distinct.searchsorted(grid, "right") - 1
            if len(hit := some[np.isin(some, own)]):
                inside = np.flatnonzero(own == hit[0])
                return int(hit[0]), grid[inside[len(inside) // 2]]
    return int(gaps[0]), float(distinct[gaps[0]]) + 0.0
