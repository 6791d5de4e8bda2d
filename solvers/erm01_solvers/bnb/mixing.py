"""Choose the axes of a box search. Any invertible mixing is valid, and only that is checked."""

import math

import numpy as np

from ..arrays import Floats, Indices
from ..geometry.dense import diagonal, distance_from_identity, dot, inverse, product
from ..geometry.frame import median, transform
from ..geometry.sampling import CHANCES, spread_sample
from ..runtime.jit import allocator, int64, kernel

MOST_STRETCH = 1e6  # of one whitening pass
THIN, EVEN_ENOUGH = 1e4, 2.0
MOST_PASSES = 16
MOST_NOISE = 1e-3
NARROWING = 0.45  # of the axes across the aim, which puts the good directions on one face


@kernel("(f8[:, ::1], i8[::1], f8[::1], f8[::1], f8[::1])")
def choose_mixing(z: Floats, columns: Indices, centre: Floats, scale: Floats, aim: Floats) -> Floats:
    """Spread the rows' directions evenly, with the first axis at `aim`, a direction on the kept columns.

    Where nearly all rows lie in a thin slab, that takes many passes. Where the slab has no thickness it
    never ends, and only magnifies rounding, so the first two passes stand.
    """
    rank = len(columns)
    sample = spread_sample(z, min(10 * rank + len(z) // 16, 2000))
    plain = mixing = second = diagonal(rank, rank, np.float64(1))
    done = 0
    while True:
        unit, _, noise = transform(sample, columns, centre, scale, mixing, 0.0)
        step, stretch = _whitening(unit, int64(0), np.inf, MOST_STRETCH**-2)
        if stretch > THIN and len(sample) < len(z):  # the sample may have missed the few rows off a flat
            sample = z
            continue
        if noise > MOST_NOISE or done == MOST_PASSES:
            mixing = second
            unit = transform(sample, columns, centre, scale, mixing, 0.0)[0]
            break
        if done and stretch < EVEN_ENOUGH:
            break
        mixing = product(mixing, step)
        second, done = mixing if done < 2 else second, done + 1
    mixing = product(mixing, _aimed(unit, _point(unit, mixing, centre, scale, aim)))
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
def _point(unit: Floats, mixing: Floats, centre: Floats, scale: Floats, aim: Floats) -> Floats:
    """The aim's unit coordinates. With no aim, the rows' mean stands in."""
    rank = len(mixing)
    scaled, point, largest = np.empty(rank), np.empty(rank), 0.0
    back = inverse(mixing) if len(aim) else mixing
    for k in range(len(aim)):
        scaled[k] = (aim[k] + (dot(aim, centre) if k == rank - 1 else 0.0)) / scale[k]
    for k in range(rank):
        point[k] = dot(back[k], scaled) if len(aim) else 0.0
        for i in range(0 if len(aim) else len(unit)):
            point[k] += unit[i, k]
        largest += abs(point[k])
    for k in range(rank):
        point[k] = point[k] / largest if 0 < largest < np.inf else 1.0 * (k == 0)
    length = math.sqrt(dot(point, point))
    for k in range(rank):
        point[k] /= length
    return point


@allocator
def _aimed(unit: Floats, point: Floats) -> Floats:
    """Reflect the first axis onto the point, and even out the rows near its hyperplane over the others."""
    rank, side = len(point), 1.0 if point[0] >= 0 else -1.0
    mirror, tilt = np.empty((rank, rank)), np.empty((rank, rank))
    point[0] += side
    for j in range(rank):
        for k in range(rank):
            mirror[j, k] = side * (point[j] * point[k] / abs(point[0]) - (j == k))
            # A slight tilt, so that no row's hyperplane runs along the walls of the boxes.
            tilt[j, k] = ((j == k) + 0.1 * (CHANCES[j * rank + k] - 0.5)) * (NARROWING if j else 1.0)
    turned, distances = product(unit, mirror), np.empty(len(unit))
    for i in range(len(unit)):
        distances[i] = abs(turned[i, 0])
    near = median(distances) if len(unit) > 16 * rank else np.inf
    return product(product(mirror, _whitening(turned, int64(1), near, np.float64(1e-3))[0]), tilt)
