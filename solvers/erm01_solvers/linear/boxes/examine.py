"""What to do with a new box: which bounds to try on it, and how to part it."""

import math

import numpy as np

from ...compiling.jit import int64, subroutine
from ..geometry.dense import copy
from .coarse_tiles import MOST_ROWS, Taken
from .conflicts import packed_weight
from .leaves import CLOSED, IMPROVED, TOO_FINE, close_leaf
from .lemmas import Lemmas, find_lemma, lemma_gain
from .lookahead import look_ahead
from .records import (
    FIXED,
    MOST_SPLITS,
    ON_FLAT,
    OPEN,
    STUCK,
    Box,
    Call,
    Geometry,
    Members,
    Tile,
)
from .spans import is_flat
from .tiles import (
    WEIGHT,
    bound_parts,
    choose_splits,
    open_rows,
    value_at_centre,
)
from .transcript import CONFLICTS, NODES, Transcript, note_bound, note_halvings
from .workspace import Workspace

# These decide only the speed.
SUCCESS_RATE = 0.65  # at which a search for conflicts only just pays
SOON = 1.6  # how far beyond their usual yield conflicts are expected to close a box's halves
WITHIN_SIGHT = 0.9  # of the weight wrong at the centre: the lookahead seldom proves more
HELPFUL_LEMMAS = 0.6  # of what a box still needs

NEEDS_LEMMA = -1


@subroutine
def examine(
    geometry: Geometry,
    space: Workspace,
    lemmas: Lemmas,
    call: Call,
    box: Box,
    tile: Tile,
    transcript: Transcript | None,
) -> int:
    """Raise a new box's bound, and choose how to part it unless that is hopeless. Returns its kind."""
    rank, rows = geometry.unit.shape[1], space.buffer.ints[open_rows(tile)]
    if call.mode != FIXED and box.centre_loss - 1e-5 * (box.centre_loss - box.lost) < call.cutoff:
        _try_centre(geometry, rows, box, call)
    gain, taken = lemma_gain(lemmas, tile, call.work) if tile.live else (0.0, 0)
    box.bound = max(box.bound, box.lost + gain)
    if transcript is not None:
        note_bound(transcript, box.node, box.lost + gain, taken, transcript.counts[CONFLICTS])
    # On a whole face, halving closes few rows at first, so there conflicts pay sooner.
    most_rows = call.conflict_rows[
        min(rank + (box.lost == 0 and not tile.halvings), len(call.conflict_rows) - 1)
    ]
    size_class = math.frexp(1.0 + tile.count * tile.count)[1] - 1 if tile.count <= most_rows else 0
    if box.bound < call.cutoff and size_class and call.yields[size_class]:
        _pack_conflicts(geometry, space, lemmas, call, box, tile, gain, taken, size_class, transcript)
    if box.bound >= call.cutoff:
        return OPEN
    kind = _handle_stall(geometry, space, lemmas, call, box, rows, transcript) if box.stalled else OPEN
    if kind != OPEN or box.bound >= call.cutoff:
        return kind
    # Conflicts are costly, so where they may soon close the parts, make few of those.
    soon = size_class and call.cutoff - box.lost < SOON * call.yields[size_class] * (
        box.centre_loss - box.lost
    )
    wanted = MOST_SPLITS if not soon else 2 if tile.live else 1  # among flats, single halvings gain little
    need = (call.cutoff - box.lost) * call.weight_scale
    choose_splits(space.buffer.floats, box, tile, wanted, need, space.scratch[0])
    if not box.splits:
        return STUCK
    if transcript is None and _is_within_sight(call, box, tile):
        _look_ahead(geometry, space, call, box, tile, Taken(lemmas.masks, taken, gain))
        return OPEN
    bound_parts(space.buffer.floats, box, tile, call.weight_scale)
    if transcript is not None:
        note_halvings(transcript, box)
    call.work += 80 + tile.count
    return OPEN


@subroutine
def _is_within_sight(call: Call, box: Box, tile: Tile) -> bool:
    is_plain = box.splits == MOST_SPLITS and not box.stalled and tile.count <= MOST_ROWS
    is_near = call.cutoff - box.lost < WITHIN_SIGHT * (box.centre_loss - box.lost)
    return call.lookahead_levels > 0 and is_plain and is_near


@subroutine
def _look_ahead(geometry: Geometry, space: Workspace, call: Call, box: Box, tile: Tile, taken: Taken) -> None:
    """First with the lemmas, where they do much. Then without, since halving may make more of their rows."""
    for part in range(len(box.parts)):
        box.parts[part] = box.bound
    is_helped = taken.gain > HELPFUL_LEMMAS * (call.cutoff - box.lost)
    for with_lemmas in range(int64(is_helped), -1, -1):
        own = Taken(taken.masks, taken.bits * with_lemmas, taken.gain * with_lemmas)
        copy(space.scratch[0], space.scratch[1])
        if look_ahead(space.buffer, geometry.weight, own, box, tile, space.scratch[1], space.coarse, call):
            return


@subroutine
def _try_centre(geometry: Geometry, rows: Members, box: Box, call: Call) -> None:
    loss = 0.0
    for row in rows:
        loss += geometry.weight[row] * (value_at_centre(geometry, box, int64(row)) <= geometry.noise)
    call.work += 5 * len(rows)
    if box.lost + loss < call.cutoff:
        call.best, call.cutoff = box.lost + loss, (box.lost + loss) * (1 - call.tie)
        for k in range(geometry.unit.shape[1]):
            call.point[k] = box.centre[k]


@subroutine
def _pack_conflicts(
    geometry: Geometry,
    space: Workspace,
    lemmas: Lemmas,
    call: Call,
    box: Box,
    tile: Tile,
    gain: float,
    taken: int,
    size_class: int,
    transcript: Transcript | None,
) -> None:
    """Add what the open rows must lose, where that may close the box."""
    wrong, expected, floats = box.centre_loss - box.lost, call.yields[size_class], space.buffer.floats
    if call.cutoff - box.lost - gain > expected * wrong:
        return
    rows, covered = space.buffer.ints[open_rows(tile)], 0.0
    values, weights = floats[tile.offset :], floats[tile.offset + WEIGHT * tile.stride :]
    for t in range(tile.count if taken else 0):
        is_covered = (lemmas.masks[np.uint32(rows[t])] & taken != 0) & (values[t] < 0)
        covered += weights[t] * is_covered
    covered /= call.weight_scale
    if gain < expected * covered:  # conflicts would make more of the lemmas' rows
        gain, taken, covered = 0.0, 0, 0.0
    need, wrong = call.cutoff - box.lost - gain, wrong - covered
    if need <= expected * wrong:
        first = transcript.counts[CONFLICTS] if transcript is not None else 0
        packed, work = packed_weight(
            geometry,
            space.buffer,
            box,
            tile,
            lemmas.masks,
            taken,
            need,
            wrong,
            space.block,
            call.block_rows,
            transcript,
        )
        box.bound = max(box.bound, box.lost + gain + packed)
        if transcript is not None:
            note_bound(transcript, box.node, box.lost + gain + packed, taken, first)
        call.work += work
        if need > (expected - 0.06) * wrong:
            call.yields[size_class] += 0.02 * ((packed >= need) - SUCCESS_RATE)


@subroutine
def _handle_stall(
    geometry: Geometry,
    space: Workspace,
    lemmas: Lemmas,
    call: Call,
    box: Box,
    rows: Members,
    transcript: Transcript | None,
) -> int:
    """OPEN while halving is still worth it. Rows that meet in a flat never close along it."""
    rank, count = geometry.unit.shape[1], len(rows)
    persistent = box.stalled > 2 * rank
    fresh = (
        call.lemma_rows + rank < count < min(box.flat_size, len(geometry.weight))
        and box.stalled >= MOST_SPLITS
    )
    flat = count > call.lemma_rows + rank and (persistent or is_flat(geometry.unit, rows, space.scratch))
    call.work += 2 * rank * count
    if 0 < count <= call.leaf_rows and box.stalled <= MOST_SPLITS and not flat:
        outcome = _search_leaf(geometry, space, call, box, rows, transcript)
        if outcome in (IMPROVED, TOO_FINE):
            return STUCK
    if fresh and flat and box.bound < call.cutoff:
        slot = find_lemma(lemmas, rows)
        if slot < 0 or not lemmas.slots[slot].settled:
            return NEEDS_LEMMA
    if count >= box.flat_size:
        return STUCK if box.stalled > 3 * rank + 6 else OPEN
    return ON_FLAT if persistent else OPEN


@subroutine
def _search_leaf(
    geometry: Geometry, space: Workspace, call: Call, box: Box, rows: Members, transcript: Transcript | None
) -> int:
    while True:
        if transcript is not None:
            nodes, conflicts = transcript.counts[NODES], transcript.counts[CONFLICTS]
        outcome, loss, work = close_leaf(
            geometry, rows, box, call.cutoff - box.lost, space.leaf, space.lp, transcript
        )
        call.work += work
        if outcome == CLOSED:
            box.bound = call.cutoff
        elif transcript is not None:
            transcript.counts[NODES], transcript.counts[CONFLICTS] = nodes, conflicts
        if outcome != IMPROVED or call.mode == FIXED or not box.lost + loss < call.best:
            return outcome
        call.best, call.cutoff = box.lost + loss, (box.lost + loss) * (1 - call.tie)
        for k in range(geometry.unit.shape[1]):
            call.point[k] = box.centre[k] + box.half[k] * space.lp.point[k]
