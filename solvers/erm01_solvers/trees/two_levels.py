"""The best tree of depth 2, by narrowing spans of root cuts.

More rows never have a smaller loss. So no cut of a span does better than the loss inside the cut before the
span, plus the loss outside the cut after it. The same holds for the stumps of each single chain.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Indices
from ..compiling.jit import allocator, int64, kernel, subroutine
from ..compiling.simd import WIDTH
from .chains import CHAINS, NO_CUT, Chains, Shorts, level_around, row_index, unsigned
from .stumps import CHUNK, INSIDE, OUTSIDE, Lanes, best_level, scan

# A span is the cuts of one chain that end among its entries from LOW up to HIGH. None of them loses less
# than FLOOR inside, or than FLOOR + 1 outside. PROBES is how many of them to try next.
CHAIN, LOW, HIGH, FLOOR, PROBES, SPAN_FIELDS = 0, 1, 2, 3, 5, 6
# A lane has the cut of a span that ends with the entries from LOW up to HIGH. SPAN is its place in the batch.
SPAN = 5
# The best tree is its loss, then a chain and a level each for its root, its inside and its outside.
LOSS, ROOT, CHILDREN, TREE_FIELDS = 0, 1, 3, 7
WORK_PER_CHAIN = 40


class Spans(NamedTuple):
    fields: Indices
    chain_floors: Indices  # for each span, chain and side, the least loss of that chain's stumps


class Totals(NamedTuple):
    """Over all rows."""

    ticks: int
    gain: int  # the negative ticks
    rows: int


class Batch(NamedTuple):
    """The spans that are being probed, each with its lanes side by side and falling."""

    spans: Spans
    cuts: Indices  # for each lane
    losses: Indices  # for each chain, side and lane
    children: Indices  # for each lane and side, the chain of its best stump


@subroutine
def copy_span(source: Spans, place: int, target: Spans, target_place: int) -> None:
    for field in range(SPAN_FIELDS):
        target.fields[target_place, field] = source.fields[place, field]
    for slot in range(source.chain_floors.shape[1]):
        target.chain_floors[target_place, slot] = source.chain_floors[place, slot]


@subroutine
def _open_span(spans: Spans, place: int, chain: int, low: int, high: int) -> None:
    span = spans.fields[place]
    span[CHAIN], span[LOW], span[HIGH], span[PROBES] = chain, low, high, WIDTH
    span[FLOOR + INSIDE] = span[FLOOR + OUTSIDE] = 0
    for slot in range(spans.chain_floors.shape[1]):
        spans.chain_floors[place, slot] = 0


@subroutine
def _place_probes(chains: Chains, batch: Batch, span: int, used: int, wanted: int, rows: int) -> int:
    """Evenly, so that no piece keeps more than half the span. Returns the number of lanes now in use."""
    fields = batch.spans.fields[span]
    low, high = fields[LOW], fields[HIGH]
    # A chain that leaves out most of the rows is first cut at its end, which bounds their loss.
    at_end = high == chains.starts[fields[CHAIN] + 1] and 2 * (high - chains.starts[fields[CHAIN]]) < rows
    for pieces in range(min(wanted, WIDTH - used) + 1, 1, -1):
        if low < high:
            cut, entry = batch.cuts[used], high - 1 - (0 if at_end else (high - low) // pieces)
            cut[LOW], cut[HIGH] = level_around(chains.levels, entry, low, high)
            cut[CHAIN], cut[SPAN], high = fields[CHAIN], span, cut[LOW]
            used, at_end = used + 1, False
    return used


@subroutine
def _mark_lanes(chains: Chains, lanes: Lanes, cuts: Indices, used: int, total: int, gain: int) -> int:
    """Lanes that fall along one chain share a walk. Returns the entries walked."""
    for row in range(len(lanes.bits)):
        lanes.bits[row] = 0
    walked, lane = 0, used - 1
    while lane >= 0:
        chain, top = cuts[lane, CHAIN], lane
        while top and cuts[top - 1, CHAIN] == chain and cuts[top - 1, HIGH] > cuts[top, HIGH]:
            top -= 1
        start, total_in, gain_in = chains.starts[chain], 0, 0
        while lane >= top:
            bits = (2 << lane) - (1 << top)
            for entry in range(unsigned(start), unsigned(cuts[lane, HIGH])):
                total_in += chains.ticks[entry]
                gain_in += min(chains.ticks[entry], 0)
                lanes.bits[row_index(chains.rows[entry])] |= bits
            lanes.totals[lane], lanes.totals[WIDTH + lane] = total_in, total - total_in
            lanes.gains[lane], lanes.gains[WIDTH + lane] = gain_in, gain - gain_in
            start = cuts[lane, HIGH]
            lane -= 1
        walked += start - chains.starts[chain]
    return walked


@subroutine
def _may_help(spans: Spans, count: int, chain: int, room: int) -> bool:
    """Whether a stump of this chain, with the best case on the other side, could stay below `room`."""
    for span in range(count):
        for side in range(2):
            if spans.chain_floors[span, 2 * chain + side] + spans.fields[span, FLOOR + 1 - side] < room:
                return True
    return False


@subroutine
def _probe(
    chains: Chains, lanes: Lanes, batch: Batch, count: int, used: int, room: int, split_cost: int
) -> int:
    """Sets each lane's two losses. A chain that is passed over counts as losing `room`. Returns the work."""
    cuts, losses, work = batch.cuts, batch.losses, 0
    for lane in range(used):
        for side in range(2):
            slot = side * WIDTH + lane
            cuts[lane, FLOOR + side] = min(lanes.totals[slot], 0) - lanes.gains[slot]
            batch.children[lane, side] = NO_CUT
    for chain in range(len(chains.starts) - 1):
        length, first = chains.starts[chain + 1] - chains.starts[chain], 2 * WIDTH * chain
        work += WORK_PER_CHAIN
        if not (length and _may_help(batch.spans, count, chain, room)):
            for slot in range(first, first + 2 * WIDTH):
                losses[slot] = room
            continue
        work += scan(chains, lanes, chain, split_cost, losses)
        for lane in range(used):
            for side in range(2):
                if losses[first + side * WIDTH + lane] < cuts[lane, FLOOR + side]:
                    cuts[lane, FLOOR + side] = losses[first + side * WIDTH + lane]
                    batch.children[lane, side] = chain
    return work


@subroutine
def _offer(chains: Chains, lanes: Lanes, batch: Batch, used: int, split_cost: int, best: Indices) -> None:
    cuts, chosen = batch.cuts, -1
    for lane in range(used):
        if cuts[lane, FLOOR + INSIDE] + cuts[lane, FLOOR + OUTSIDE] + split_cost < best[LOSS]:
            best[LOSS], chosen = cuts[lane, FLOOR + INSIDE] + cuts[lane, FLOOR + OUTSIDE] + split_cost, lane
    if chosen < 0:
        return
    best[ROOT], best[ROOT + 1] = cuts[chosen, CHAIN], chains.levels[cuts[chosen, LOW]]
    for side in range(2):
        chain, level = batch.children[chosen, side], NO_CUT
        if chain != NO_CUT:
            _, level = best_level(
                chains, chain, lanes.bits, chosen, side, lanes.totals[side * WIDTH + chosen]
            )
        best[CHILDREN + 2 * side], best[CHILDREN + 2 * side + 1] = chain, level


@subroutine
def _push_piece(batch: Batch, span: int, before: int, after: int, room: int, stack: Spans, size: int) -> int:
    """The part of a span between two of its lanes, where -1 is its own end. Returns the stack's size."""
    cuts, whole, piece = batch.cuts, batch.spans.fields[span], stack.fields[size]
    piece[CHAIN] = whole[CHAIN]
    piece[LOW] = whole[LOW] if before < 0 else cuts[before, HIGH]
    piece[HIGH] = whole[HIGH] if after < 0 else cuts[after, LOW]
    piece[FLOOR + INSIDE] = whole[FLOOR + INSIDE] if before < 0 else cuts[before, FLOOR + INSIDE]
    piece[FLOOR + OUTSIDE] = whole[FLOOR + OUTSIDE] if after < 0 else cuts[after, FLOOR + OUTSIDE]
    floor = piece[FLOOR + INSIDE] + piece[FLOOR + OUTSIDE]
    if piece[LOW] == piece[HIGH] or floor >= room:
        return size
    at_ends = 0.0
    for side, lane in ((int64(INSIDE), before), (int64(OUTSIDE), after)):
        for chain in range(stack.chain_floors.shape[1] // 2):
            slot = 2 * chain + side
            stack.chain_floors[size, slot] = (
                batch.spans.chain_floors[span, slot] if lane < 0 else batch.losses[slot * WIDTH + lane]
            )
        known = max(before, after) if lane < 0 else lane
        at_ends += (cuts[known, FLOOR + INSIDE] + cuts[known, FLOOR + OUTSIDE]) / 2
    # A guess: the floor's distance from the losses at the ends shrinks in step with the width.
    piece[PROBES] = int(max(min(1.25 * (at_ends - floor) / max(at_ends - room, 1.0), WIDTH), 1.0))
    return size + 1


@allocator
def _new_spans(count: int, chains: int) -> Spans:
    return Spans(np.empty((count, SPAN_FIELDS), np.int64), np.empty((count, 2 * chains), np.int64))


@allocator
def new_work(chains: Chains, resumed: Indices) -> tuple[Spans, Batch, Lanes, Totals]:
    """A stack that holds the `resumed` spans, and room to probe them."""
    row_ticks, width = chains.row_ticks, len(chains.starts) - 1
    total, gain, present, halvings = 0, 0, 0, 2
    for row in range(len(row_ticks)):
        total += row_ticks[row]
        gain += min(row_ticks[row], 0)
        present += row_ticks[row] != 0
    while len(row_ticks) >> (halvings - 1):
        halvings += 1
    # The narrowest spans are on top, and a batch leaves at most two pieces a lane.
    stack = _new_spans(len(resumed) + 2 * WIDTH * halvings + 1, width)
    batch = Batch(
        _new_spans(int64(WIDTH), width),
        np.empty((WIDTH, SPAN_FIELDS), np.int64),
        np.empty(2 * WIDTH * width, np.int64),
        np.empty((WIDTH, 2), np.int64),
    )
    lanes = Lanes(
        np.zeros(len(row_ticks), np.uint8),
        np.zeros(2 * WIDTH, np.int64),
        np.zeros(2 * WIDTH, np.int64),
        np.empty(CHUNK * WIDTH, np.int64),
        np.empty(CHUNK, np.int64),
    )
    for place in range(len(resumed)):
        _open_span(stack, place, resumed[place, CHAIN], resumed[place, LOW], resumed[place, HIGH])
        for field in range(FLOOR, SPAN_FIELDS):
            stack.fields[place, field] = resumed[place, field]
    return stack, batch, lanes, Totals(total, gain, present)


@subroutine
def probe_batch(
    chains: Chains,
    totals: Totals,
    lanes: Lanes,
    batch: Batch,
    stack: Spans,
    size: int,
    roots: Indices,
    begun: int,
    room: int,
    split_cost: int,
) -> tuple[int, int, int, int, int]:
    """Fill the lanes from the stack and then from new roots, with spans that may lose less than `room`.

    Returns the stack's size, the roots begun, the batch's spans and lanes, and the work.
    """
    starts, count, used = chains.starts, int64(0), int64(0)
    while used < WIDTH and (size or begun < len(roots)):
        if size:
            size -= 1
            copy_span(stack, size, batch.spans, count)
        else:
            _open_span(batch.spans, count, roots[begun], starts[roots[begun]], starts[roots[begun] + 1])
            begun += 1
        span = batch.spans.fields[count]
        if span[LOW] < span[HIGH] and span[FLOOR + INSIDE] + span[FLOOR + OUTSIDE] < room:
            wanted = span[PROBES] if size or begun < len(roots) else WIDTH
            used = _place_probes(chains, batch, count, used, wanted, totals.rows)
            count += 1
    work = 0
    if used:
        work += (
            _mark_lanes(chains, lanes, batch.cuts, used, totals.ticks, totals.gain) + len(lanes.bits) // 32
        )
        work += _probe(chains, lanes, batch, count, used, room, split_cost)
    return size, begun, count, used, work


@subroutine
def push_pieces(batch: Batch, count: int, used: int, room: int, stack: Spans, size: int) -> int:
    """What is still open between the lanes. Returns the stack's size."""
    lane = used - 1
    for place in range(count - 1, -1, -1):
        before = int64(-1)
        while True:
            after = lane if lane >= 0 and batch.cuts[lane, SPAN] == place else -1
            size = _push_piece(batch, place, before, after, room, stack, size)
            if after < 0:
                break
            before, lane = after, lane - 1
    return size


@kernel(
    f"Tuple((int64[:, ::1], int64, int64))({CHAINS}, int64[:, ::1], int64[::1], int64[::1], int64, int64)"
)
def narrow(
    starts: Indices,
    rows: Shorts,
    levels: Shorts,
    turns: Flags,
    ticks: Indices,
    row_ticks: Indices,
    resumed: Indices,
    roots: Indices,
    best: Indices,
    split_cost: int,
    budget: int,
) -> tuple[Indices, int, int]:
    """Improve `best` over the `resumed` spans, and then over all cuts of the chains in `roots`.

    Each split adds `split_cost` to a loss. Returns the spans left, the number of roots begun, and the work.
    """
    chains = Chains(starts, rows, levels, turns, ticks, row_ticks)
    stack, batch, lanes, totals = new_work(chains, resumed)
    if min(totals.ticks, 0) - totals.gain < best[LOSS]:
        best[LOSS] = min(totals.ticks, 0) - totals.gain
        for field in range(ROOT, TREE_FIELDS):
            best[field] = NO_CUT
    size, begun, work = len(resumed), int64(0), 0
    while (size or begun < len(roots)) and work <= budget:
        size, begun, count, used, spent = probe_batch(
            chains, totals, lanes, batch, stack, size, roots, begun, best[LOSS] - split_cost, split_cost
        )
        _offer(chains, lanes, batch, used, split_cost, best)
        size, work = push_pieces(batch, count, used, best[LOSS] - split_cost, stack, size), work + spent
    return stack.fields[:size], begun, work
