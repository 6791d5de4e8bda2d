"""A lower bound from rows that differ in one column only, which ordinal data is full of.

A hyperplane cuts such a line of rows at one point at most, so the best single cut bounds the line's loss.
Conflicts cannot see this: the mixes of such rows are zero, not negative.
"""

import numpy as np

from ..arrays import Floats, Indices
from ..jit import subroutine
from .state import Geometry, OpenRows

SAMPLE = 1000


def find_lines(z: Floats) -> tuple[Indices, Indices] | None:
    """An order that puts each line's rows together and in sequence, and in it each row's line number.

    None where few rows share a line.
    """
    sample = z[:: len(z) // SAMPLE + 1]
    ordered = np.sort(sample[:, :-1] * sample[:, -1:], axis=0)
    steps = (ordered[1:] > ordered[:-1]).sum(axis=0)
    finest = int(steps.argmax())
    if np.delete(steps, finest).max(initial=0) > len(sample) / 12:
        return None
    points = z[:, :-1] * z[:, -1:]
    others = np.delete(points, finest, axis=1)
    order = np.lexsort([points[:, finest], *others.T])
    others = others[order]
    return order, np.r_[0, np.cumsum((others[1:] != others[:-1]).any(axis=1))]


@subroutine
def line_bound(geometry: Geometry, rows: OpenRows, start: int, end: int) -> float:
    bound, line = 0.0, -1
    # The least loss so far when the line is all positive, all negative, or has turned from one to the other.
    positive = negative = now_positive = now_negative = 0.0
    for t in range(start, end):
        row = rows.row[t]
        if geometry.line[row] != line:
            bound, line = bound + min(now_positive, now_negative), geometry.line[row]
            positive = negative = now_positive = now_negative = 0.0
        if_positive = geometry.weight[row] * (geometry.z[row, -1] < 0)
        if_negative = geometry.weight[row] - if_positive
        now_positive, now_negative = min(now_positive, negative), min(now_negative, positive)
        positive, now_positive = positive + if_positive, now_positive + if_positive
        negative, now_negative = negative + if_negative, now_negative + if_negative
    return bound + min(now_positive, now_negative)
