"""The memory of one call of the box kernel, and the boxes that it hands back."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...compiling.jit import allocator, subroutine
from ...compiling.simd import WIDTH
from ..geometry.simplex import Simplex, new_simplex
from .coarse_tiles import CoarseTile, new_coarse_tile
from .conflicts import ConflictBlock, new_block
from .leaves import Leaf, new_leaf
from .records import (
    BOUNDING,
    BOX,
    TILE,
    Box,
    Call,
    Geometry,
    Members,
    Singles,
    Tile,
)
from .tiles import (
    SLOPES,
    Buffer,
    stride_for,
)

MOST_HANDED_BACK = 100
SPARE_ROWS = 400_000  # in the stack of tiles, for rows that stay open for long


class Workspace(NamedTuple):
    boxes: Box  # the stack: each box is a part of the one before
    tiles: Tile
    buffer: Buffer
    block: ConflictBlock
    coarse: CoarseTile
    leaf: Leaf
    lp: Simplex
    scratch: Floats
    left_over: Box
    listed: Members  # the open rows of the boxes left over


def spare_size(rows: int, rank: int) -> int:
    """Enough for the tiles and lists of any call on so many rows."""
    return (SLOPES + rank + 7) * (3 * (rows + 2 * WIDTH) + SPARE_ROWS)


@allocator
def new_workspace(geometry: Geometry, members: int, call: Call, spare: Singles) -> Workspace:
    """Fresh pages are slow to touch, so the large arrays lie in `spare` where that has room."""
    rank, handing_back, stride = geometry.unit.shape[1], call.mode != BOUNDING, stride_for(members)
    rows = min(call.deepest * stride, 3 * stride + SPARE_ROWS)
    tiles, lists = stride + (SLOPES + rank) * rows, 6 * rows * handing_back
    floats = spare if len(spare) >= tiles + lists else np.empty(tiles + lists, np.float32)
    ints = floats.view(np.int32)
    return Workspace(
        np.empty(call.deepest, BOX),
        np.empty(call.deepest, TILE),
        Buffer(floats[:tiles], ints[:tiles], np.empty(256)),
        new_block(),
        new_coarse_tile(members, rank),
        new_leaf(rank, geometry.z.shape[1]),
        new_simplex(rank),
        np.empty((rank, rank)),
        np.empty((MOST_HANDED_BACK + call.deepest + 2 * rank) * handing_back, BOX),
        ints[tiles : tiles + lists],
    )


@subroutine
def hand_back(box: Box, rows: Members, space: Workspace, call: Call) -> None:
    if call.mode == BOUNDING:
        call.cutoff = min(call.cutoff, box.bound)
        return
    box.start, box.end = call.listed, call.listed + len(rows)
    for t in range(len(rows)):
        space.listed[box.start + t] = rows[t]
    space.left_over[call.handed_back] = box
    call.handed_back, call.listed = call.handed_back + 1, box.end
    if 2 * call.listed > len(space.listed):
        call.budget = -(1 << 60)
