"""A lower bound from conflicts: sets of open rows that no point of a box gets all right.

If a positive mix of rows is negative all over the box, one of them is lost at each point. Conflicts
that share out the rows' weights, never exceeding one, therefore add up to a bound.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..geometry.rows import MOST_AXES
from ..runtime.jit import allocator, subroutine
from ..runtime.simd import (
    WIDTH,
    Vector,
    load,
    magnitude,
    splat,
    store,
    tag_of_least,
    tagged,
    where_below,
)
from ..tolerances import CONFLICT_MARGIN, LONGEST_CONFLICT, MOST_SHARES
from .state import Box, Members, Singles, Tile
from .tiles import RADIUS, SLOPES, VALUE, Buffer, open_rows

BLOCK = 240  # the most rows that are searched together; a multiple of 2 * WIDTH
BUCKETS = 16
SPENT = np.float32(1e6)  # the offset of a row with no weight left
# When to give up. These decide only the speed.
PROGRESS = np.float32(0.65)  # the share of the mix's highest value that one partner may leave
YIELD = 0.9  # the share of the waiting seeds expected to succeed
HOPE = 1.1  # how much better than the blocks so far the later ones may do


class ConflictBlock(NamedTuple):
    """Some open rows, in the box's own coordinates: at most offset + slopes . u, for |u| <= 1."""

    slopes: Singles  # (MOST_AXES, BLOCK), flat
    offsets: Singles
    left: Floats  # the weight not yet shared out
    seeds: Indices
    counts: Indices
    members: Indices
    parked: Singles  # the members' offsets, while they are out of the running
    mix: Singles


@allocator
def new_block() -> ConflictBlock:
    return ConflictBlock(
        np.empty(BLOCK * MOST_AXES, np.float32),
        np.empty(BLOCK, np.float32),
        np.empty(BLOCK),
        np.empty(BLOCK, np.int64),
        np.empty(BUCKETS + 2, np.int64),
        np.empty(LONGEST_CONFLICT, np.int64),
        np.empty(LONGEST_CONFLICT, np.float32),
        np.empty(MOST_AXES, np.float32),
    )


@subroutine
def packed_weight(
    buffer: Buffer,
    box: Box,
    tile: Tile,
    axes: int,
    weight: Floats,
    masks: Indices,
    taken: int,
    need: float,
    wrong: float,
    block: ConflictBlock,
    block_rows: int,
) -> tuple[float, int]:
    """The bound and the work done, without the rows of the `taken` lemmas. Gives up where `need` looks far.

    Each conflict holds a row that is wrong at the centre; those weigh `wrong` in all.
    """
    vectors, rows = (tile.count - 1) // WIDTH + 1, buffer.ints[open_rows(tile)]
    blocks = (vectors * WIDTH - 1) // block_rows + 1
    packed, work, seen = 0.0, 0, 0.0
    for number in range(min(blocks, MOST_SHARES // BLOCK)):
        first, last = vectors * number // blocks * WIDTH, vectors * (number + 1) // blocks * WIDTH
        _scale(buffer.floats, box, tile, axes, first, last, block)
        seeds, here = _list_seeds(rows[first:last], weight, masks, taken, block)
        later = (wrong - seen - here) * (min(packed / (seen + 1e-300) * HOPE, 1.0) if number else 1.0)
        seen += here
        gained, steps = _pack_block(block, last - first, seeds, axes, need - packed, later)
        packed += gained
        work += 10 * (last - first) + steps * (50 + (last - first) * axes // 16)
        if packed >= need or packed + (wrong - seen) * packed / (seen + 1e-300) * HOPE < need:
            break
    return packed, work


@subroutine
def _scale(
    floats: Singles, box: Box, tile: Tile, axes: int, first: int, last: int, block: ConflictBlock
) -> None:
    """Copy rows at radius 1. What a radius holds beyond the slopes is rounding, and joins the offset."""
    for j in range(0, last - first, WIDTH):
        at = tile.offset + first + j
        shrink, spread = splat(1.0) / load(floats, at + RADIUS * tile.stride), splat(0.0)
        for k in range(axes):
            reach = splat(tile.reach[k + (k >= box.face)])
            slopes = load(floats, at + (SLOPES + k) * tile.stride) * reach * shrink
            store(block.slopes, k * BLOCK + j, slopes)
            spread = spread + magnitude(slopes)
        value = load(floats, at + VALUE * tile.stride) * shrink
        store(block.offsets, j, value + (splat(1 + CONFLICT_MARGIN) - spread))
    if (last - first) % (2 * WIDTH):
        store(block.offsets, last - first, splat(SPENT))
        for k in range(axes):
            store(block.slopes, k * BLOCK + last - first, splat(0.0))


@subroutine
def _list_seeds(
    rows: Members, weight: Floats, masks: Indices, taken: int, block: ConflictBlock
) -> tuple[int, float]:
    """The seeds are the rows wrong at the centre, most wrong first. Returns their count and weight."""
    for bucket in range(BUCKETS + 2):
        block.counts[bucket] = 0
    wrong = 0.0
    for j in range(len(rows)):
        if taken and masks[rows[j]] & taken:
            block.offsets[j] = SPENT
        block.left[j] = weight[np.uint32(rows[j])]
        wrong += block.left[j] * (block.offsets[j] < 0)
        block.counts[np.uint64(_bucket(block.offsets[j]) + 1)] += 1
    for bucket in range(BUCKETS):
        block.counts[bucket + 1] += block.counts[bucket]
    seeds = block.counts[BUCKETS]
    for j in range(len(rows)):
        own = np.uint64(_bucket(block.offsets[j]))
        block.seeds[np.uint64(block.counts[own])] = j
        block.counts[own] += 1
    return seeds, wrong


@subroutine
def _bucket(offset: float) -> int:
    return BUCKETS if offset >= 0 else min(max(int((offset + 1) * BUCKETS), 0), BUCKETS - 1)


@subroutine
def _pack_block(
    block: ConflictBlock, size: int, seeds: int, axes: int, need: float, later: float
) -> tuple[float, int]:
    waiting = 0.0
    for s in range(seeds):
        waiting += block.left[block.seeds[s]]
    packed, steps = 0.0, 0
    for s in range(seeds):
        if packed >= need or packed + later + YIELD * waiting < need:
            break
        seed = block.seeds[s]
        offset = block.offsets[seed]
        waiting -= block.left[seed]
        block.offsets[seed] = SPENT
        while block.left[seed] > 0:
            count, found = _pursue(block, seed, offset, size, axes)
            steps += count
            if not found:
                block.offsets[seed] = offset
                break
            share = block.left[seed]
            for j in range(count):
                share = min(share, block.left[block.members[j]])
            block.left[seed] -= share
            packed += share
            for j in range(count):
                member = block.members[j]
                block.left[member] -= share
                waiting -= share * (block.offsets[member] < 0)
                if block.left[member] <= 0:
                    block.offsets[member] = SPENT
    return packed, steps


@subroutine
def _pursue(block: ConflictBlock, seed: int, offset: np.float32, size: int, axes: int) -> tuple[int, bool]:
    """Add to the seed, one at a time, the row that most lowers the mix's highest value in the box.

    Returns how many partners it put in `block.members`, and whether they make a conflict with the seed.
    """
    mix, radius, count, found = block.mix, np.float32(0), 0, False
    for k in range(axes):
        mix[k] = block.slopes[np.uint64(k * BLOCK + seed)]
        radius += abs(mix[k])
    for _ in range(LONGEST_CONFLICT - 1):
        stretch = np.float32(0.8) / (radius + np.float32(0.7) * offset + np.float32(1e-3))
        if not stretch > 0:
            break
        for k in range(axes):
            mix[k] *= stretch
        offset *= stretch
        before = offset + radius * stretch
        partner = _best_partner(block, offset, size, axes)
        if block.offsets[partner] > 2:
            break
        radius, offset = np.float32(0), offset + block.offsets[partner]
        for k in range(axes):
            mix[k] += block.slopes[np.uint64(k * BLOCK + partner)]
            radius += abs(mix[k])
        block.members[count], block.parked[count] = partner, block.offsets[partner]
        block.offsets[partner] = SPENT
        count += 1
        found = offset + radius < 0
        if found or offset > 0 or offset + radius > PROGRESS * before:
            break
    for j in range(count):
        block.offsets[block.members[j]] = block.parked[j]
    return max(count, 1), found


@subroutine
def _best_partner(block: ConflictBlock, offset: np.float32, size: int, axes: int) -> int:
    """The least useful row that completes a conflict, or else the row that comes nearest."""
    best = splat(1e9)
    for j in range(0, size, 2 * WIDTH):
        offsets, next_offsets = load(block.offsets, j), load(block.offsets, j + WIDTH)
        highest, next_highest = offsets + splat(offset), next_offsets + splat(offset)
        for k in range(axes):
            mix = splat(block.mix[k])
            highest = highest + magnitude(load(block.slopes, k * BLOCK + j) + mix)
            next_highest = next_highest + magnitude(load(block.slopes, k * BLOCK + j + WIDTH) + mix)
        score, next_score = _score(offsets, highest, j), _score(next_offsets, next_highest, j + WIDTH)
        score = where_below(score, next_score, score, next_score)
        best = where_below(score, best, score, best)
    return tag_of_least(best)


@subroutine
def _score(offsets: Vector, highest: Vector, first: int) -> Vector:
    partial = splat(32.0) + highest - offsets * splat(0.3)
    return tagged(where_below(highest, splat(0.0), splat(8.0) - offsets, partial), first)
