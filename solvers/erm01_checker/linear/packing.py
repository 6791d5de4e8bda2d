"""A region's bound: the weight that is lost all over it, plus a packing of conflicts.

A conflict is a set of rows of which every direction in the region loses one. Each has a share, which it
draws from all its rows. With x_i = 1 for a lost row,

    loss = sum(drawn_i x_i) + sum((weight_i - drawn_i) x_i) >= sum(shares) + sum((weight_i - drawn_i) x_i).

In the last sum, x_i is 1 or 0 where the row's side is known. Any other row takes off what it is overdrawn by.
"""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from .. import MOST, MOST_ENTRIES, Flags, Floats, Wholes, require
from ..fields import Fields, Watch
from .frame import LONGEST_CONFLICT, Frame, by_sign

# A sum of this many terms errs by 4.6e-13 of their sizes. With the remainder, that stays below 1e-12.
LONGEST_CIRCUIT, REMAINDER = 4096, 5e-13
AT_ONCE = 80_000  # pairs of a row and a box; this decides only the speed


def bound_regions(
    fields: Fields, z: Floats, frame: Frame, weight: Wholes, boxes: Floats, assumed: np.ndarray, cap: int
) -> Wholes:
    jumps = np.abs(np.diff(boxes, prepend=0)).sum(axis=0)  # runs of boxes are cut where they lie far apart
    bounds = (
        _lost_weight(frame.terms, weight.astype(float), boxes, jumps, fields.watch)
        .clip(max=2.0**53)
        .astype(np.int64)
    )
    region, share, owner, row = _read_conflicts(fields, z, frame, boxes, cap)
    place, known, lost = _listed(assumed.tolist())
    # A row that is assumed lost is a conflict by itself. One that is assumed right draws nothing.
    known_share = weight[known] * lost
    region, drawn = np.concatenate([region, place]), np.concatenate([share[owner], known_share])
    if not len(drawn):
        return bounds
    drawer = np.concatenate([region[owner], place])
    require(np.bincount(drawer, drawn).max() < 2.0**62, "the shares are too large")  # so no sum overflows
    np.add.at(bounds, region, np.concatenate([share, known_share]))
    pairs, pair = np.unique(drawer * len(z) + np.concatenate([row, known]), return_inverse=True)
    require(len(pairs) * len(boxes) <= MOST_ENTRIES, "the packing is too large")
    summed, (region, row) = np.zeros(len(pairs), np.int64), np.divmod(pairs, len(z))
    np.add.at(summed, pair, drawn)
    terms, own = frame.terms.take(row, axis=1), boxes.take(region, axis=1)
    counted_lost = (terms * own).sum(axis=0) < frame.rounding[row]
    right = (terms * _opposite(own)).sum(axis=0) > 0
    right[pair[len(owner) :][~lost]] = True
    taken_off = np.where(counted_lost, summed, np.maximum(summed - weight[row], 0))
    np.subtract.at(bounds, region, taken_off * ~right)
    return bounds


def _lost_weight(terms: Floats, weight: Floats, boxes: Floats, jumps: Floats, watch: Watch) -> Floats:
    """Of the rows that are negative all over each box. The hull of many boxes settles most rows for them all.

    Floats add whole weights exactly up to 2**53, and a sum that gets there never falls back below it.
    """
    rank, quarter = len(boxes) // 2, boxes.shape[1] // 4
    if len(weight) * boxes.shape[1] <= AT_ONCE or quarter < 2:
        return (boxes.T @ terms < 0) @ weight
    watch()
    hull = np.concatenate([boxes[:rank].min(axis=1), boxes[rank:].max(axis=1)])
    highest, lowest = np.array([hull, _opposite(hull)]) @ terms
    undecided = ((highest >= 0) & (lowest < 0)).nonzero()[0]
    rest, starts = (terms.take(undecided, axis=1), weight[undecided]), quarter // 2 + quarter * np.arange(3)
    cuts = [0, *(starts + jumps[starts[0] :][: 3 * quarter].reshape(3, -1).argmax(axis=1)), len(jumps)]
    parts = [
        _lost_weight(*rest, boxes[:, first:end], jumps[first:end], watch) for first, end in pairwise(cuts)
    ]
    return weight @ (highest < 0) + np.concatenate(parts)


def _read_conflicts(fields: Fields, z: Floats, frame: Frame, boxes: Floats, cap: int) -> tuple[Wholes, ...]:
    """Each conflict's region and share; and for each member, its conflict and its row.

    If a mix of rows, with no multiplier below 0, is negative all over the box, one of them always is.
    """
    counts = fields.wholes(0, MOST, boxes.shape[1])
    if not (conflicts := int(counts.sum())):
        return counts[:0], counts[:0], counts[:0], counts[:0]
    share, sizes = fields.wholes(0, cap, conflicts), fields.wholes(1, LONGEST_CIRCUIT, conflicts)
    row, multipliers = fields.wholes(0, len(z) - 1, int(sizes.sum())), fields.floats(int(sizes.sum()))
    require(conflicts * max(z.shape[1], len(boxes)) <= MOST_ENTRIES, "the packing is too large")
    require((multipliers >= 0).all(), "a multiplier is below 0")
    region = np.repeat(np.arange(len(counts)), counts)
    mixes = csr_array((multipliers, row, np.append(0, np.cumsum(sizes))), (conflicts, len(z)))
    highest = (by_sign(mixes @ frame.a, mixes @ frame.noise) * boxes.take(region, axis=1)).sum(axis=0)
    others = np.flatnonzero(~(highest < 0) | (sizes > LONGEST_CONFLICT))
    require(not len(others) or are_circuits(mixes[others], z).all(), "a conflict is none")
    return region, share, np.repeat(np.arange(conflicts), sizes), row


def are_circuits(mixes: csr_array | Floats, z: Floats) -> Flags:
    """Whether each mix vanishes, in every column, to within 1e-12 of its terms' sizes, and has a term.

    If v had all its rows right, with clearance above 1e-12, the mix's value would exceed what that leaves.
    """
    sizes = mixes @ np.abs(z)
    return np.asarray((np.abs(mixes @ z) <= REMAINDER * sizes).all(axis=1) & sizes.any(axis=1))


def _listed(assumed: list[bytes]) -> tuple[Wholes, Wholes, Flags]:
    """For each assumption: its region, its row, and whether that is lost."""
    codes = np.frombuffer(b"".join(assumed), np.int64)
    counts = [len(own) // 8 for own in assumed] if len(codes) else 0
    return np.arange(len(assumed)).repeat(counts), np.maximum(codes, -1 - codes), codes < 0


def _opposite(boxes: Floats) -> Floats:
    """Times a row's terms, this gives its lowest value over the box."""
    rank = len(boxes) // 2
    return np.concatenate([boxes[rank:-1], boxes[:rank], -boxes[-1:]])
