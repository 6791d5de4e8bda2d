"""Find out whether a box's open rows lie in a flat, or nearly all do. Only the speed depends on it."""

import math

import numpy as np

from ...arrays import Floats
from ...compiling.jit import allocator, subroutine
from ..geometry.dense import add_multiple, copy, dot
from .records import Members

FLAT = 1e-6
OUTLIER_LEVERAGE, OUTLIER_FACTOR = 0.1, 3  # an outlier has more than this, and than so many times the mean


@subroutine
def is_flat(unit: Floats, rows: Members, basis: Floats) -> bool:
    """Whether the rows nearly lie in a smaller space. `basis` is square scratch memory."""
    rank = 0
    for row in rows:
        rank += _extends(basis, rank, unit[row])
        if rank == len(basis):
            return False
    return True


@allocator
def without_outliers(unit: Floats, rows: Members) -> Members:
    """The rows in the span of those of low leverage.

    An outlier adds a whole axis to a lemma's search, and at most its own weight to the lemma's value.
    """
    axes, leverage = unit.shape[1], _leverages(unit, rows)
    limit = max(OUTLIER_LEVERAGE, min(OUTLIER_FACTOR * axes / len(rows), 0.9))
    outliers = 0
    for t in range(len(rows)):
        outliers += leverage[t] >= limit
    if not outliers:
        return rows
    basis, rank, kept, count = np.empty((axes, axes)), 0, np.empty(len(rows), np.int32), 0
    for t in range(len(rows)):
        if leverage[t] < limit and rank < axes:
            rank += _extends(basis, rank, unit[rows[t]])
    for t in range(len(rows)):
        kept[count] = rows[t]
        count += leverage[t] < limit or rank == axes or not _extends(basis, rank, unit[rows[t]])
    return kept[:count]


@allocator
def _leverages(unit: Floats, rows: Members) -> Floats:
    basis, rank = np.empty((unit.shape[1], len(rows))), 0
    column, leverage = np.empty(len(rows)), np.empty(len(rows))
    for t in range(len(rows)):
        leverage[t] = 0.0
    for k in range(unit.shape[1]):
        for t in range(len(rows)):
            column[t] = unit[rows[t], k]
        if _extends(basis, rank, column):
            for t in range(len(rows)):
                leverage[t] += basis[rank, t] * basis[rank, t]
            rank += 1
    return leverage


@subroutine
def _extends(basis: Floats, rank: int, vector: Floats) -> bool:
    """Whether the vector leaves the span of the orthonormal `basis[:rank]`. If so, it gives `basis[rank]`."""
    rest = basis[rank]
    copy(vector, rest)
    for b in range(rank):
        add_multiple(rest, -dot(rest, basis[b]), basis[b])
    size = math.sqrt(dot(rest, rest))
    if size > FLAT:
        add_multiple(rest, 1 / size - 1, rest)
    return size > FLAT
