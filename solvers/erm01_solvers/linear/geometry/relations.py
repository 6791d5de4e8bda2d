"""Propose linear relations between columns. Nothing rests on them until `perturbation` has checked them."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import allocator, kernel, subroutine
from ...sampling import spread_sample
from .dense import add_multiple, diagonal, dot

RANK_TOLERANCE = 1e-12  # of a column's length: what it may add to the others, and still be proposed to go
NOISE = 2e-14


class Relations(NamedTuple):
    """With the columns times `scale`, each dropped one is nearly its row of `mixes` times the `basis`."""

    basis: Indices  # sorted, with the intercept last
    dropped: Indices
    mixes: Floats  # (dropped, basis)
    scale: Floats  # a power of two for every column


RELATIONS = "Tuple((i8[::1], i8[::1], f8[:, ::1], f8[::1]))"


@kernel("(f8[:, ::1], i8)")
def propose_relations(z: Floats, most: int) -> tuple:
    """The `Relations`, as a plain tuple. There are none where the basis would exceed `most` columns."""
    width = z.shape[1]
    rows = spread_sample(z, 3 * min(width, most) + 20)
    while True:
        scale = _scales(rows)
        vectors, sizes = _centred(rows, scale)
        triangle = diagonal(min(width - 1, most, len(rows)), width - 1, np.float64(0))
        order, rank = _orthogonalise(vectors, sizes, triangle)
        if rank == width - 1 or rank >= most:
            return _sorted(order, width - 1), order[:0], np.empty((0, width)), scale
        if len(rows) == len(z):
            return _fitted(z, scale, vectors, sizes, triangle, order, rank)
        rows = z


@allocator
def _scales(z: Floats) -> Floats:
    scale = diagonal(1, z.shape[1], np.float64(0))[0]
    for i in range(len(z)):
        for k in range(len(scale)):
            scale[k] = max(scale[k], abs(z[i, k]))
    for k in range(len(scale)):
        scale[k] = reciprocal_power(scale[k])
    return scale


@subroutine
def reciprocal_power(size: float) -> float:
    """The power of two that takes this size into [1, 2), within the range of floats."""
    return math.ldexp(1.0, min(max(1 - math.frexp(size)[1], -1000), 1000))


@allocator
def _centred(z: Floats, scale: Floats) -> tuple[Floats, Floats]:
    """Each scaled column less the first point's entry, as a row; and its length before."""
    origin = z[_first_point(z)]
    vectors, sizes = np.empty((z.shape[1] - 1, len(z))), np.empty(z.shape[1] - 1)
    for k in range(len(vectors)):
        first, squares = origin[k] * origin[-1] * scale[k], 0.0
        for i in range(len(z)):
            entry = z[i, k] * scale[k]
            vectors[k, i], squares = entry - first * z[i, -1], squares + entry * entry
        sizes[k] = math.sqrt(squares) + 1e-300
    return vectors, sizes


@subroutine
def _first_point(z: Floats) -> int:
    """The first row that is no sign row, if there is one."""
    i = 0
    while i + 1 < len(z) and z[i, -1] == 0:
        i += 1
    return i


@allocator
def _orthogonalise(vectors: Floats, sizes: Floats, triangle: Floats) -> tuple[Indices, int]:
    """Gram-Schmidt in place, next on the column that adds the most beyond its rounding.

    So the least precise columns are the ones to go, and their relations have small terms.
    Returns the columns, those taken first, and how many were taken.
    """
    order = np.empty(len(vectors), np.int64)
    for k in range(len(order)):
        order[k] = k
    for rank in range(len(triangle)):
        place, most = -1, RANK_TOLERANCE
        for t in range(rank, len(order)):
            rest = math.sqrt(dot(vectors[order[t]], vectors[order[t]])) / sizes[order[t]]
            if rest > most * 1.01:
                place, most = t, rest
        if place < 0:
            return order, rank
        order[rank], order[place] = order[place], order[rank]
        axis, length = vectors[order[rank]], most * sizes[order[rank]]
        triangle[rank, order[rank]] = length
        for i in range(len(axis)):
            axis[i] /= length
        for k in order[rank + 1 :]:
            triangle[rank, k] = dot(axis, vectors[k])
            add_multiple(vectors[k], -triangle[rank, k], axis)
    return order, len(triangle)


@allocator
def _sorted(order: Indices, rank: int) -> Indices:
    """The first `rank` columns in their own order, and then the intercept."""
    basis = np.empty(rank + 1, np.int64)
    for t in range(rank):
        place = t
        while place and basis[place - 1] > order[t]:
            basis[place], place = basis[place - 1], place - 1
        basis[place] = order[t]
    basis[rank] = len(order)
    return basis


@allocator
def _fitted(
    z: Floats, scale: Floats, axes: Floats, sizes: Floats, triangle: Floats, order: Indices, rank: int
) -> tuple:
    basis, dropped, centred = _sorted(order, rank), order[rank:], _centred(z, scale)[0]
    mixes, fit, step = np.empty((len(dropped), rank + 1)), np.empty(len(order)), np.empty(rank)
    origin = z[_first_point(z)]
    for j in range(len(dropped)):
        own, rest = dropped[j], centred[dropped[j]]
        for t in range(rank):
            step[t] = triangle[t, own]
        for refining in range(2):
            for t in range(rank - 1, -1, -1):
                if refining:
                    step[t] = dot(axes[order[t]], rest)
                for later in range(t + 1, rank):
                    step[t] -= triangle[t, order[later]] * step[later]
                step[t] /= triangle[t, order[t]]
            for t in range(rank):
                fit[order[t]] = fit[order[t]] + step[t] if refining else step[t]
                add_multiple(rest, -step[t], centred[order[t]])
        shift, size = origin[own] * scale[own], abs(origin[own] * scale[own])
        for t in range(rank):
            k = basis[t]
            # Terms that are only noise would spoil the rows on which all the true ones are zero.
            matters = abs(fit[k]) * math.sqrt(dot(centred[k], centred[k])) > NOISE * sizes[own]
            mixes[j, t] = _snapped_to_few_bits(fit[k]) if matters else 0.0
            term = mixes[j, t] * origin[k] * scale[k]
            shift, size = shift - term, size + abs(term)
        mixes[j, rank] = _snapped_to_few_bits(shift * origin[-1]) if abs(shift) > NOISE * size else 0.0
    return basis, dropped, mixes, scale


@subroutine
def _snapped_to_few_bits(value: float) -> float:
    """A number of few bits, if one is within noise: relations between whole numbers then hold exactly."""
    unit = reciprocal_power(abs(value)) * 2.0**16
    short = np.rint(value * unit) / unit
    return short if abs(short - value) <= NOISE * abs(value) else value
