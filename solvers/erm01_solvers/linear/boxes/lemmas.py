"""Lemmas: sets of rows of which every direction loses at least a known weight.

Rows that lie in a flat all meet at the directions at right angles to it. Halving never closes them there,
and conflicts cannot see them. Their own optimum, found in fewer dimensions, bounds them in every box: its
open rows lose at least the lemma's value, less what the box has lost of its rows already. Lemmas that share
no row add up.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import allocator, int64, subroutine
from ...compiling.simd import lowest_bit
from ...tolerances import ROUNDOFF
from .records import LEMMA_SLOTS, Box, Geometry, Members, Tile
from .tiles import value_at_centre

MEMBER = 1 << LEMMA_SLOTS
SLOT = np.dtype(
    (
        np.record,
        [
            ("rows", "i8"),  # how many; 0 in an empty slot
            ("value", "f8"),
            ("settled", "i8"),  # whether a search for a higher target would find no more
            ("lost_outside", "f8"),  # of its rows that are not the call's members
            ("overlaps", "i8"),  # the slots that share a row with it, as bits
            ("last_use", "i8"),
            ("is_new", "i8"),
            ("known_as", "i8"),  # unless it is new: its place in the list
        ],
    ),
    align=True,
)


class Lemmas(NamedTuple):
    """Those that one call holds."""

    slots: np.ndarray
    masks: Indices  # for each row, its slots as bits; not yet cleared while the first slot is empty


class LemmaList(NamedTuple):
    """Those that a search has gathered. Lemma j holds `rows[starts[j]:starts[j + 1]]`."""

    starts: Indices
    rows: Members
    values: Floats
    settled: Indices


LEMMA_LIST = "Tuple((i8[::1], i4[::1], f8[::1], i8[::1]))"


@allocator
def no_lemmas() -> tuple:
    return np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0), np.empty(0, np.int64)


@allocator
def new_lemmas(geometry: Geometry, members: Members, box: Box, known: LemmaList, capacity: int) -> Lemmas:
    """Take up the known lemmas that can add to the bound of a box, in which only `members` are open."""
    lemmas = Lemmas(np.empty(capacity, SLOT), np.empty(len(geometry.weight), np.int64))
    for slot in range(capacity):
        lemmas.slots[slot].rows = lemmas.slots[slot].is_new = lemmas.slots[slot].overlaps = 0
        lemmas.slots[slot].last_use = -1
    for row in range(len(lemmas.masks) if len(known.values) else 0):
        lemmas.masks[row] = 0
    for row in members[: len(members) if len(known.values) else 0]:
        lemmas.masks[row] = MEMBER
    slot = 0
    for j in range(len(known.values)):
        rows, lost = known.rows[known.starts[j] : known.starts[j + 1]], 0.0
        for row in rows:
            if not lemmas.masks[row] & MEMBER and value_at_centre(geometry, box, int64(row)) < 0:
                lost += geometry.weight[row]
                if lost >= known.values[j]:
                    break
        if lost < known.values[j] and slot < capacity:
            _fill(lemmas, slot, rows, known.values[j], known.settled[j])
            lemmas.slots[slot].lost_outside, lemmas.slots[slot].last_use = lost, 0
            lemmas.slots[slot].known_as = j
            slot += 1
    return lemmas


@subroutine
def learn(lemmas: Lemmas, rows: Members, value: float, settled: bool, tiles: Tile, now: int) -> None:
    """Add a lemma on rows that are open in all these tiles, in place of its twin or of the least used."""
    slot = find_lemma(lemmas, rows)
    if slot < 0:
        slot = 0
        for other in range(len(lemmas.slots)):
            slot = other if lemmas.slots[other].last_use < lemmas.slots[slot].last_use else slot
    kept = ~(1 << slot) if lemmas.slots[0].rows else 0
    for row in range(len(lemmas.masks) if lemmas.slots[slot].rows or not kept else 0):
        lemmas.masks[row] &= kept
    _fill(lemmas, slot, rows, value, int64(settled))
    lemmas.slots[slot].lost_outside, lemmas.slots[slot].last_use, lemmas.slots[slot].is_new = 0.0, now, 1
    for level in range(len(tiles)):
        tiles[level].live |= 1 << slot
        tiles[level].lemma_lost[slot] = 0.0


@subroutine
def _fill(lemmas: Lemmas, slot: int, rows: Members, value: float, settled: int) -> None:
    overlaps = 0
    for row in rows:
        lemmas.masks[row] |= 1 << slot
        overlaps |= lemmas.masks[row]
    for other in range(len(lemmas.slots)):
        shared = (overlaps >> other & 1) << slot
        lemmas.slots[other].overlaps = lemmas.slots[other].overlaps & ~(1 << slot) | shared
    own = lemmas.slots[slot]
    # What is lost of it is summed one row at a time, and may come out too low by this share.
    own.rows, own.value, own.settled = len(rows), value * (1 - len(rows) * ROUNDOFF), settled
    own.overlaps = overlaps


@subroutine
def find_lemma(lemmas: Lemmas, rows: Members) -> int:
    """The slot that holds just these rows, or -1."""
    common = 0
    for slot in range(len(lemmas.slots)):
        common |= int64(lemmas.slots[slot].rows == len(rows)) << slot
    for row in rows:
        if not common:
            break
        common &= lemmas.masks[row]
    return lowest_bit(common) if common else -1


@subroutine
def start_lemmas(lemmas: Lemmas, tile: Tile) -> None:
    tile.live = 0
    for slot in range(len(lemmas.slots)):
        if lemmas.slots[slot].rows:
            tile.live |= 1 << slot
            tile.lemma_lost[slot] = lemmas.slots[slot].lost_outside


@subroutine
def charge_lemmas(lemmas: Lemmas, weight: Floats, lost: Members, parent: Tile, tile: Tile) -> None:
    """Take the rows that a box has just lost off the lemmas that are live in its parent."""
    live = rest = tile.live = parent.live
    while rest:
        slot, rest = lowest_bit(rest), rest & rest - 1
        tile.lemma_lost[slot] = parent.lemma_lost[slot]
    for row in lost[: len(lost) if live else 0]:
        rest = lemmas.masks[np.uint32(row)] & live
        while rest:
            slot, rest = lowest_bit(rest), rest & rest - 1
            tile.lemma_lost[slot] += weight[np.uint32(row)]
            if tile.lemma_lost[slot] >= lemmas.slots[slot].value:
                live &= ~(1 << slot)
    tile.live = live


@subroutine
def lemma_gain(lemmas: Lemmas, tile: Tile, now: int) -> tuple[float, int]:
    """What disjoint lemmas prove of the open rows, taken greedily; and those lemmas, as bits."""
    free, gain, used = tile.live, 0.0, 0
    while free:
        best, most, rest = -1, 0.0, free
        while rest:
            slot, rest = lowest_bit(rest), rest & rest - 1
            if lemmas.slots[slot].value - tile.lemma_lost[slot] > most:
                best, most = slot, lemmas.slots[slot].value - tile.lemma_lost[slot]
        if best < 0:
            break
        gain, used, free = gain + most, used | 1 << best, free & ~lemmas.slots[best].overlaps
        lemmas.slots[best].last_use = now
    return gain, used
