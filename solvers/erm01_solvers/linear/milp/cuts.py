"""Find circuits that a solution of the cover model, whole or fractional, leaves uncovered."""

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...compiling.jit import kernel, subroutine
from ..geometry.separation import read_circuit
from ..geometry.simplex import Simplex, deepest_point, leaving_place, new_simplex, refine_mix, swap_in

VIOLATED = 0.98
REACH = 1e4


@kernel("(f8[:, ::1], f8[:, ::1], f8[::1], f8[::1], f8[:, ::1], i8[:, ::1])")
def uncovered_circuits(
    z: Floats, unit: Floats, length: Floats, lost: Floats, noise: Floats, circuits: Indices
) -> tuple[int, int]:
    """Try once per row of `noise`. Confirmed circuits go in `circuits`, padded with -1.

    The mix of rows that sums to zero at the least price is a circuit. Each row's price is its share in
    `lost`, plus a toll for each earlier circuit that it is in. Returns the count and the pivots made.
    """
    rows, rank = unit.shape
    lp, price, active = new_simplex(rank), np.empty(rows), np.empty(rows, np.bool_)
    toll, support = np.empty(rows), np.empty(rank + 1, np.int64)
    for i in range(rows):
        active[i], toll[i] = lost[i] < VIOLATED, 0.0
    count, pivots = 0, 0
    for attempt in range(len(noise)):
        for i in range(rows):
            price[i] = (lost[i] + 0.002 + toll[i]) * noise[attempt, i]
        pivots += deepest_point(unit, price, active, np.float64(REACH), lp)
        if lp.point[rank] > 100:
            break  # only the walls hold the point: the active rows are separable
        pivots += _exchange(unit, lost, active, lp)
        size, confirmed = read_circuit(z, length, lp, support)
        covered = 0.0
        for j in range(size):
            covered += lost[support[j]]
            toll[support[j]] += 0.004
        if confirmed and covered < VIOLATED:
            for j in range(rank + 1):
                circuits[count, j] = support[j] if j < size else -1
            count += 1
    return count, pivots


@subroutine
def _exchange(unit: Floats, lost: Floats, active: Flags, lp: Simplex) -> int:
    """The program weighs a row by its part in the mix, but a cover counts it whole: swap in cheaper rows."""
    rank, swaps = unit.shape[1], 0
    while swaps < 2 * rank:
        covered, costliest = 0.0, 0.0
        for j in range(rank + 1):
            if lp.basis[j] >= 0 and lp.mix[j] > 1e-13:
                covered, costliest = covered + lost[lp.basis[j]], max(costliest, lost[lp.basis[j]])
        if covered < 0.5:
            break
        best, gain = -1, 1e-3
        for i in range(len(lost)):
            if active[i] and costliest - lost[i] > gain:
                place = leaving_place(unit, i, np.float64(1), lp)
                if (
                    place >= 0
                    and lp.basis[place] >= 0
                    and lp.mix[place] > 1e-13
                    and lost[lp.basis[place]] - lost[i] > gain
                ):
                    best, gain = i, lost[lp.basis[place]] - lost[i]
        if best < 0:
            break
        swap_in(
            unit,
            lost,
            np.float64(REACH),
            lp,
            leaving_place(unit, best, np.float64(1), lp),
            best,
            np.float64(1),
        )
        swaps += 1
    refine_mix(lp)
    return (swaps + 1) * rank
