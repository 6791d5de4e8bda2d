"""Depth-first search for a light set of rows that meets every known circuit.

One row of every circuit is lost, so each branch gives up one of a circuit's rows and keeps those before it.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import kernel, subroutine
from ...compiling.simd import lowest_bit
from .records import Members

BITS = 32  # circuits to a word
LOOKED_AT = 40  # of the unmet circuits, for a node's bound and its branching
FREE = 1 << 30
ENDED, PAUSED, COVERED = range(3)


class CoverTree(NamedTuple):
    """The circuits, and the path to the current node."""

    weight: Floats
    members: Members  # (circuits, longest): each ends at -1
    circuits_of: Indices  # (rows, words), as bits
    kept_from: Indices  # for each row, the depth from which it may not be given up, or FREE
    left: Floats  # scratch: the weight not yet shared out
    unmet: Indices  # (depths, words), as bits
    loss: Floats  # by depth, as are the rest
    branching: Indices  # the circuit branched on, or -1 at a new node
    place: Indices  # how many of its rows have been tried


TREE = "Tuple((f8[::1], i4[:, ::1], i8[:, ::1], i8[::1], f8[::1], i8[:, ::1], f8[::1], i8[::1], i8[::1]))"


@kernel(f"({TREE}, i8, i8, f8, i8)")
def search_covers(arrays: tuple, words: int, depth: int, cutoff: float, budget: int) -> tuple[int, int, int]:
    """Go on from this depth. Returns why it stopped, at which depth, and the work done.

    At COVERED the path meets every circuit for less than the cutoff, or can grow no longer.
    """
    tree, work = CoverTree(*arrays), 0
    while depth >= 0:
        if work > budget:
            return PAUSED, depth, work
        if tree.branching[depth] < 0:
            if depth + 1 == len(tree.loss):
                return COVERED, depth, work
            bound, shortest, looked = _pack(tree, words, depth, cutoff)
            work += 30 + words + 3 * looked
            if bound >= cutoff:
                depth -= 1
                continue
            if shortest < 0:
                return COVERED, depth, work
            tree.branching[depth], tree.place[depth] = shortest, 0
        rows, place = tree.members[tree.branching[depth]], tree.place[depth]
        while rows[place] >= 0 and tree.kept_from[rows[place]] != FREE:
            place += 1
        if rows[place] < 0:
            for row in rows[:place]:
                tree.kept_from[row] = FREE if tree.kept_from[row] == depth else tree.kept_from[row]
            depth -= 1
            continue
        row = rows[place]
        tree.kept_from[row], tree.place[depth] = depth, place + 1  # it is in no unmet circuit while given up
        tree.loss[depth + 1], tree.branching[depth + 1] = tree.loss[depth] + tree.weight[row], -1
        for word in range(words):
            tree.unmet[depth + 1, word] = tree.unmet[depth, word] & ~tree.circuits_of[row, word]
        depth += 1
    return ENDED, depth, work


@subroutine
def _pack(tree: CoverTree, words: int, depth: int, cutoff: float) -> tuple[float, int, int]:
    """The loss plus a packing of the newest unmet circuits; the one with fewest choices; the rows read.

    A row is no choice where it is kept, or where losing it would reach the cutoff.
    """
    loss, seen, looked = tree.loss[depth], 0, 0
    bound, shortest, fewest = loss, -1, FREE
    for restoring in range(2):
        waiting = seen if restoring else LOOKED_AT
        for word in range(words - 1, -1, -1):
            bits = tree.unmet[depth, word]
            while bits and waiting and (restoring or bound < cutoff):
                circuit, bits, waiting = word * BITS + lowest_bit(bits), bits & bits - 1, waiting - 1
                rows, length, share, choices = tree.members[circuit], 0, np.inf, 0
                while rows[length] >= 0:
                    row, length = np.uint32(rows[length]), length + 1
                    if restoring:
                        tree.left[row] = tree.weight[row]
                    elif tree.kept_from[row] == FREE and loss + tree.weight[row] < cutoff:
                        share, choices = min(share, tree.left[row]), choices + 1
                if not restoring:
                    bound, seen, looked = bound + share, seen + 1, looked + length
                    shortest, fewest = (circuit, choices) if choices < fewest else (shortest, fewest)
                    for row in rows[: length if share > 0 else 0]:
                        tree.left[row] = max(tree.left[row] - share, 0.0)
    return bound, shortest, looked
