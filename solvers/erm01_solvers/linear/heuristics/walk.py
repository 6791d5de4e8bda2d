"""A local search for a good direction: simulated annealing over the corners of the rows' arrangement.

Row i counts as right where unit[i] . v >= level[i], a random level near 1. That takes all ties away, and
a corner that meets the levels has real space around it. A step frees one of the corner's rows and moves
along that edge to another corner, however thin the cells on the way.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import kernel, subroutine

NEAREST = 24


class Corner(NamedTuple):
    rates: (
        Floats  # (rank - 1, n + rank): how each row's slack, and then each coordinate, moves along each edge
    )
    slack: Floats  # (n + rank,): the rows' slacks, and then the point
    distance: Floats
    nearest: Indices


@kernel("(f8[:, ::1], f8[::1], f8[::1], f8[::1], f8[::1], f8, f8[::1])")
def walk(
    rates: Floats, slack: Floats, weight: Floats, heat: Floats, chance: Floats, least: float, best: Floats
) -> float:
    """One step per temperature in `heat`. Returns the least loss so far, whose point is in `best`."""
    edges, rows = len(rates), len(weight)
    corner = Corner(rates, slack, np.empty(rows), np.empty(rows + 1, np.int64))
    reach = np.empty(edges)
    for k in range(edges):
        reach[k] = 1.0
    for step in range(len(heat)):
        edge = int(chance[step] * edges)
        loss, row, reach[edge] = _choose(
            corner, weight, edge, heat[step], chance[step] * edges - edge, reach[edge]
        )
        if row < 0:
            continue
        reach[edge] *= abs(rates[edge, row])
        _pivot(corner, edge, row)
        if loss < least:
            least = loss
            for k in range(len(best)):
                best[k] = slack[rows + k]
    return least


@subroutine
def _choose(
    corner: Corner, weight: Floats, edge: int, heat: float, chance: float, reach: float
) -> tuple[float, int, float]:
    """Draw the next corner from the nearest ones on the edge: its loss, its new row, and how far to look."""
    rates, slack, distance, nearest = corner.rates[edge], corner.slack, corner.distance, corner.nearest
    rows = len(weight)
    for i in range(rows):
        distance[i] = -slack[i] / rates[i] if abs(rates[i]) > 1e-9 else np.inf
    for _ in range(12):
        count = 0
        for i in range(rows):
            count += abs(distance[i]) < reach
        if count < NEAREST // 2 and count < rows // 3:
            reach *= min(8.0, NEAREST / (count + 1))
        elif count > 2 * NEAREST:
            reach *= NEAREST / count
        else:
            break
    count, loss = 0, 0.0
    for i in range(rows):
        nearest[np.uint64(count)] = i
        count += abs(distance[i]) < reach
        loss += weight[i] * (slack[i] < 0)
    count = min(count, 4 * NEAREST)
    for a in range(count):
        row, b = nearest[a], a
        if (slack[row] < 0) != (rates[row] > 0):  # count it as it stands at the near end of the edge
            loss += weight[row] if rates[row] > 0 else -weight[row]
        while b and distance[nearest[b - 1]] > distance[row]:
            nearest[b] = nearest[b - 1]
            b -= 1
        nearest[b] = row
    chosen, chosen_loss, chosen_score = -1, np.inf, np.inf
    for a in range(count):
        row = nearest[a]
        loss -= weight[row] * (rates[row] > 0)
        chance = (chance * 9301.37 + 0.2113) % 1.0
        score = loss + heat * np.log(-np.log(chance + 1e-300))
        if score < chosen_score and slack[row] != 0 and abs(rates[row]) > 1e-6:
            chosen, chosen_loss, chosen_score = row, loss, score
        loss += weight[row] * (rates[row] < 0)
    return chosen_loss, chosen, reach


@subroutine
def _pivot(corner: Corner, edge: int, row: int) -> None:
    along, slack = corner.rates[edge], corner.slack
    scale, move = 1 / along[row], slack[row]
    for i in range(len(slack)):
        along[i] *= scale
        slack[i] -= move * along[i]
    along[row], slack[row] = 1.0, 0.0
    for k in range(len(corner.rates)):
        other = corner.rates[k]
        factor = other[row]
        if k != edge:
            for i in range(len(slack)):
                other[i] -= factor * along[i]
