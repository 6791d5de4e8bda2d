"""Choose the axes of a box search. Any invertible mixing is valid, and only that is checked."""

import math

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import allocator, int64, kernel
from ...sampling import CHANCES, spread_by_weight, spread_sample
from ..geometry.dense import add_multiple, diagonal, distance_from_identity, dot, inverse, product
from ..geometry.frame import quantile, transform
from .sparse_axes import sparse_axes

MOST_STRETCH = 1e6  # of one whitening pass
THIN, EVEN_ENOUGH = 1e4, 2.0
MOST_PASSES = 16
MOST_NOISE = 1e-3
SPARSE_RANK, TILT, SPARSE_TILT = 6, 0.1, 0.03
NARROWING = 0.45  # of the axes across the first, which puts the good directions on one face


@kernel("(f8[:, ::1], f8[::1], i8[::1], f8[::1], f8[::1], b1)")
def choose_mixing(
    z: Floats, weight: Floats, columns: Indices, centre: Floats, scale: Floats, thorough: bool
) -> Floats:
    """Spread the rows' directions evenly, with the first axis at their mean, near the good directions.

    Where nearly all rows lie in a thin slab, that takes many passes. Where the slab has no thickness it
    never ends, and only magnifies rounding, so the first two passes stand. To be `thorough` pays only
    where the search takes milliseconds.
    """
    rank = len(columns)
    thorough = thorough and rank >= SPARSE_RANK and len(z) > 12 * rank
    if thorough:
        sample = spread_by_weight(z, weight, min(80 * rank + len(z) // 4, 2000))
    else:
        sample = spread_sample(z, min((20 if rank >= SPARSE_RANK else 10) * rank + len(z) // 16, 2000))
    plain = mixing = second = diagonal(rank, rank, np.float64(1))
    done, has_all_rows = 0, len(sample) == len(z) and not thorough
    while True:
        unit, _, noise = transform(sample, columns, centre, scale, mixing, 0.0)
        step, stretch = _whitening(unit, int64(0), np.inf, MOST_STRETCH**-2)
        if stretch > THIN and not has_all_rows:  # the sample may have missed the few rows off a flat
            sample, has_all_rows = z, True
            continue
        if noise > MOST_NOISE or done == MOST_PASSES:
            mixing = second
            unit = transform(sample, columns, centre, scale, mixing, 0.0)[0]
            break
        if done and stretch < EVEN_ENOUGH:
            break
        mixing = product(mixing, step)
        second, done = mixing if done < 2 else second, done + 1
    mixing = product(mixing, _aligned_with_mean(unit, thorough))
    # The cube's faces reach every direction only if the mixing is invertible.
    return mixing if distance_from_identity(inverse(mixing), mixing) < 0.5 else plain


@allocator
def _whitening(unit: Floats, first: int, near: float, ridge: float) -> tuple[Floats, float]:
    """An inverse Cholesky factor over the axes from `first` on, and its largest stretch.

    It is for the rows within `near` of 0 on the first axis, and keeps their mean spread.
    """
    rank, mean, stretch = unit.shape[1], 1e-300, 0.0
    factor = diagonal(rank, rank, np.float64(0))
    across, count = np.empty((rank, len(unit))), 0
    for i in range(len(unit)):
        for j in range(first, rank):
            across[j, count] = unit[i, j]
        count += abs(unit[i, 0]) <= near
    for j in range(first, rank):
        for k in range(j, rank):
            factor[j, k] = dot(across[j, :count], across[k, :count])
    for j in range(first, rank):
        mean += factor[j, j] / (rank - first)
    for j in range(rank):
        for k in range(j, rank):
            rest = factor[j, k] / mean if j >= first else 1.0 * (j == k)
            for t in range(j):
                rest -= factor[t, j] * factor[t, k]
            factor[j, k] = math.sqrt(max(rest, ridge)) if j == k else rest / factor[j, j]
        stretch = max(stretch, 1 / factor[j, j])
    return inverse(factor), stretch


@allocator
def _mean_direction(unit: Floats) -> Floats:
    point = diagonal(1, unit.shape[1], np.float64(1e-9))[0]
    for i in range(len(unit)):
        add_multiple(point, 1.0, unit[i])
    add_multiple(point, 1 / math.sqrt(dot(point, point) + 1e-300) - 1, point)
    return point


@allocator
def _aligned_with_mean(unit: Floats, thorough: bool) -> Floats:
    """Reflect the first axis onto the mean, and even out the rows near its hyperplane over the others."""
    point = _mean_direction(unit)
    rank, side = len(point), 1.0 if point[0] >= 0 else -1.0
    mirror, tilt = np.empty((rank, rank)), np.empty((rank, rank))
    slope = SPARSE_TILT if rank >= SPARSE_RANK else TILT
    point[0] += side
    for j in range(rank):
        for k in range(rank):
            mirror[j, k] = side * (point[j] * point[k] / abs(point[0]) - (j == k))
            # A slight tilt, so that no row's hyperplane runs along the walls of the boxes.
            tilt[j, k] = ((j == k) + slope * (CHANCES[j * rank + k] - 0.5)) * (NARROWING if j else 1.0)
    turned, distances = product(unit, mirror), np.empty(len(unit))
    for i in range(len(unit)):
        distances[i] = abs(turned[i, 0])
    near = quantile(distances, 0.5) if len(unit) > 16 * rank else np.inf
    even = _whitening(turned, int64(1), near, np.float64(1e-3))[0]
    if thorough:
        even = product(even, sparse_axes(product(turned, even)))
    return product(product(mirror, even), tilt)
