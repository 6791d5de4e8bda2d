"""A bound where two columns vary within each cell. All cells share those two coefficients, but no threshold.

The pair of coefficients lies on one of some *arcs*. Over an arc, each row is given the score that suits it
best, and each cell the best threshold on those scores. No hyperplane does better, whatever its clearance.
"""

from itertools import product

import numpy as np

from .. import MOST, ROUNDOFF, Floats, Wholes, require
from ..fields import Watch
from .table import Table, changes

TINY = 1e-300  # more than any underflow


def bound_by_arcs(table: Table, ends: Floats, watch: Watch) -> int:
    """The table's last two columns are the pair. `ends` has the sizes of their coefficients along a path.

    At its start the second column only breaks ties in the first, and at its end the reverse. Further out the
    rows keep their order, so in each quadrant the path meets every order that a direction gives them.
    """
    require((ends > 0).all(), "an arc leaves its quadrant")
    first, second = table.values[-2:]
    is_whole = _outweighs(first, second, *ends[0]) and _outweighs(second, first, *ends[-1, ::-1])
    require(is_whole, "its arcs leave out some directions")
    if not len(table.cost):
        return table.floor
    ways, least, step = np.array(quadrants(table))[:, None], table.cap, MOST // len(table.cost) + 1
    starts, stops = ((ways * own).reshape(-1, 2) for own in (ends[:-1], ends[1:]))
    for at in range(0, len(starts), step):
        watch()
        least = min(least, int(losses(table, starts[at : at + step], stops[at : at + step]).min()))
    return least


def quadrants(table: Table) -> list[tuple[int, ...]]:
    return list(product(*([sign] if sign else [1, -1] for sign in table.signs[-2:].tolist())))


def losses(table: Table, starts: Floats, stops: Floats) -> Wholes:
    """For each arc, of the directions between two pairs of coefficients."""
    columns = [values[ranks] for values, ranks in zip(table.values[-2:], table.ranks[-2:], strict=True)]
    first, second = (own - np.sort(own)[len(own) // 2] for own in columns)  # which moves only the thresholds
    wish, best = -np.sign(table.cost), -np.inf
    for end in (starts, stops):
        one, other = end[:, :1] * first, end[:, 1:] * second
        best = np.maximum(best, wish * (one + other) + 8 * ROUNDOFF * (np.abs(one) + np.abs(other)) + TINY)
    require(np.isfinite(best).all(), "a score is out of range")
    is_first = changes(table.ranks[:-2])
    firsts, cell = np.flatnonzero(is_first), np.cumsum(is_first).astype(np.min_scalar_type(len(is_first)))
    order = (wish * best).argsort(axis=1)
    order = np.take_along_axis(order, cell[order].argsort(axis=1, kind="stable"), axis=1)
    running = np.cumsum(cost := table.cost[order], axis=1)
    spared = np.maximum.reduceat(running, firsts, axis=1) - (running - cost)[:, firsts]  # below the threshold
    return table.floor + table.cost.clip(min=0).sum() - spared.clip(min=0).sum(axis=1)


def _outweighs(leading: Floats, other: Floats, own_size: float, other_size: float) -> bool:
    """Whether the least step between the leading column's values counts for more than the other's range."""
    step = own_size * np.diff(leading).min(initial=np.inf)
    return bool(step > 1.001 * other_size * (other[-1] - other[0]) + TINY)
