"""Find the columns that the others explain, up to rounding."""

import numpy as np

from ..arrays import Floats, Indices
from .rows import BLUR

SAMPLE = 2000
_ROUNDING = np.finfo(float).eps


def independent_columns(z: Floats) -> tuple[Indices, float]:
    """The columns to keep (the last, the intercept, among them), and the blur that dropping the others adds.

    A column goes only where a relation `a` has |z_i . a| <= BLUR * |z_i| . |a| on every row. Moving each
    entry by that share makes the relation exact, and flips no row for a direction of clearance 1e-12.
    The kept columns are then known only to within the blur, and searches must allow for it.
    """
    everything = np.arange(z.shape[1])
    if len(z) > SAMPLE and not _relations(z[:: len(z) // SAMPLE + 1]):
        return everything, 0.0
    relations = _relations(z)
    scaled = np.ldexp(z, -np.frexp(np.abs(z).max(axis=0))[1]) if relations else z
    # Entries this far below their column's largest would underflow in the check.
    usable = ~((np.abs(scaled) < 1e-250) & (z != 0)).any(axis=0) if relations else everything
    relations = {column: relation for column, relation in relations.items() if usable[relation != 0].all()}
    blurs = {column: _blur(scaled, relation) for column, relation in relations.items()}
    dropped = [column for column, blur in blurs.items() if blur <= BLUR]
    if len(dropped) > 1:
        # Two relations may pull one row two ways, where an entry is mere noise beside its relation.
        dropped = [column for column in dropped if not _holds_noise(scaled, column, relations[column])]
    return np.delete(everything, dropped), max((blurs[column] for column in dropped), default=0.0)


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
    """Gram-Schmidt, with the least precise columns last, so that those are the ones to go."""
    height, width = triangle.shape
    if height == width and np.linalg.svd(triangle, compute_uv=False)[-1] > tolerance.max():
        return np.arange(width)
    basis = np.empty((height, height))
    kept: list[int] = []
    for column in np.argsort(np.frexp(tolerance)[1] // 4, kind="stable").tolist():
        rest, known = triangle[:, column], basis[: len(kept)]
        for _ in range(2):
            rest = rest - known @ rest @ known
        if len(kept) < height and (size := np.linalg.norm(rest)) > tolerance[column]:
            basis[len(kept)] = rest / size
            kept.append(column)
    return np.array(sorted(kept), np.int64)


def _blur(scaled: Floats, relation: Floats) -> float:
    terms = scaled[:, relation != 0] * relation[relation != 0]
    size = np.abs(terms).sum(axis=1)
    share = np.abs(terms.sum(axis=1))[size > 0] / size[size > 0]
    return float(share.max() + terms.shape[1] * _ROUNDING) if len(share) else 0.0


def _holds_noise(scaled: Floats, column: int, relation: Floats) -> bool:
    entries = np.abs(scaled[:, column])
    return bool(
        (
            (entries > 0)
            & (entries < 1e-12 * (np.abs(scaled[:, relation != 0]) @ np.abs(relation[relation != 0])))
        ).any()
    )
