"""A bound on the loss of signed rows over all directions, which are split into regions."""

from itertools import count
from typing import NamedTuple

import numpy as np

from .. import MOST, MOST_ENTRIES, Floats, Wholes, require
from ..fields import FIELD_WORK, Fields
from .frame import read_frame
from .packing import bound_regions

LEMMA, TREES = range(2)
DEEPEST_LEMMA, DEEPEST_TREE = 16, 2000
# The most numbers that the regions and lemmas of all open searches hold, with Python's overhead on each.
MOST_HELD, OVERHEAD = 2 * MOST_ENTRIES, 40


class Region(NamedTuple):
    box: Floats
    assumed: bytes  # an int64 for each assumption: -1 - i where row i is lost, and i where it is right

    def size(self) -> int:
        return len(self.box) + len(self.assumed) // 8 + OVERHEAD


def bound_rows(fields: Fields, z: Floats, weight: Wholes, cap: int, need: float, nest: int, held: int) -> int:
    """The steps go on until every region is bounded. A lemma is this same bound, for some of the rows."""
    fields.begin("a frame")
    require(nest <= DEEPEST_LEMMA and len(z) > 0, "a lemma is empty, or nested too deeply")
    frame, names = read_frame(fields, z), count()
    waiting = {next(names): Region(box, b"") for box in _faces(frame.a.shape[1])}
    lemmas: dict[int, tuple[Wholes, int]] = {}
    least, step = cap, max(int(np.gcd.reduce(weight)), 1)
    held += sum(map(Region.size, waiting.values()))
    while waiting:
        if fields.whole(LEMMA, TREES) == LEMMA:
            name, rows = fields.whole(0, 1 << 62), fields.subset(len(z))
            require((held := held + len(rows) + OVERHEAD) <= MOST_HELD, "it holds too much at once")
            lemmas[name] = rows, bound_rows(fields, z[rows], weight[rows], cap, 0, nest + 1, held)
            continue
        fields.begin("a tree of regions")
        taken = fields.wholes(0, 1 << 62).tolist()
        require(0 < len(taken) == len(waiting.keys() & taken), "it takes a region that is not waiting")
        held -= sum(waiting[name].size() for name in taken)
        boxes, assumed, unbounded = _grown(fields, [waiting.pop(name) for name in taken], len(z))
        for _ in range(fields.whole(0, len(unbounded))):
            left, free, proved = weight.copy(), np.ones(len(z), bool), 0
            for name in fields.wholes(0, 1 << 62).tolist():
                require(name in lemmas and free[lemmas[name][0]].all(), "lemmas are unknown, or share a row")
                rows, value = lemmas[name]
                free[rows], left[rows], proved = False, 0, proved + value
            leaves = fields.wholes(0, len(unbounded) - 1)
            fresh = unbounded[leaves].all() and np.diff(np.sort(leaves)).all()
            require(len(leaves) > 0 and fresh, "a sheet must have leaves, and each for the first time")
            unbounded[leaves] = False
            bounds = bound_regions(fields, z, frame, left, boxes.take(leaves, axis=1), assumed[leaves], cap)
            least = min(least, -(-(proved + int(bounds.min())) // step) * step)  # every loss is a multiple
            require(least >= need or need <= 0, f"region {leaves[bounds.argmin()]} falls short of its bound")
        fields.spend(2 * int(unbounded.sum()))
        for leaf in np.flatnonzero(unbounded):
            waiting[next(names)] = region = Region(boxes[:, leaf].copy(), assumed[leaf])
            require((held := held + region.size()) <= MOST_HELD, "it holds too much at once")
        del boxes, assumed  # or each lemma within a lemma would keep a tree
    return max(least, 0)


def _faces(rank: int) -> list[Floats]:
    """Of the cube [-1, 1]^rank: each axis held at 1, and then each at -1."""
    cube, axes = np.repeat([-1.0, 1, 1], [rank, rank, 1]), np.eye(2 * rank, 2 * rank + 1)
    return [cube - 2 * cube * axis for axis in axes] or [cube]


def _grown(fields: Fields, roots: list[Region], rows: int) -> tuple[Floats, np.ndarray, np.ndarray]:
    """The box and the assumptions of each node, and whether it is a leaf. Each node's two children cover it.

    Nodes come level by level. A code of k > 0 halves axis k - 1, and forgets any assumptions.
    A code of -1 - i splits on whether row i is lost or right.
    """
    rank = len(roots[0].box) // 2
    codes = fields.wholes(-rows, rank)
    parents = np.flatnonzero(codes)
    require(len(codes) == len(roots) + 2 * len(parents), "a node lacks its children")
    require(len(codes) * (rank + 1) <= MOST_ENTRIES // 2, "the tree is too large")
    boxes, assumed = np.empty((2 * rank + 1, len(codes))), np.full(len(codes), b"", object)
    for node, root in enumerate(roots):
        boxes[:, node], assumed[node] = root
    done, known = 0, len(roots)
    for _ in range(DEEPEST_TREE):
        if not len(level := parents[done : np.searchsorted(parents, known)]):
            break
        fields.spend(FIELD_WORK)
        boxes[:, known : known + 2 * len(level)] = boxes.take(level.repeat(2), axis=1)
        halved = np.flatnonzero(codes[level] > 0)
        axis, lower = codes[level[halved]] - 1, known + 2 * halved
        middle = (boxes[axis, lower] + boxes[rank + axis, lower]) / 2
        boxes[rank + axis, lower] = boxes[axis, lower + 1] = middle
        done, known = done + len(level), known + 2 * len(level)
    require(known == len(codes), "the tree is too deep, or has a node without a parent")
    require((listed := sum(map(len, assumed[: len(roots)])) // 8) <= MOST, "there are too many assumptions")
    for place in np.flatnonzero(codes[parents] < 0).tolist():
        code, before, first = codes[parents[place]], assumed[parents[place]], len(roots) + 2 * place
        require((listed := listed + 2 * (len(before) // 8 + 1)) <= MOST, "there are too many assumptions")
        assumed[first], assumed[first + 1] = before + code.tobytes(), before + (-1 - code).tobytes()
    fields.spend(listed // 8)
    return boxes, assumed, codes == 0
