"""Propose linear relations between columns. Nothing rests on them until `dependence` has checked them."""

import numpy as np

from ..arrays import Floats, Indices

SAMPLE = 2000


def spanning_columns(z: Floats) -> Indices:
    """Columns that span the others to within about 1e-12, with the intercept last."""
    if len(z) > SAMPLE and len(columns := spanning_columns(z[:: len(z) // SAMPLE + 1])) == z.shape[1]:
        return columns
    _, centred, sizes, spreads = centred_columns(z)
    triangle: Floats = np.asarray(np.linalg.qr(centred / spreads, mode="r"))
    return np.append(_spanning(triangle, 1e-12 * sizes / spreads), len(sizes))


def propose_relations(z: Floats, columns: Indices) -> tuple[Indices, Floats]:
    """The other columns, and for each a mix that makes the scaled rows nearly vanish."""
    centre, centred, sizes, spreads = centred_columns(z)
    kept, others = columns[:-1], np.delete(np.arange(z.shape[1]), columns)
    inverse = np.linalg.pinv(centred[:, kept] / spreads[kept], rcond=1e-15) / spreads[kept, None]
    fits = inverse @ centred[:, others]
    fits += inverse @ (centred[:, others] - centred[:, kept] @ fits)  # refines the first fit
    # Terms that are only noise would spoil the rows on which all the true ones are zero.
    fits[np.abs(fits) * spreads[kept, None] < 1e-14 * sizes[others]] = 0
    mixes = np.zeros((len(others), len(sizes)))
    mixes[:, kept], mixes[np.arange(len(others)), others] = fits.T, -1
    shifts = -mixes @ centre
    shifts *= np.abs(shifts) > 1e-14 * (np.abs(mixes) @ np.abs(centre))
    return others, np.c_[mixes, 2 * shifts]  # the scaled intercept is 1/2


def centred_columns(z: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """On columns scaled to below 1: the first point, the points less it, and the lengths before and after."""
    points = np.ldexp(z[:, :-1] * z[:, -1:], -np.frexp(np.abs(z[:, :-1]).max(axis=0))[1])
    centred = points - points[0]
    sizes, spreads = (np.linalg.norm(each, axis=0) + 1e-300 for each in (points, centred))
    return points[0], centred, sizes, spreads


def _spanning(triangle: Floats, tolerance: Floats) -> Indices:
    """Gram-Schmidt, next on the column that adds the most beyond its rounding.

    So the least precise columns are the ones to go, and their relations have small terms.
    """
    height, width = triangle.shape
    if height == width and np.linalg.svd(triangle, compute_uv=False)[-1] > tolerance.max():
        return np.arange(width)
    basis, unexplained = np.empty((height, height)), np.ones(width)
    waiting = np.ones(width, bool)
    kept: list[int] = []
    while waiting.any() and len(kept) < height:
        column = int(np.argmax(np.where(waiting, np.sqrt(np.abs(unexplained)) / tolerance, -1)))
        rest, known, waiting[column] = triangle[:, column], basis[: len(kept)], False
        for _ in range(2):
            rest = rest - known @ rest @ known
        if (size := np.linalg.norm(rest)) > tolerance[column]:
            basis[len(kept)] = rest / size
            unexplained -= (basis[len(kept)] @ triangle) ** 2
            kept.append(column)
    return np.array(sorted(kept), np.int64)
