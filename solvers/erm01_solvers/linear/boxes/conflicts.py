"""A lower bound from conflicts: sets of open rows that no point of a box gets all right.

If a positive mix of rows is negative all over the box, one of them is lost at each point. Conflicts
that share out the rows' weights, never exceeding one, therefore add up to a bound.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import allocator, int64, subroutine
from ...compiling.simd import (
    TAG_MASK,
    WIDTH,
    bit_count,
    bits_below,
    load,
    magnitude,
    permuted,
    set_bits_first,
    splat,
    store,
    tagged,
    where_below,
)
from ...compiling.simd_shorts import LANES, store_floats
from ...tolerances import CONFLICT_MARGIN, LONGEST_CONFLICT, MOST_SHARES
from ..geometry.rows import MOST_AXES
from .partners import BLOCK, OUT_OF_REACH, UNIT, RoughRows, best_partner, in_units, new_rough_rows
from .records import Box, Geometry, Members, Singles, Tile
from .tiles import RADIUS, SLOPES, VALUE, Buffer, open_rows
from .transcript import CONFLICTS, Transcript, note_conflict, note_member

BUCKETS, BUCKET_SHIFT = 16, 19  # the top 4 of a float32's 23 bits of fraction
SPENT = np.float32(OUT_OF_REACH)  # the offset of a row with no weight left
# When to give up. These decide only the speed.
PROGRESS = np.float32(0.65)  # the share of the mix's highest value that one partner may leave
YIELD = 0.9  # the share of the waiting seeds expected to succeed
HOPE = 1.1  # how much better than the blocks so far the later ones may do


class ConflictBlock(NamedTuple):
    """Some open rows, in the box's own coordinates: at most offset + slopes . u, for |u| <= 1."""

    slopes: Singles  # (MOST_AXES, BLOCK), flat
    offsets: Singles
    left: Floats  # the weight not yet shared out
    keys: Members
    key_floats: Singles  # the same memory
    seeds: Indices
    counts: Indices
    members: Indices
    parked: Singles  # the members' offsets, while they cannot be chosen again
    stretches: Singles  # of the mix, before each member joined it
    mix: Singles
    rough: RoughRows


@allocator
def new_block() -> ConflictBlock:
    keys = np.empty(BLOCK + WIDTH, np.int32)
    return ConflictBlock(
        np.empty(BLOCK * MOST_AXES, np.float32),
        np.empty(BLOCK, np.float32),
        np.empty(BLOCK),
        keys,
        keys.view(np.float32),
        np.empty(BLOCK, np.int64),
        np.empty(BUCKETS + 1, np.int64),
        np.empty(LONGEST_CONFLICT, np.int64),
        np.empty(LONGEST_CONFLICT, np.float32),
        np.empty(LONGEST_CONFLICT, np.float32),
        np.empty(MOST_AXES, np.float32),
        new_rough_rows(),
    )


@subroutine
def packed_weight(
    geometry: Geometry,
    buffer: Buffer,
    box: Box,
    tile: Tile,
    masks: Indices,
    taken: int,
    need: float,
    wrong: float,
    block: ConflictBlock,
    block_rows: int,
    transcript: Transcript | None,
) -> tuple[float, int]:
    """The bound and the work done, without the rows of the `taken` lemmas. Gives up where `need` looks far.

    Each conflict holds a row that is wrong at the centre; those weigh `wrong` in all.
    """
    axes, weight = geometry.unit.shape[1] - 1, geometry.weight
    vectors, rows = (tile.count - 1) // WIDTH + 1, buffer.ints[open_rows(tile)]
    blocks = (vectors * WIDTH - 1) // block_rows + 1
    packed, work, seen = 0.0, 0, 0.0
    for number in range(min(blocks, MOST_SHARES // BLOCK)):
        first, last = vectors * number // blocks * WIDTH, vectors * (number + 1) // blocks * WIDTH
        _scale(buffer.floats, box, tile, axes, first, last, block)
        seeds, here = _list_seeds(rows[first:last], weight, masks, taken, block)
        later = (wrong - seen - here) * (min(packed / (seen + 1e-300) * HOPE, 1.0) if number else 1.0)
        seen += here
        noted = transcript.counts[CONFLICTS] if transcript is not None else 0
        gained, steps = _pack_block(block, last - first, seeds, axes, need - packed, later, transcript)
        if transcript is not None:
            _name_members(geometry, box, block, rows[first:last], noted, transcript)
        packed += gained
        work += 10 * (last - first) + steps * (50 + (last - first) * axes // 48)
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
        summed = splat(0.0)
        for k in range(axes):
            reach = splat(tile.reach[k + (k >= box.face)])
            slopes = load(floats, at + (SLOPES + k) * tile.stride) * reach * shrink
            store(block.slopes, k * BLOCK + j, slopes)
            store_floats(block.rough.slopes, k * BLOCK + j, slopes * splat(2 * UNIT))
            spread, summed = spread + magnitude(slopes), summed + slopes
        store_floats(block.rough.bases, j, summed * splat(-UNIT))
        value = load(floats, at + VALUE * tile.stride) * shrink
        offsets = value + (splat(1 + CONFLICT_MARGIN) - spread)
        store(block.offsets, j, offsets)
        store_floats(block.rough.offsets, j, offsets * splat(UNIT))
    for j in range(last - first, -((first - last) // LANES) * LANES, WIDTH):
        store(block.offsets, j, splat(SPENT))
        store_floats(block.rough.offsets, j, splat(SPENT * UNIT))
        store_floats(block.rough.bases, j, splat(0.0))
        for k in range(axes):
            store_floats(block.rough.slopes, k * BLOCK + j, splat(0.0))


@subroutine
def _set_offset(block: ConflictBlock, row: int, offset: np.float32) -> None:
    block.offsets[np.uint64(row)], block.rough.offsets[np.uint64(row)] = offset, in_units(np.float64(offset))


@subroutine
def _list_seeds(
    rows: Members, weight: Floats, masks: Indices, taken: int, block: ConflictBlock
) -> tuple[int, float]:
    """The seeds are the rows wrong at the centre, most wrong first. Returns their count and weight."""
    for j in range(len(rows)):
        block.left[j] = weight[np.uint32(rows[j])]
    for j in range(len(rows) if taken else 0):
        _set_offset(block, j, SPENT if masks[np.uint32(rows[j])] & taken else block.offsets[j])
    seeds, keys, counts, wrong = 0, block.keys, block.counts, 0.0
    for j in range(0, len(rows), WIDTH):
        offsets = load(block.offsets, j)
        below, depth = (
            bits_below(offsets, splat(0.0)),
            where_below(offsets, splat(-1.0), splat(-1.0), offsets),
        )
        # Between 2 and 4, the top of a float's fraction is its bucket, and the tag at the bottom its row.
        store(
            block.key_floats,
            seeds,
            permuted(tagged(splat(3.99) + depth * splat(1.98), j), set_bits_first(below)),
        )
        seeds += bit_count(below)
    for bucket in range(BUCKETS + 1):
        counts[bucket] = 0
    for key in keys[:seeds]:
        counts[np.uint64((key >> BUCKET_SHIFT & BUCKETS - 1) + 1)] += 1
        wrong += block.left[np.uint64(key & TAG_MASK)]
    for bucket in range(BUCKETS):
        counts[bucket + 1] += counts[bucket]
    for key in keys[:seeds]:
        own = np.uint64(key >> BUCKET_SHIFT & BUCKETS - 1)
        block.seeds[np.uint64(counts[own])] = key & TAG_MASK
        counts[own] += 1
    return seeds, wrong


@subroutine
def _pack_block(
    block: ConflictBlock,
    size: int,
    seeds: int,
    axes: int,
    need: float,
    later: float,
    transcript: Transcript | None,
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
        _set_offset(block, seed, SPENT)
        while block.left[seed] > 0:
            count, found = _grow_conflict(block, seed, offset, size, axes)
            steps += count
            if not found:
                _set_offset(block, seed, offset)
                break
            share = block.left[seed]
            for j in range(count):
                share = min(share, block.left[np.uint64(block.members[j])])
            block.left[seed] -= share
            packed += share
            if transcript is not None:
                _note(block, seed, count, share, transcript)
            for j in range(count):
                member = np.uint64(block.members[j])
                block.left[member] -= share
                waiting -= share * (block.offsets[member] < 0)
                _set_offset(block, int64(member), SPENT if block.left[member] <= 0 else block.offsets[member])
    return packed, steps


@subroutine
def _grow_conflict(
    block: ConflictBlock, seed: int, offset: np.float32, size: int, axes: int
) -> tuple[int, bool]:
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
        offset, block.stretches[count] = offset * stretch, stretch
        before = offset + radius * stretch
        partner = best_partner(block.rough, mix, offset, size, axes)
        if block.offsets[partner] > 2:
            break
        radius, offset = np.float32(0), offset + block.offsets[partner]
        for k in range(axes):
            mix[k] += block.slopes[np.uint64(k * BLOCK + partner)]
            radius += abs(mix[k])
        block.members[count], block.parked[count] = partner, block.offsets[partner]
        _set_offset(block, partner, SPENT)
        count += 1
        found = offset + radius < 0
        if found or offset > 0 or offset + radius > PROGRESS * before:
            break
    for j in range(count):
        _set_offset(block, block.members[j], block.parked[j])
    return max(count, 1), found


@subroutine
def _note(block: ConflictBlock, seed: int, count: int, share: float, transcript: Transcript) -> None:
    """In the block's own numbers and scale. A member was stretched by all that came after it."""
    note_conflict(transcript, share)
    multiplier = 1.0
    for j in range(count - 1, -1, -1):
        note_member(transcript, block.members[j], multiplier)
        multiplier *= block.stretches[j]
    note_member(transcript, seed, multiplier)


@subroutine
def _name_members(
    geometry: Geometry, box: Box, block: ConflictBlock, rows: Members, first: int, transcript: Transcript
) -> None:
    """From the block's numbers and scale to the search's, for the conflicts from `first` on."""
    for place in range(transcript.starts[first], transcript.starts[transcript.counts[CONFLICTS]]):
        j, scaled, plain = int64(transcript.rows[place]), 0.0, 1e-300
        for k in range(geometry.unit.shape[1] - 1):
            axis = k + (k >= box.face)
            scaled += abs(block.slopes[k * BLOCK + j])
            plain += abs(geometry.unit[rows[j], axis]) * box.half[axis]
        transcript.rows[place] = rows[j]
        transcript.multipliers[place] *= scaled / plain
