"""A table by columns, prepared once for all its subsets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Indices
from ..geometry.rows import Rows

FEW_VALUES, DOMINANT_SHARE = 4, 0.6
MOSTLY_ONE_VALUE = -1
ENTRIES_AT_ONCE = 1_000_000


class Columns(NamedTuple):
    """Those that vary, the most promising first."""

    values: Floats  # (columns, rows)
    order: NDArray[np.int32]  # each column's rows, by value
    codes: NDArray[np.uint8]  # each value's place among a column's few, or whether it is not the dominant one
    levels: Indices  # how many values a few-valued column has; for the others, MOSTLY_ONE_VALUE or 0
    cost: Floats  # of calling each row positive
    signs: Indices


COLUMNS = "Tuple((f8[:, ::1], i4[:, ::1], u1[:, ::1], i8[::1], f8[::1], i8[::1]))"


def by_columns(rows: Rows, favoured: Indices) -> tuple[Columns, Indices]:
    """The table, and the position that each of its columns has in the rows.

    After the `favoured` come those on which the two classes' distributions are furthest apart.
    """
    signs, rows = rows.signs, rows.points
    sign = rows.z[:, -1]
    values, cost = np.ascontiguousarray(rows.z[:, :-1].T * sign), -sign * rows.weight
    shares = cost / np.where(cost > 0, cost[cost > 0].sum(), 1e-300 - cost[cost < 0].sum())
    order, codes = np.empty(values.shape, np.int32), np.empty(values.shape, np.uint8)
    levels, distance, step = (
        np.empty(len(values), np.int64),
        np.empty(len(values)),
        ENTRIES_AT_ONCE // len(cost) + 1,
    )
    for first in range(0, len(values), step):
        part = slice(first, first + step)
        order[part] = ranked = np.argsort(values[part], axis=1)
        ordered = np.take_along_axis(values[part], ranked, axis=1)
        rises = np.c_[ordered[:, 1:] > ordered[:, :-1], np.ones(len(ranked), bool)]
        np.put_along_axis(codes[part], ranked, np.cumsum(rises, axis=1) - rises, axis=1)
        levels[part], distance[part] = (
            rises.sum(axis=1),
            np.abs(np.cumsum(shares[ranked], axis=1) * rises).max(axis=1),
        )
        usual = values[part] == ordered[:, len(cost) // 2, None]
        dominated = (levels[part] > FEW_VALUES) & (usual.mean(axis=1) >= DOMINANT_SHARE)
        codes[part][dominated], levels[part][dominated] = ~usual[dominated], MOSTLY_ONE_VALUE
    distance[favoured] += 2
    positions = np.argsort(-distance, kind="stable")
    positions = positions[levels[positions] != 1]
    few = np.where(levels <= FEW_VALUES, levels, 0)[positions]
    return Columns(
        values[positions], order[positions], codes[positions], few, cost, signs[positions]
    ), positions
