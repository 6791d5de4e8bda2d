"""Propose linear relations between columns. Nothing rests on them until `dependence` has checked them."""

import numpy as np

from ..arrays import Floats, Indices


def propose_relations(z: Floats) -> dict[int, Floats]:
    """For each column that the intercept and other columns nearly span: the mix that makes it vanish."""
    points = np.ldexp(z[:, :-1] * z[:, -1:], -np.frexp(np.abs(z[:, :-1]).max(axis=0))[1])
    centre = points[0]
    centred, sizes = points - centre, np.linalg.norm(points, axis=0) + 1e-300
    spreads = np.linalg.norm(centred, axis=0) + 1e-300
    triangle: Floats = np.asarray(np.linalg.qr(centred / spreads, mode="r"))
    kept = _spanning(triangle, 1e-12 * sizes / spreads)
    relations = {}
    if len(kept) < len(sizes):
        dependent = np.delete(np.arange(len(sizes)), kept)
        inverse = np.linalg.pinv(centred[:, kept] / spreads[kept], rcond=1e-15) / spreads[kept, None]
        mixes = inverse @ centred[:, dependent]
        mixes += inverse @ (centred[:, dependent] - centred[:, kept] @ mixes)  # refines the first fit
        # Terms that are only noise would spoil the rows on which all the true ones are zero.
        mixes[np.abs(mixes) * spreads[kept, None] < 1e-14 * sizes[dependent]] = 0
        for column, mix in zip(dependent.tolist(), mixes.T, strict=True):
            relation = np.zeros(len(sizes))
            relation[kept], relation[column] = mix, -1
            shift = -relation @ centre
            shift *= abs(shift) > 1e-14 * (np.abs(relation) @ np.abs(centre))
            relations[column] = np.append(relation, 2 * shift)  # the scaled intercept is 1/2
    return relations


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
