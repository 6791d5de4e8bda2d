"""Pareto fronts, and the staircase of what is still wanted.

Both are arrays whose rows start with a gain and a load, and both figures rise from row to row. A *front*
lists trees, none of which another beats in both figures. A *staircase* lists corners, and a tree is wanted
if it has at least the gain and at most the load of one of them.
"""

import numpy as np

from ..arrays import Indices
from ..compiling.jit import allocator, subroutine

GAIN, LOAD = 0, 1
NEVER = 2**63 - 1


def staircase(corners: Indices) -> Indices:
    """Of corners in any order, those that ask for less than all the others in one figure."""
    gain, load = corners[:, GAIN].clip(min=0), corners[:, LOAD]
    order = np.lexsort((-load, gain))
    kept = order[load[order] > np.maximum.accumulate(np.append(-1, load[order]))[:-1]]
    return np.column_stack([gain[kept], load[kept]])


def unbeaten(trees: Indices) -> Indices:
    """The front of trees in any order. Of those that tie in both figures, the first stays."""
    ordered = trees[np.lexsort((-trees[:, GAIN], trees[:, LOAD]))]
    return ordered[ordered[:, GAIN] > np.maximum.accumulate(np.append(-1, ordered[:, GAIN]))[:-1]]


def most_load(stairs: Indices, gain: Indices) -> Indices:
    """That a wanted tree of each gain may have, or -1."""
    return np.append(-1, stairs[:, LOAD])[stairs[:, GAIN].searchsorted(gain, "right")]


def beside(stairs: Indices, partners: Indices) -> Indices:
    """What a tree must reach to be wanted once one of the partners is added."""
    return staircase((stairs[:, None] - partners[:, :2]).reshape(-1, 2))


def beyond(stairs: Indices, front: Indices) -> Indices:
    """What is wanted, and not matched by a tree of the front."""
    unmatched = np.column_stack([np.append(0, front[:, GAIN] + 1), np.append(front[:, LOAD] - 1, NEVER)])
    gain = np.append(stairs[:, GAIN], unmatched[:, GAIN])
    return staircase(np.column_stack([gain, np.minimum(most_load(stairs, gain), most_load(unmatched, gain))]))


def joined(root: tuple[int, int], inside: Indices, outside: Indices, stairs: Indices) -> Indices:
    """The front of the wanted trees that have this cut above a tree of each of these fronts."""
    gain, load = (inside[:, None, figure] + outside[:, figure] for figure in (GAIN, LOAD))
    wanted = load <= most_load(stairs, gain)
    pairs = unbeaten(np.column_stack([gain[wanted], load[wanted], *wanted.nonzero()]))
    return np.hstack(
        [pairs[:, :2], np.tile(root, (len(pairs), 1)), inside[pairs[:, 2], 2:], outside[pairs[:, 3], 2:]]
    )


@allocator
def with_room(front: Indices, size: int, more: int) -> Indices:
    if size + more <= len(front):
        return front
    larger = np.empty((2 * (size + more), front.shape[1]), np.int64)
    for place in range(size):
        _copy_row(front, place, larger, place)
    return larger


@subroutine
def _copy_row(source: Indices, place: int, target: Indices, target_place: int) -> None:
    for field in range(source.shape[1]):
        target[target_place, field] = source[place, field]


@subroutine
def merge(front: Indices, size: int, run: Indices, first: int, end: int) -> int:
    """Bring in the rows of `run` from `first` up to `end`, whose gains rise. Returns the front's new size."""
    old, new, least = size - 1, end - 1, NEVER
    top = place = size + end - first
    while old >= 0 or new >= first:
        is_new = old < 0
        if old >= 0 and new >= first:
            ahead = run[new, GAIN] - front[old, GAIN]
            is_new = ahead > 0 or (ahead == 0 and run[new, LOAD] < front[old, LOAD])
        source, row = (run, new) if is_new else (front, old)
        new, old = new - is_new, old - (not is_new)
        if source[row, LOAD] < least:
            least, place = source[row, LOAD], place - 1
            _copy_row(source, row, front, place)
    for row in range(place, top):
        _copy_row(front, row, front, row - place)
    return top - place


@subroutine
def last_within(stairs: Indices, size: int, gain: int) -> int:
    """The last corner that asks for no more than this gain, or -1."""
    low, high = 0, size
    while low < high:
        middle = (low + high) >> 1
        if stairs[middle, GAIN] <= gain:
            low = middle + 1
        else:
            high = middle
    return low - 1


@allocator
def still_wanted(wanted: Indices, front: Indices, size: int, most_gain: int, load_cap: int) -> Indices:
    """The staircase of what is wanted, within reach, and not yet matched by a tree of the front."""
    stairs = np.empty((len(wanted) + size, 2), np.int64)
    count, corner, tree, before = 0, 0, 0, -1
    gain = wanted[0, GAIN] if len(wanted) else NEVER
    while gain <= most_gain:
        while corner < len(wanted) and wanted[corner, GAIN] <= gain:
            corner += 1
        while tree < size and front[tree, GAIN] < gain:
            tree += 1
        load = min(wanted[corner - 1, LOAD], load_cap, front[tree, LOAD] - 1 if tree < size else NEVER)
        if load > before:
            stairs[count, GAIN], stairs[count, LOAD] = gain, load
            count, before = count + 1, load
        gain = min(
            wanted[corner, GAIN] if corner < len(wanted) else NEVER,
            front[tree, GAIN] + 1 if tree < size else NEVER,
        )
    return stairs[:count]
