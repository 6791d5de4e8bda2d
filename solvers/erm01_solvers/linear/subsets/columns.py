"""A table by columns, prepared once for all its subsets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Indices
from ...preparing.ranks import balanced, in_blocks
from ...sampling import interleaved
from ..geometry.rows import Rows

FEW_VALUES, DOMINANT_SHARE = 4, 0.6
MOSTLY_ONE_VALUE = -1


class Columns(NamedTuple):
    """Those that vary, the most promising first."""

    values: Floats  # (columns, rows)
    order: NDArray[np.int32]  # each column's rows, by value
    codes: NDArray[np.uint8]  # each value's place among a column's few, or whether it is not the dominant one
    levels: Indices  # how many values a few-valued column has; for the others, MOSTLY_ONE_VALUE or 0
    cost: Floats  # of calling each row positive
    signs: Indices


COLUMNS = "Tuple((f8[:, ::1], i4[:, ::1], u1[:, ::1], i8[::1], f8[::1], i8[::1]))"


def by_columns(rows: Rows, favoured: Indices, last: Sequence[int] | Indices = ()) -> tuple[Columns, Indices]:
    """The table, and the position that each of its columns has in the rows.

    After the `favoured` come those on which the two classes' distributions are furthest apart,
    and then the `last`.
    """
    signs, rows = rows.signs, rows.points
    rows = rows.take(interleaved(np.argsort(rows.cost, kind="stable")))  # see `order_for_conflicts`
    X, cost = rows.features, rows.cost
    order, codes = np.empty(X.T.shape, np.int32), np.empty(X.T.shape, np.uint8)
    levels, distance, shares = np.empty(X.shape[1], np.int64), np.empty(X.shape[1]), balanced(cost)
    for block, ranked in in_blocks(X):
        order[block], codes[block], levels[block] = ranked.order, ranked.ranks, ranked.levels
        distance[block] = ranked.separations(shares)
        usual = ranked.ranks == np.take_along_axis(ranked.ranks, ranked.order[:, len(X) // 2, None], axis=1)
        dominated = (ranked.levels > FEW_VALUES) & (usual.mean(axis=1) >= DOMINANT_SHARE)
        codes[block][dominated], levels[block][dominated] = ~usual[dominated], MOSTLY_ONE_VALUE
    distance[favoured] += 2
    distance[list(last)] = -np.inf
    positions = np.argsort(-distance, kind="stable")
    positions = positions[levels[positions] != 1]
    few = np.where(levels <= FEW_VALUES, levels, 0)[positions]
    values = X.T.take(positions, axis=0)
    return Columns(values, order[positions], codes[positions], few, cost, signs[positions]), positions
