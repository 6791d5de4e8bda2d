"""A local search for light covers, which raises the urgency of circuits that stay uncovered."""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import kernel, subroutine

MOST_WORK = 100_000_000


class Cover(NamedTuple):
    by_circuit: Indices  # circuit c holds members[by_circuit[c]:by_circuit[c + 1]]
    members: Indices
    by_row: Indices  # and likewise each row's circuits
    circuit_of: Indices
    lost: Flags
    hits: Indices  # per circuit: its lost rows
    hit_sum: Indices  # their numbers summed, which names the row where there is one
    urgency: Floats
    score: Floats  # per row: the urgency that it alone covers, or that it would


@kernel("(i8[::1], i8[::1], i8[::1], i8[::1], f8[::1], f8, f8[::1], b1[::1])")
def search_cover(
    by_circuit: Indices,
    members: Indices,
    by_row: Indices,
    circuit_of: Indices,
    weight: Floats,
    below: float,
    chance: Floats,
    lost: Flags,
) -> tuple[bool, int]:
    """Turn `lost` into a cover lighter than `below`. Returns whether it did, and the work done."""
    circuits, rows = len(by_circuit) - 1, len(weight)
    hits, hit_sum, urgency = np.empty(circuits, np.int64), np.empty(circuits, np.int64), np.empty(circuits)
    cover = Cover(by_circuit, members, by_row, circuit_of, lost, hits, hit_sum, urgency, np.empty(rows))
    changed, unmet = np.empty(rows, np.int64), np.empty(circuits, np.int64)
    total, work, added = 0.0, 0, -1
    for i in range(rows):
        cover.score[i], changed[i] = 0.0, -9
        total += weight[i] * lost[i]
    for c in range(circuits):
        hits[c], hit_sum[c], urgency[c] = 0, 0, 1.0
        for t in range(by_circuit[c], by_circuit[c + 1]):
            hits[c] += lost[members[t]]
            hit_sum[c] += members[t] * lost[members[t]]
        if hits[c] == 1:
            cover.score[hit_sum[c]] += 1
        elif hits[c] == 0:
            _credit(cover, c, 1.0)
    for step in range(len(chance)):
        while total >= below:
            dropped = _least_needed(cover, weight, added)
            if dropped < 0:
                return False, work
            total, changed[dropped] = total - weight[dropped], step
            work += rows + _flip(cover, dropped)
        count = 0
        for c in range(circuits):
            unmet[count] = c
            count += hits[c] == 0
        if count == 0 or work > MOST_WORK:
            return count == 0, work
        for u in range(count):
            urgency[unmet[u]] += 1
            _credit(cover, unmet[u], 1.0)
        c, added, best = unmet[int(chance[step] * count)], -1, -np.inf
        for t in range(by_circuit[c], by_circuit[c + 1]):
            row = members[t]
            appeal = cover.score[row] / weight[row] * (changed[row] < step - 1 and weight[row] < below)
            if appeal > best:
                added, best = row, appeal
        total, changed[added] = total + weight[added], step
        work += circuits + 10 * count + _flip(cover, added)
    return False, work


@subroutine
def _least_needed(cover: Cover, weight: Floats, spared: int) -> int:
    """The lost row that covers least for its weight; `spared` only if there is no other."""
    choice, least = -1, np.inf
    for i in range(len(weight)):
        if cover.lost[i] and cover.score[i] / weight[i] + 1e200 * (i == spared) < least:
            choice, least = i, cover.score[i] / weight[i] + 1e200 * (i == spared)
    return choice


@subroutine
def _flip(cover: Cover, row: int) -> int:
    change, own = -1 if cover.lost[row] else 1, cover.score[row]
    cover.lost[row] = change > 0
    for t in range(cover.by_row[row], cover.by_row[row + 1]):
        c = cover.circuit_of[t]
        others, others_sum = cover.hits[c] - (change < 0), cover.hit_sum[c] - row * (change < 0)
        if others == 0:
            _credit(cover, c, -change * cover.urgency[c])
        elif others == 1:
            cover.score[others_sum] -= change * cover.urgency[c]
        cover.hits[c] += change
        cover.hit_sum[c] += change * row
    cover.score[row] = own
    return 8 * (cover.by_row[row + 1] - cover.by_row[row])


@subroutine
def _credit(cover: Cover, circuit: int, amount: float) -> None:
    for t in range(cover.by_circuit[circuit], cover.by_circuit[circuit + 1]):
        cover.score[cover.members[t]] += amount
