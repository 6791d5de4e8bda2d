"""Close a box with few open rows by branching on its conflicts, found by linear programming.

Halving cannot close a box on a flat where dependent rows meet. This can.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import allocator, int64, subroutine
from ...compiling.simd import lowest_bit
from ...tolerances import LEAF_MARGIN
from ..geometry.dense import copy
from ..geometry.separation import read_circuit
from ..geometry.simplex import Simplex, deepest_point
from .records import Box, Geometry, Members
from .tiles import value_at_centre
from .transcript import CONFLICTS, Transcript, new_node, note_bound, note_conflict, note_member, note_split

LEAF_ROWS = 24
MOST_CONFLICTS = 200
MOST_BRANCHES = 2000
CLOSED, IMPROVED, UNDECIDED, TOO_FINE = range(4)


class Leaf(NamedTuple):
    """The open rows in the box's own coordinates. Sets of them are bit masks."""

    slopes: Floats
    offsets: Floats
    z: Floats
    length: Floats
    weight: Floats
    left: Floats
    active: Flags
    support: Indices
    conflicts: Indices
    branches: Indices  # (rows given up, rows that must be right, node in a transcript)


@allocator
def new_leaf(rank: int, width: int) -> Leaf:
    return Leaf(
        np.empty((LEAF_ROWS, rank)),
        np.empty(LEAF_ROWS),
        np.empty((LEAF_ROWS, width)),
        np.empty(LEAF_ROWS),
        np.empty(LEAF_ROWS),
        np.empty(LEAF_ROWS),
        np.empty(LEAF_ROWS, np.bool_),
        np.empty(rank + 1, np.int64),
        np.empty(MOST_CONFLICTS, np.int64),
        np.empty((LEAF_ROWS * (rank + 1), 3), np.int64),
    )


@subroutine
def close_leaf(
    geometry: Geometry,
    rows: Members,
    box: Box,
    need: float,
    leaf: Leaf,
    lp: Simplex,
    transcript: Transcript | None,
) -> tuple[int, float, int]:
    """Look for a point of the box that loses less than `need` of the open weight.

    Returns the outcome, the loss where it is IMPROVED (the point is then `lp.point`), and the work done.
    """
    size, known, top, work = len(rows), 0, 1, 0
    error = _load(geometry, rows, box, leaf)
    leaf.branches[0, 0] = leaf.branches[0, 1] = 0
    root = 0
    if transcript is not None:
        root = leaf.branches[0, 2] = new_node(transcript)
    for _ in range(MOST_BRANCHES):
        if top == 0:
            if transcript is not None:
                transcript.nodes[box.node] = transcript.nodes[root]
            return CLOSED, 0.0, work
        given_up, kept = leaf.branches[top - 1, 0], leaf.branches[top - 1, 1]
        loss, bound, shortest, spare = _bound(leaf, rows, known, given_up, kept, None)
        work += 30 + 2 * size + 6 * known
        if bound >= need:
            top -= 1
            if transcript is not None:
                _note_packing(leaf, rows, known, given_up, kept, leaf.branches[top, 2], transcript)
            continue
        # Rows with weight to spare may hold one more conflict, which raises the bound without branching.
        conflict, depth = 0, 1.0
        if spare:
            conflict, depth = _find_conflict(leaf, size, spare, error, lp)
            work += (25 + size) * len(lp.basis) ** 2
        if conflict:
            if known == MOST_CONFLICTS:
                break
            leaf.conflicts[known] = conflict
            if transcript is not None:
                for j in range(len(lp.basis)):
                    if lp.basis[j] >= 0:
                        transcript.mixes[known, lp.basis[j]] = lp.mix[j]
            known += 1
        elif not shortest:
            return (IMPROVED if depth > error else TOO_FINE), loss, work
        else:
            top -= 1
            node = leaf.branches[top, 2]
            for j in range(size):
                if shortest >> j & 1:  # row j is the conflict's first row to be given up
                    leaf.branches[top, 0], leaf.branches[top, 1] = given_up | 1 << j, kept
                    if transcript is not None:
                        leaf.branches[top, 2] = note_split(transcript, node, -1 - int64(rows[j]))
                        node = leaf.branches[top, 2] + 1
                    kept |= 1 << j
                    top += 1
            if transcript is not None:
                _note_packing(leaf, rows, known, given_up, kept, node, transcript)
    return UNDECIDED, 0.0, work


@subroutine
def _load(geometry: Geometry, rows: Members, box: Box, leaf: Leaf) -> float:
    """Returns a bound on the error of a row's value in these coordinates."""
    widest, rank = geometry.noise, geometry.unit.shape[1]
    for row in rows:
        radius = 0.0
        for k in range(rank):
            radius += abs(geometry.unit[row, k]) * box.half[k]
        widest = max(widest, radius)
    for j in range(len(rows)):
        row = int64(rows[j])
        for k in range(rank):
            leaf.slopes[j, k] = geometry.unit[row, k] * box.half[k] / widest
        copy(geometry.z[row], leaf.z[j])
        leaf.offsets[j] = value_at_centre(geometry, box, row) / widest
        leaf.length[j], leaf.weight[j] = geometry.length[row], geometry.weight[row]
    return geometry.noise / widest + LEAF_MARGIN


@subroutine
def _bound(
    leaf: Leaf, rows: Members, known: int, given_up: int, kept: int, transcript: Transcript | None
) -> tuple[float, float, int, int]:
    """The weight given up; that plus a packing of the unmet conflicts; the shortest; the unspent rows."""
    size, loss, spent = len(rows), 0.0, given_up
    for j in range(size):
        leaf.left[j] = leaf.weight[j]
        loss += leaf.weight[j] * (given_up >> j & 1)
    bound, shortest, fewest = loss, 0, size + 1
    for c in range(known):
        if leaf.conflicts[c] & given_up:
            continue
        choices = leaf.conflicts[c] & ~kept
        share, count, rest = np.inf, 0, choices
        while rest:
            share, count, rest = min(share, leaf.left[lowest_bit(rest)]), count + 1, rest & rest - 1
        if count < fewest:
            shortest, fewest = choices, count
        if transcript is not None:
            members = leaf.conflicts[c] if share > 0 and bound < np.inf else 0
            if members:
                note_conflict(transcript, share)
            while members:
                j, members = lowest_bit(members), members & members - 1
                note_member(transcript, int64(rows[j]), transcript.mixes[c, j])
        bound, rest = bound + share, choices
        while rest:
            j, rest = lowest_bit(rest), rest & rest - 1
            leaf.left[j] -= share
            spent |= (leaf.left[j] <= 0) << j
    return loss, bound, shortest, (1 << size) - 1 & ~spent


@subroutine
def _note_packing(
    leaf: Leaf, rows: Members, known: int, given_up: int, kept: int, node: int, transcript: Transcript
) -> None:
    """The one that closes a branch."""
    first = transcript.counts[CONFLICTS]
    _bound(leaf, rows, known, given_up, kept, transcript)
    note_bound(transcript, node, np.inf, int64(0), first)


@subroutine
def _find_conflict(leaf: Leaf, size: int, chosen: int, error: float, lp: Simplex) -> tuple[int, float]:
    """A checked conflict among the chosen rows, or 0; and the depth of their deepest point."""
    for j in range(size):
        leaf.active[j] = chosen >> j & 1
    deepest_point(leaf.slopes, leaf.offsets, leaf.active[:size], 1.0, lp)
    depth, axes = lp.point[-1], len(lp.basis) - 1
    if depth > error:
        return 0, depth
    conflict, highest = 0, 0.0
    for k in range(-1, axes):  # the mix's offset, and then each of its slopes
        value = 0.0
        for j in range(axes + 1):
            row = lp.basis[j]
            if row >= 0 and lp.mix[j] > 1e-13:
                value += lp.mix[j] * (leaf.slopes[row, k] if k >= 0 else leaf.offsets[row] + error)
                conflict |= 1 << row
        highest += abs(value) if k >= 0 else value
    if highest < 0 or read_circuit(leaf.z, leaf.length, lp, leaf.support)[1]:
        return conflict, depth
    return 0, depth
