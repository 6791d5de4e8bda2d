"""A tree in the units of X."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..sweep import between
from .chains import NO_CUT
from .sorted_table import Table


class Fork(NamedTuple):
    """A row goes `above` where `x[column] > threshold`. None is a leaf, which takes its cheaper class."""

    column: int
    threshold: float
    below: "Fork | None"
    above: "Fork | None"


def fork_of(numbers: tuple[int, ...], table: Table, X: Floats, rows: Indices | None = None) -> Fork | None:
    """From a candidate's numbers. Each threshold lies halfway between the nearest rows that reach it."""
    if not numbers or numbers[0] == NO_CUT:
        return None
    rows = np.arange(len(X)) if rows is None else rows
    chain, level, half = numbers[0], numbers[1], len(numbers) // 2 + 1
    start, end = table.chains.starts[chain : chain + 2]
    column, falls = divmod(int(table.origins[chain]), 2)
    last_inside = start + table.chains.levels[start:end].searchsorted(np.int32(level), "right") - 1
    edge = X[table.chains.rows[last_inside], column]
    values, inside, outside = X[:, column][rows], numbers[2:half], numbers[half:]
    goes_above = values >= edge if falls else values > edge
    lower, upper = (~goes_above).nonzero()[0], goes_above.nonzero()[0]
    below = fork_of(outside if falls else inside, table, X, rows[lower])
    above = fork_of(inside if falls else outside, table, X, rows[upper])
    if not (len(lower) and len(upper)):
        return above if len(upper) else below
    return Fork(column, between(values[lower].max(), values[upper].min()), below, above)


def numbers_of(fork: Fork | None, table: Table, X: Floats, depth: int = 3) -> tuple[int, ...]:
    """Of a tree that parts the table's rows as this one does."""
    if fork is None or not depth:
        return (NO_CUT, NO_CUT) * (2**depth - 1)
    chains, goes_above = table.chains, X[:, fork.column] > fork.threshold
    for chain in np.flatnonzero(table.origins // 2 == fork.column).tolist():
        falls, entries = bool(table.origins[chain] % 2), slice(*chains.starts[chain : chain + 2])
        is_inside = goes_above == falls
        count = np.count_nonzero(is_inside[chains.rows[entries]])
        if count and count == np.count_nonzero(chains.row_ticks[is_inside]):
            sides = (fork.above, fork.below) if falls else (fork.below, fork.above)
            inside, outside = (numbers_of(side, table, X, depth - 1) for side in sides)
            return chain, int(chains.levels[entries][count - 1]), *inside, *outside
    # All the table's rows go one way.
    return numbers_of(fork.above if chains.row_ticks[goes_above].any() else fork.below, table, X, depth)


def cost_of(fork: Fork | None, X: Floats, cost: Floats | Indices, rows: Indices | None = None) -> float:
    rows = np.arange(len(X)) if rows is None else rows
    if fork is None:
        total: float = cost[rows].sum().item()  # ticks stay whole
        return min(total, 0)
    goes_above = X[:, fork.column][rows] > fork.threshold
    below = cost_of(fork.below, X, cost, rows.compress(~goes_above))
    return below + cost_of(fork.above, X, cost, rows.compress(goes_above))
