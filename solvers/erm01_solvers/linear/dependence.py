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
    scaled = _scaled(z)
    relations = _relations(z)
    blurs = {column: _blur(scaled, relation) for column, relation in relations.items()}
    dropped = [column for column, blur in blurs.items() if blur <= BLUR]
    if len(dropped) > 1:
        # Two relations may pull one row two ways, where an entry is mere noise beside its relation.
        dropped = [column for column in dropped if not _holds_noise(scaled, column, relations[column])]
    return np.delete(everything, dropped), max((blurs[column] for column in dropped), default=0.0)


def _scaled(z: Floats) -> Floats:
    """Columns scaled by powers of two. Where that would round an entry, they stay as they are."""
    exponents = np.frexp(np.abs(z).max(axis=0))[1]
    scaled = np.ldexp(z, -exponents)
    return scaled if not ((np.abs(scaled) < 1e-250) & (z != 0)).any() else z


def _relations(z: Floats) -> dict[int, Floats]:
    """For each column that the intercept and earlier columns nearly span: the mix that makes it vanish."""
    width = z.shape[1]
    order = np.roll(np.arange(width), 1)
    unit = np.ldexp(z, -np.frexp(np.abs(z).max(axis=0))[1])[:, order]
    triangle = np.linalg.qr(unit, mode="r")
    lengths = np.linalg.norm(triangle, axis=0)
    if len(triangle) == width and (np.abs(triangle.diagonal()) > 1e-12 * lengths).all():
        return {}
    kept, relations = [0], {}
    for j in range(1, width):
        mix = np.linalg.lstsq(triangle[:, kept], triangle[:, j], rcond=1e-15)[0]
        if np.linalg.norm(triangle[:, kept] @ mix - triangle[:, j]) > 1e-12 * lengths[j]:
            kept.append(j)
            continue
        used = np.array(kept)[np.abs(mix) > 1e-11 * np.abs(mix).max()]
        relation = np.zeros(width)
        relation[j] = -1
        for _ in range(2 if len(used) else 0):  # the second pass refines the first
            relation[used] -= np.linalg.lstsq(unit[:, used], unit @ relation, rcond=1e-15)[0]
        relations[int(order[j])] = np.roll(relation, -1)
    return relations


def _blur(scaled: Floats, relation: Floats) -> float:
    if np.count_nonzero(relation) == 1:
        return np.inf if (scaled @ relation).any() else 0.0
    if np.abs(scaled).max() > 1:
        return np.inf
    size = np.abs(scaled) @ np.abs(relation)
    share = np.abs(scaled @ relation)[size > 0] / size[size > 0]
    return float(share.max() + np.count_nonzero(relation) * _ROUNDING)


def _holds_noise(scaled: Floats, column: int, relation: Floats) -> bool:
    entries = np.abs(scaled[:, column])
    return bool(((entries > 0) & (entries < 1e-12 * (np.abs(scaled) @ np.abs(relation)))).any())
