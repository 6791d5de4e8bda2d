"""Metropolis steps along lines whose effect on every row is known, so that a step costs one pass."""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Indices
from ...compiling.jit import kernel, proposal

Singles = NDArray[np.float32]


@proposal
def _cost_after(scores: Singles, rates: Singles, step: np.float32, cost: Singles) -> float:
    total = np.float32(0)
    for i in range(len(cost)):
        total += np.float32(scores[i] + step * rates[i] > 0) * cost[i]
    return float(total)


@kernel(
    "void(f8[:, ::1], f4[:, ::1], f8[::1], f8[:, ::1], f4[:, ::1], f4[::1], i8[::1], f8[:, ::1], "
    "f8[:, ::1], f8, i8[::1])"
)
def move(
    points: Floats,
    scores: Singles,
    totals: Floats,
    lines: Floats,
    rates: Singles,
    cost: Singles,
    signs: Indices,
    steps: Floats,
    allowances: Floats,
    coldness: float,
    taken: Indices,
) -> None:
    """Each point tries a step along each line, weighed by exp(-coldness * total cost - |point|^2 / 2).

    `scores` and `rates` are the points and the lines times the rows. `steps` and `allowances`, which are
    standard exponentials, have a value for each point and line. Sets `totals`, and counts steps `taken`.
    """
    for p in range(len(points)):
        point, score = points[p], scores[p]
        totals[p] = _cost_after(score, score, np.float32(0), cost)
        for k in range(len(lines)):
            step, allowance = steps[p, k], allowances[p, k]
            for j in range(len(point)):
                moved = point[j] + step * lines[k, j]
                allowance -= (moved * moved - point[j] * point[j]) / 2 if moved * signs[j] >= 0 else np.inf
            if allowance == -np.inf:
                continue
            rate, short_step = rates[k], np.float32(step)
            after = _cost_after(score, rate, short_step, cost)
            if coldness * (after - totals[p]) < allowance:
                for j in range(len(point)):
                    point[j] += step * lines[k, j]
                for i in range(len(score)):
                    score[i] += short_step * rate[i]
                totals[p] = after
                taken[k] += 1
