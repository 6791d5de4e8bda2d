"""Coordinates in which every direction is a positive multiple of a point on the surface of a cube."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .. import MOST, MOST_ENTRIES, ROUNDOFF, Flags, Floats, Wholes, require
from ..fields import Fields, Watch

MOST_AXES = 32
LONGEST_CONFLICT = MOST_AXES + 1
# Moving each entry of a row by this share of itself moves its value by less than a clearance of 1e-12.
MOST_NUDGE = 0.99e-12
LOUD = 1e-9  # of a row's size: noise that is worth an exact check


class Frame(NamedTuple):
    """At the point u, a row is on the side of a . u, give or take its noise.

    The noise also covers the rounding of that product over a box, and of a conflict's sum of such rows.
    """

    a: Floats
    noise: Floats
    terms: Floats  # `by_sign` of those two
    rounding: Floats  # bounds the difference between two evaluations of one row over one box


def by_sign(a: Floats, noise: Floats) -> Floats:
    """A box lists its low ends, its high ends and a 1. Times this, it gives each row's highest value."""
    return np.ascontiguousarray(np.vstack([np.minimum(a, 0).T, np.maximum(a, 0).T, noise]))


def read_frame(fields: Fields, z: Floats) -> Frame:
    """One with no axes tells no row's side."""
    if not fields.whole(0, 1):
        return Frame(z[:, :0], np.ones(len(z)), np.ones((1, len(z))), np.zeros(len(z)))
    kept = np.append(fields.subset(z.shape[1] - 1), z.shape[1] - 1)
    rank, dropped = len(kept), z.shape[1] - len(kept)
    require(rank <= MOST_AXES and dropped * z.shape[1] <= MOST_ENTRIES, "the frame is too large")
    centre, mixing = fields.floats(rank - 1), fields.floats(rank * rank).reshape(rank, rank)
    relations = fields.floats(dropped * (rank + 1)).reshape(dropped, rank + 1)
    a, noise = mapped(z, kept, centre, mixing, relations, fields.watch)
    rounding = (4 * rank + 8) * ROUNDOFF * (np.abs(a).sum(axis=1) + noise)
    return Frame(a, noise, by_sign(a, noise), rounding)


def mapped(
    z: Floats, kept: Wholes, centre: Floats, mixing: Floats, relations: Floats, watch: Watch = lambda: None
) -> tuple[Floats, ...]:
    """A row's kept entries are centred, by a multiple of its last, and then mixed. Both maps are invertible.

    Each relation has a factor for each kept column, and then one, not 0, for its own dropped column.
    On a row whose terms sum to 0 in every relation, a direction acts as some other does on the kept entries.
    """
    rank, reach = len(kept), np.abs(mixing).sum(axis=1)
    require(float(_residual(_inverse(mixing), mixing)) <= 0.5, "the frame is singular")
    shift = z[:, -1:] * np.append(centre, 0)
    centred = z[:, kept] - shift
    size = np.abs(centred) @ reach
    noise = (3 * rank + LONGEST_CONFLICT + 10) * ROUNDOFF * size + 1e-200
    if len(relations):
        require(relations[:, -1].all(), "a relation lacks its own column")
        factors = np.zeros((len(relations), z.shape[1]))
        factors[:, kept] = relations[:, :-1]
        factors[np.arange(len(relations)), np.delete(np.arange(z.shape[1]), kept)] = relations[:, -1]
        step = MOST // factors.size + 1
        share = np.concatenate([_nudges(z[at : at + step], factors, watch) for at in range(0, len(z), step)])
        moved = 1.01 * share * ((np.abs(z[:, kept]) + np.abs(shift)) @ reach)
        moved[~(share <= MOST_NUDGE)] = np.inf
        loud = np.flatnonzero(moved > LOUD * size)
        moved[loud[_meet_exactly(z[loud], factors, watch)]] = 0
        noise += moved
    return centred @ mixing, noise


def _nudges(z: Floats, factors: Floats, watch: Watch) -> Floats:
    """A share of itself within which each entry can move so that the row meets all relations; or infinity.

    The shares y solve A y = -r, where A has the relations' terms, and r their sums. For any R with
    |I - A R| <= 1/2, the vector y = -R (A R)^-1 r does, and |y| <= 2 |R| |r|. Norms are those of row sums.
    """
    watch()
    terms = z[:, None, :] * factors
    sizes = np.abs(terms).sum(axis=2, keepdims=True)
    terms /= np.where(sizes > 0, sizes, 1)
    misses = np.abs(terms.sum(axis=2)) + 3 * ROUNDOFF * np.count_nonzero(terms, axis=2)
    met = np.eye(len(factors)) * (sizes == 0)  # a relation with no term holds, whatever the move
    right = terms.mT @ _inverse(terms @ terms.mT + met + 1e-13 * np.eye(len(factors)))
    share = 2.01 * np.abs(right).sum(axis=2).max(axis=1) * misses.max(axis=1)
    return np.where(_residual(terms, right, met) <= 0.5, share, np.inf)


def _residual(left: Floats, right: Floats, excused: Floats | float = 0) -> Floats:
    """At least the norm of I - excused - left @ right, even if each entry of `left` was rounded twice."""
    rounding = (left.shape[-1] + 4) * ROUNDOFF * (np.abs(left) @ np.abs(right))
    entries = np.abs(np.eye(left.shape[-2]) - excused - left @ right) + rounding
    return 1.01 * entries.sum(axis=-1).max(axis=-1)


def _inverse(matrices: Floats) -> Floats:
    """Only a proposal."""
    try:
        return np.linalg.inv(matrices).astype(np.float64)
    except np.linalg.LinAlgError:
        return np.zeros_like(matrices)


def _meet_exactly(z: Floats, factors: Floats, watch: Watch) -> Flags:
    """Whether each row's terms sum to 0 in every relation. Rows often agree on the columns in those."""
    used = factors.any(axis=0)
    rows, relations = list(map(tuple, z[:, used].tolist())), factors[:, used].tolist()
    meets = {}
    for row in set(rows):
        watch()
        terms = (zip(row, own, strict=True) for own in relations)
        meets[row] = not any(sum(Fraction(x) * Fraction(f) for x, f in own if x and f) for own in terms)
    return np.array([meets[row] for row in rows], bool)
