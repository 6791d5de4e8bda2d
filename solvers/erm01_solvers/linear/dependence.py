"""Find the columns that the others explain, up to rounding."""

import numpy as np

from ..arrays import Floats, Indices
from .rows import BLUR

SAMPLE = 2000
_ROUNDING = 2.0**-53


def independent_columns(z: Floats) -> tuple[Indices, float]:
    """The columns to keep (the last, the intercept, among them), and the blur that dropping the others adds.

    Columns go only where moving each entry by at most BLUR of itself makes all their relations exact at
    once. That flips no row for a direction of clearance 1e-12. The kept columns are then known only to
    within the blur, and searches must allow for it.
    """
    everything = np.arange(z.shape[1])
    hopeless = len(z) > SAMPLE and not _relations(z[:: len(z) // SAMPLE + 1])
    if hopeless or not (relations := _relations(z)):
        return everything, 0.0
    scaled = np.ldexp(z, -np.frexp(np.abs(z).max(axis=0))[1])
    # Entries this far below their column's largest would underflow in the check.
    usable = ~((np.abs(scaled) < 1e-250) & (z != 0)).any(axis=0)
    blurs = {j: _blur(scaled, {j: a}) for j, a in relations.items() if usable[a != 0].all()}
    alone = [j for j, blur in blurs.items() if blur <= BLUR]
    for dropped in (alone, [j for j in alone if blurs[j] == 0], alone[:1]):
        if dropped and (blur := _blur(scaled, {j: relations[j] for j in dropped})) <= BLUR:
            return np.delete(everything, dropped), 2 * blur  # the intercept's move shifts the others too
    return everything, 0.0


def _relations(z: Floats) -> dict[int, Floats]:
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


def _blur(scaled: Floats, relations: dict[int, Floats]) -> float:
    """The largest share by which a kept entry must move; 0 where the dropped ones can do all the moving."""
    mixes = np.array(list(relations.values()))
    involved = mixes.any(axis=0)
    own, rows, mixes = np.abs(scaled[:, list(relations)]), scaled[:, involved], mixes[:, involved]
    sizes = np.abs(rows) @ np.abs(mixes.T)
    misses, doubt = rows @ mixes.T, np.count_nonzero(mixes, axis=1) * _ROUNDING
    hard = np.flatnonzero((np.abs(misses) + doubt * sizes > BLUR * own).any(axis=1))
    own, rows, sizes = own[hard], np.abs(rows[hard]), sizes[hard] + 1e-300
    shares = misses[hard] / sizes
    if len(relations) == 1 or not len(hard):
        return float((np.abs(shares) + doubt).max(initial=0))
    if ((own > 0) & (own < 1e-12 * sizes)).any():  # too slight for the pseudo-inverse to see
        return np.inf
    blur = 0.0
    for part in np.array_split(np.arange(len(hard)), len(hard) * mixes.size // 1_000_000 + 1):
        # Each row's least move solves its own small system, one equation a relation.
        inverse = np.linalg.pinv(mixes * rows[part, None, :] / sizes[part, :, None], rcond=1e-14)
        moves = np.abs(inverse @ shares[part, :, None])[..., 0] + np.abs(inverse) @ doubt
        blur = max(blur, float(moves.max(initial=0)))
        if blur > BLUR:
            break
    return blur
