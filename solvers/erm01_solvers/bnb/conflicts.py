"""A lower bound from conflicts: sets of open rows that no point of a box gets all right.

If a positive mix of rows is negative all over the box, one of them is lost at each point. Conflicts
that share out the rows' weights, never exceeding one, therefore add up to a bound.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..runtime.jit import allocator, subroutine
from ..runtime.simd import WIDTH, load, magnitude, splat, store, tag_of_least, tagged, total, where_below
from .state import Geometry, OpenRows, Singles

BLOCK = 240  # rows searched together; a multiple of WIDTH
LONGEST = 4  # partners of one seed
BUCKETS = 16
SPENT = np.float32(1e6)  # the offset of a row with no weight left
# Added to the offset of each row, scaled to radius 1. It is four times the float32 error of a mix, which
# is below 2 * (2 * LONGEST + 8) * 2**-24 of the summed radii.
ROUNDING = 2.0**-17
# When to give up. These decide only the speed.
PROGRESS = 0.65  # the share of the mix's highest value that one partner may leave
YIELD = 0.9  # the share of the waiting seeds expected to succeed
HOPE = 1.1  # how much better than the blocks so far the later ones may do


class ConflictBlock(NamedTuple):
    """One block of open rows, in the box's own coordinates: offset + slopes . u, for |u| <= 1."""

    slopes: Singles  # (BLOCK, WIDTH), flat
    by_axis: Singles  # (WIDTH, BLOCK), flat
    offsets: Singles
    left: Floats  # the weight not yet shared out
    seeds: Indices
    counts: Indices
    members: Indices
    parked: Singles  # the members' offsets, while they are out of the running
    mix: Singles
    half: Singles


@allocator
def new_block() -> ConflictBlock:
    return ConflictBlock(
        np.empty(BLOCK * WIDTH, np.float32),
        np.empty(BLOCK * WIDTH, np.float32),
        np.empty(BLOCK, np.float32),
        np.empty(BLOCK),
        np.empty(BLOCK, np.int64),
        np.empty(BUCKETS + 2, np.int64),
        np.empty(LONGEST, np.int64),
        np.empty(LONGEST, np.float32),
        np.empty(WIDTH, np.float32),
        np.empty(WIDTH, np.float32),
    )


@subroutine
def packed_weight(
    geometry: Geometry,
    rows: OpenRows,
    start: int,
    end: int,
    half: Floats,
    need: float,
    wrong: float,
    block: ConflictBlock,
) -> tuple[float, int]:
    """The bound and the work done. Gives up once `need` looks out of reach.

    Each conflict holds a row that is wrong at the centre; those weigh `wrong` in all.
    """
    for k in range(WIDTH):
        block.half[k] = half[k] if k < len(half) else 0.0
    blocks = (end - start - 1) // BLOCK + 1
    packed, work, seen = 0.0, 0, 0.0
    for number in range(blocks):
        first, last = start + (end - start) * number // blocks, start + (end - start) * (number + 1) // blocks
        seeds, here = _fill(geometry, rows, first, last, block)
        later = (wrong - seen - here) * (min(packed / seen * HOPE, 1.0) if number else 1.0)
        seen += here
        gained, steps = _pack_block(block, last - first, seeds, len(half), need - packed, later)
        packed += gained
        work += 15 * (last - first) + steps * (80 + (last - first) * len(half) // WIDTH)
        if packed >= need or packed + (wrong - seen) * packed / (seen + 1e-300) * HOPE < need:
            break
    return packed, work


@subroutine
def _fill(
    geometry: Geometry, rows: OpenRows, first: int, last: int, block: ConflictBlock
) -> tuple[int, float]:
    """Load a block, and list its seeds, the rows wrong at the centre, most wrong first."""
    rank, size, half = geometry.unit.shape[1], last - first, load(block.half, 0)
    for bucket in range(BUCKETS + 2):
        block.counts[bucket] = 0
    wrong, last_vector = 0.0, (size - 1) // WIDTH * WIDTH
    store(block.offsets, last_vector, splat(SPENT))
    for j in range(size):
        row, shrink = rows.row[first + j], 1 / (rows.radius[first + j] + geometry.noise)
        store(block.slopes, j * WIDTH, load(geometry.singles, row * rank) * half * splat(np.float32(shrink)))
        block.offsets[j] = (rows.value[first + j] + geometry.noise) * shrink + ROUNDING
        block.left[j] = geometry.weight[row]
        wrong += block.left[j] * (block.offsets[j] < 0)
        block.counts[_bucket(block.offsets[j]) + 1] += 1
    for k in range(rank):
        store(block.by_axis, k * BLOCK + last_vector, splat(np.float32(0)))
        for j in range(size):
            block.by_axis[np.uint64(k * BLOCK + j)] = block.slopes[np.uint64(j * WIDTH + k)]
    for bucket in range(BUCKETS):
        block.counts[bucket + 1] += block.counts[bucket]
    seeds = block.counts[BUCKETS]
    for j in range(size):
        bucket = _bucket(block.offsets[j])
        block.seeds[block.counts[bucket]] = j
        block.counts[bucket] += 1
    return seeds, wrong


@subroutine
def _bucket(offset: float) -> int:
    return BUCKETS if offset >= 0 else min(max(int((offset + 1) * BUCKETS), 0), BUCKETS - 1)


@subroutine
def _pack_block(
    block: ConflictBlock, size: int, seeds: int, rank: int, need: float, later: float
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
            count, found = _pursue(block, seed, offset, size, rank)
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
def _pursue(block: ConflictBlock, seed: int, offset: np.float32, size: int, rank: int) -> tuple[int, bool]:
    """Add to the seed, one at a time, the row that most lowers the mix's highest value in the box.

    Returns how many partners it put in `block.members`, and whether they make a conflict with the seed.
    """
    mix = load(block.slopes, seed * WIDTH)
    radius, count, found = total(magnitude(mix)), 0, False
    for _ in range(LONGEST):
        stretch = np.float32(0.8 / (radius + 0.7 * offset + 1e-3))
        mix, offset = mix * splat(stretch), offset * stretch
        before = offset + radius * stretch
        store(block.mix, 0, mix)
        partner = _best_partner(block, offset, size, rank)
        if block.offsets[partner] > 2:
            break
        mix, offset = mix + load(block.slopes, partner * WIDTH), offset + block.offsets[partner]
        radius = total(magnitude(mix))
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
def _best_partner(block: ConflictBlock, offset: np.float32, size: int, rank: int) -> int:
    """The least useful row that completes a conflict, or else the row that comes nearest."""
    best, zero = splat(np.float32(1e9)), splat(np.float32(0))
    for j in range(0, size, WIDTH):
        offsets = load(block.offsets, j)
        highest = offsets + splat(offset)
        for k in range(rank):
            highest = highest + magnitude(load(block.by_axis, k * BLOCK + j) + splat(block.mix[k]))
        complete = splat(np.float32(8)) + offsets * splat(np.float32(-1))
        partial = splat(np.float32(32)) + highest + offsets * splat(np.float32(-0.3))
        score = tagged(where_below(highest, zero, complete, partial), np.int32(j))
        best = where_below(score, best, score, best)
    return tag_of_least(best)
