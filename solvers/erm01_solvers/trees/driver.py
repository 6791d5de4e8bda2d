"""The way in to the tree family."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..runtime.control import Control, Stopped
from ..runtime.jit import load_kernels
from ..runtime.parts import PartSearch
from ..solution import Solution
from ..sweep import between
from ..tolerances import TIE
from .chains import NO_CUT
from .explorer import Numbers, TreeExplorer
from .table import Table, prepared

SOLVER = "bnb"
WORK_WORTH_A_THREAD = 1_000_000


class Fork(NamedTuple):
    """A row goes `above` where `x[column] > threshold`. None is a leaf, which takes its cheaper class."""

    column: int
    threshold: float
    below: "Fork | None"
    above: "Fork | None"


def best_tree(
    X: Floats, cost: Floats, control: Control, depth: int, unit: float = math.inf
) -> Solution[Fork | None]:
    """Minimise `cost[positive].sum()` over the trees of at most this depth, from 1 to 3.

    The bound is to come within `TIE` of the optimum, as a share of that or of `unit`.
    """
    load_kernels(control)
    with control.catching_ctrl_c():
        try:
            table = prepared(X, cost, control)
        except Stopped:
            return Solution(None, float(np.minimum(cost, 0).sum()), SOLVER)
        search = _searched(TreeExplorer(table, depth), control)
        bound = _bound(search, table)
        if 2**depth * table.split_cost * table.tick > TIE * max(abs(bound), unit):
            # Huge costs, and an optimum near 0: the charge for the splits would show as a gap.
            uncharged = TreeExplorer(replace(table, split_cost=0), depth)
            bound = max(bound, _bound(_searched(uncharged, control, search.work), table))
    return Solution(_fork(search.best.numbers, table, X, np.arange(len(X))), bound, SOLVER)


def _searched(explorer: TreeExplorer, control: Control, work_so_far: int = 0) -> PartSearch:
    entries, width = len(explorer.table.chains.rows), len(explorer.table.roots)
    search = PartSearch(explorer, *explorer.start(), control)
    search.work = work_so_far
    is_small = entries * (8 * width) ** (explorer.depth - 1) < WORK_WORTH_A_THREAD
    search.run(1 if is_small else control.threads, entries)
    return search


def _bound(search: PartSearch, table: Table) -> float:
    """Every tree's cost is a multiple of the greatest power of two that divides all the ticks."""
    bits = int(np.bitwise_or.reduce(table.chains.ticks))
    step = max(bits & -bits, 1) * table.tick
    return math.ceil(search.bound / step) * step


def _fork(numbers: Numbers, table: Table, X: Floats, rows: Indices) -> Fork | None:
    """Each threshold lies halfway between the nearest of the rows that reach it."""
    if not numbers or numbers[0] == NO_CUT:
        return None
    chain, level, half = numbers[0], numbers[1], len(numbers) // 2 + 1
    start, end = table.chains.starts[chain : chain + 2]
    column, falls = divmod(int(table.origins[chain]), 2)
    edge = X[table.chains.rows[start + table.chains.levels[start:end].searchsorted(level)], column]
    values, inside, outside = X[rows, column], numbers[2:half], numbers[half:]
    goes_above = values >= edge if falls else values > edge
    below = _fork(outside if falls else inside, table, X, rows[~goes_above])
    above = _fork(inside if falls else outside, table, X, rows[goes_above])
    if goes_above.all() or not goes_above.any():  # only after a stop
        return above if goes_above.any() else below
    return Fork(column, between(values[~goes_above].max(), values[goes_above].min()), below, above)
