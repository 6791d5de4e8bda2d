"""A lower bound from rows that differ only in one column and those derived from it, as in ordinal data.

A hyperplane cuts such a line of rows at one point at most, so the best single cut bounds the line's loss.
Conflicts cannot see this: the mixes of such rows are zero, not negative.
"""

import numpy as np

from ..arrays import Flags, Floats, Indices
from ..geometry.relations import centred_columns
from ..geometry.rows import PERTURBATION
from ..runtime.jit import subroutine
from .state import Geometry, OpenRows

SAMPLE = 1000


def find_lines(z: Floats, rank: int) -> tuple[Indices, Indices] | None:
    """An order that puts each line's rows together and in sequence, and in it each row's line number.

    None where few rows share a line.
    """
    sample = z[:: len(z) // SAMPLE + 1]
    ordered = np.sort(sample[:, :-1] * sample[:, -1:], axis=0)
    steps = (ordered[1:] > ordered[:-1]).sum(axis=0)
    coarsest_first = np.argsort(-steps, kind="stable")[::-1]
    place = len(steps) - 1 if rank > len(steps) else _last_independent(sample, coarsest_first, rank - 1)
    fixed, along, derived = (
        np.sort(coarsest_first[:place]),
        coarsest_first[place],
        coarsest_first[place + 1 :],
    )
    if steps[fixed].max(initial=0) > len(sample) / 12:
        return None
    points = z[:, :-1] * z[:, -1:]
    order = np.lexsort([points[:, along], *points[:, fixed].T])
    points = points[order]
    starts = np.r_[True, (points[1:, fixed] != points[:-1, fixed]).any(axis=1)]
    if len(derived):
        astray = _off_their_lines(points[:, along], points[:, derived], starts)
        starts |= astray | np.roll(astray, 1)
    return order, np.cumsum(starts) - 1


def _last_independent(z: Floats, order: Indices, independent: int) -> int:
    """The place in `order` by which that many independent columns have come. It decides only the speed."""
    _, centred, _, spreads = centred_columns(z)
    added = np.abs(np.diag(np.linalg.qr((centred / spreads)[:, order], mode="r")))
    return min(int(np.searchsorted(np.cumsum(added > 1e-6), independent)), len(order) - 1)


def _off_their_lines(position: Floats, derived: Floats, starts: Flags) -> Flags:
    """The rows that a move of PERTURBATION does not put on the line between their group's first and last."""
    group, firsts = np.cumsum(starts) - 1, np.flatnonzero(starts)
    first, last = firsts[group], np.r_[firsts[1:], len(starts)][group] - 1
    with np.errstate(all="ignore"):
        span = position[last] - position[first]
        rise = ((position - position[first]) / np.where(span > 0, span, 1))[:, None] * (
            derived[last] - derived[first]
        )
        miss = np.abs(derived[first] + rise - derived) + 1e-15 * (np.abs(derived[first]) + np.abs(rise))
        return np.asarray(~((miss <= PERTURBATION * np.abs(derived)).all(axis=1) & np.isfinite(span)))


@subroutine
def line_bound(geometry: Geometry, rows: OpenRows, start: int, end: int) -> float:
    bound, line = 0.0, -1
    # The least loss so far when the line is all positive, all negative, or has turned from one to the other.
    positive = negative = now_positive = now_negative = 0.0
    for t in range(start, end):
        row = rows.row[t]
        if geometry.line[row] != line:
            bound, line = bound + min(now_positive, now_negative), geometry.line[row]
            positive = negative = now_positive = now_negative = 0.0
        if_positive = geometry.weight[row] * (geometry.z[row, -1] < 0)
        if_negative = geometry.weight[row] - if_positive
        now_positive, now_negative = min(now_positive, negative), min(now_negative, positive)
        positive, now_positive = positive + if_positive, now_positive + if_positive
        negative, now_negative = negative + if_negative, now_negative + if_negative
    return bound + min(now_positive, now_negative)
