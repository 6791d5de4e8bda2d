"""A small dense dual simplex. It only proposes: callers check whatever they conclude from it."""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import allocator, subroutine
from ...tolerances import LARGEST, LONGEST_CIRCUIT, PERTURBATION, SMALLEST
from .dense import dot

PIVOTS_PER_VARIABLE = 60


class Simplex(NamedTuple):
    """Workspace for a program in p variables and its depth t. Every array has p + 1 entries a side."""

    basis: Indices  # a row's number, or -1 - k for a wall across axis k
    normals: Floats
    limits: Floats
    inverse: Floats
    point: Floats  # the variables, then t
    mix: Floats  # the multipliers of the basis
    scratch: Floats


@allocator
def new_simplex(variables: int) -> Simplex:
    size = variables + 1
    return Simplex(
        np.empty(size, np.int64),
        np.empty((size, size)),
        np.empty(size),
        np.empty((size, size)),
        np.empty(size),
        np.empty(size),
        np.empty(size),
    )


@subroutine
def deepest_point(slopes: Floats, offsets: Floats, active: Flags, reach: float, lp: Simplex) -> int:
    """Maximise t with offsets[i] + slopes[i] @ u >= t on the active rows (one at least), and |u| <= reach.

    Returns the number of pivots.
    """
    start(slopes, offsets, active, reach, lp)
    return advance(slopes, offsets, active, reach, -np.inf, PIVOTS_PER_VARIABLE * len(lp.basis), lp)


@subroutine
def advance(
    slopes: Floats, offsets: Floats, active: Flags, reach: float, floor: float, most: int, lp: Simplex
) -> int:
    """Pivot until t, which only falls, is optimal or below `floor`; or `most` times. Returns the count."""
    p, rows = len(lp.basis) - 1, len(active)
    pivots = 0
    _solve_basis(lp)
    while pivots < most and lp.point[p] >= floor:
        entering, worst = rows, -1e-14 * reach
        for i in range(rows):
            if active[i]:
                slack = offsets[i] - lp.point[p] + dot(slopes[i], lp.point)
                if slack < worst:
                    entering, worst = i, slack
        for k in range(p):
            if reach - abs(lp.point[k]) < worst:
                entering, worst = -1 - k, reach - abs(lp.point[k])
        if entering == rows:
            break
        side = 1.0 if entering >= 0 or lp.point[-1 - entering] > 0 else -1.0
        leaving = leaving_place(slopes, entering, side, lp)
        if leaving < 0 or lp.basis[leaving] == entering:
            break
        swap_in(slopes, offsets, reach, lp, leaving, entering, side)
        pivots += 1
    refine_mix(lp)
    return pivots


@subroutine
def leaving_place(slopes: Floats, entering: int, side: float, lp: Simplex) -> int:
    """The place in the basis that a constraint would take, or -1. Leaves its column in `lp.scratch`."""
    p, levels = len(lp.basis) - 1, lp.scratch
    for j in range(p + 1):
        levels[j] = lp.inverse[p, j] if entering >= 0 else side * lp.inverse[-1 - entering, j]
    for k in range(p if entering >= 0 else 0):
        slope = slopes[entering, k]
        for j in range(p + 1):
            levels[j] -= slope * lp.inverse[k, j]
    return _ratio_test(lp)


@subroutine
def swap_in(
    slopes: Floats, offsets: Floats, reach: float, lp: Simplex, place: int, entering: int, side: float
) -> None:
    """Pivot on the column that `leaving_place` has just made."""
    levels = lp.scratch
    _set_constraint(slopes, offsets, reach, lp, place, entering, side)
    for k in range(len(levels)):
        factor = lp.inverse[k, place] / levels[place]
        for j in range(len(levels)):
            lp.inverse[k, j] -= factor * levels[j]
        lp.inverse[k, place] = factor
    _solve_basis(lp)


@subroutine
def vanishes(z: Floats, rows: Indices, mix: Floats, count: int) -> bool:
    """Whether this positive mix of rows is zero to within PERTURBATION of its terms, in every column.

    If so, no direction of clearance above PERTURBATION gets them all right: the mix of their values
    would exceed what that remainder can give.
    """
    for k in range(z.shape[1]):
        remainder, size = 0.0, 0.0
        for j in range(count):
            term = mix[j] * z[rows[j], k]
            if not mix[j] > 0 or (z[rows[j], k] != 0 and not SMALLEST**2 < abs(term) < LARGEST**2):
                return False
            remainder += term
            size += abs(term)
        if abs(remainder) > PERTURBATION * size:
            return False
    return 0 < count <= LONGEST_CIRCUIT


@subroutine
def start(slopes: Floats, offsets: Floats, active: Flags, reach: float, lp: Simplex) -> None:
    """One row and the corner that is best for it make a basis with no negative multiplier."""
    p, first = len(lp.basis) - 1, -1
    for i in range(len(active)):
        if active[i] and (first < 0 or offsets[i] < offsets[first]):
            first = i
    for k in range(p):
        side = 1.0 if slopes[first, k] > 0 else -1.0
        _set_constraint(slopes, offsets, reach, lp, k, -1 - k, side)
        for j in range(p + 1):
            lp.inverse[k, j] = side * (j == k)
        lp.inverse[p, k] = abs(slopes[first, k])
    _set_constraint(slopes, offsets, reach, lp, p, first, 1.0)
    lp.inverse[p, p] = 1.0


@subroutine
def _set_constraint(
    slopes: Floats, offsets: Floats, reach: float, lp: Simplex, place: int, which: int, side: float
) -> None:
    p = len(lp.basis) - 1
    for k in range(p):
        lp.normals[place, k] = -slopes[which, k] if which >= 0 else side * (k == -1 - which)
    lp.normals[place, p] = which >= 0
    lp.limits[place] = offsets[which] if which >= 0 else reach
    lp.basis[place] = which


@subroutine
def _solve_basis(lp: Simplex) -> None:
    size = len(lp.basis)
    for k in range(size):
        lp.point[k], lp.mix[k] = dot(lp.inverse[k], lp.limits), lp.inverse[size - 1, k]


@subroutine
def _ratio_test(lp: Simplex) -> int:
    """Harris's rule: of the multipliers that reach zero about first, the one with the largest pivot."""
    levels, step, leaving = lp.scratch, np.inf, -1
    for j in range(len(levels)):
        if levels[j] > 1e-11 and (abs(lp.mix[j]) + 1e-15) / levels[j] < step:
            step = (abs(lp.mix[j]) + 1e-15) / levels[j]
    for j in range(len(levels)):
        if (
            levels[j] > 1e-11
            and lp.mix[j] <= step * levels[j]
            and (leaving < 0 or levels[j] > levels[leaving])
        ):
            leaving = j
    return leaving


@subroutine
def refine_mix(lp: Simplex) -> None:
    size, residual = len(lp.basis), lp.scratch
    for k in range(size):
        residual[k] = k == size - 1
        for j in range(size):
            residual[k] -= lp.mix[j] * lp.normals[j, k]
    for k in range(size):
        for j in range(size):
            lp.mix[j] += residual[k] * lp.inverse[k, j]
