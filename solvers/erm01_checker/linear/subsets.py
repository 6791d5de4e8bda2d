"""A hyperplane on at most k columns is one on some subset of k. So the least of their bounds holds for all.

Any parting of the rows into *cells* gives a bound too: a hyperplane loses at least each cell's own optimum.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from .. import ProofError, Wholes, require
from ..fields import FIELD_WORK, Fields
from .arcs import bound_by_arcs
from .scope import Scope
from .search import bound_rows
from .supersets import Cover
from .table import Table

RUN = 1024  # subsets whose methods share a field
MOST_CELLS, MOST_ARCS = 1024, 256
TABLE_WORK = 2000  # that of a short search, which any table may need
BY_VALUE, BY_MEDIAN = 1, 2  # how a column parts the rows, if it does
SWEEP, CELLS, SEARCH, ARCS = range(4)


class Cells:
    def __init__(self, table: Table, partings: Wholes) -> None:
        self.table, self.partings = table, partings
        self._codes: dict[int, tuple[np.ndarray, int]] = {}
        for j in np.flatnonzero(partings).tolist():
            ranks = table.ranks[j]
            by_median = partings[j] == BY_MEDIAN
            codes = ranks != np.sort(ranks)[len(ranks) // 2] if by_median else ranks
            self._codes[j] = codes.astype(np.uint16), 2 if by_median else len(table.values[j])

    def of(self, subset: Sequence[int], *partings: int) -> tuple[np.ndarray, int, list[int]]:
        """Each row's cell, how many there can be, and the columns that may vary within one."""
        cell, cells, varying = np.zeros(len(self.table.cost), np.uint16), 1, []
        for j in subset:
            parts = self.partings[j] in partings and cells * self._codes[j][1] <= MOST_CELLS
            if parts:
                cell, cells = cell + cells * self._codes[j][0], cells * self._codes[j][1]
            if not parts or self.partings[j] != BY_VALUE:
                varying.append(j)
        return cell, cells, varying

    def swept(self, subset: Sequence[int]) -> int:
        """Of just the rows that lie at each parting median, where those columns are constant."""
        table, medians = self.table, [j for j in subset if self.partings[j] == BY_MEDIAN]
        if medians:
            table = replace(table, cost=table.cost * ~np.any([self._codes[j][0] for j in medians], axis=0))
        cell, count, varying = self.of([j for j in subset if j not in medians], BY_VALUE)
        require(len(varying) <= 1, "a sweep takes one column")
        return table.sweep(varying[0], cell) if varying else table.constants(cell, count)

    def tables(self, subset: Sequence[int]) -> list[Table]:
        """One for each cell that has a row. The table's floor is in none of them."""
        cell, bare = self.of(subset, BY_VALUE, BY_MEDIAN)[0], replace(self.table, floor=0)
        return [bare.on(subset, np.flatnonzero(cell == c)).varying() for c in np.unique(cell)]


def bound_subsets(fields: Fields, table: Table, scope: Scope, need: int) -> int:
    columns = len(table.values)
    if not (size := fields.whole(0, columns)):
        return table.floor
    require(size in (scope.size, columns) and len(table.cost) > 0, "its subsets do not cover the claim")
    scope = scope if size == scope.size else Scope.of(scope.X, scope.signs, size, scope.included)
    cells, least = Cells(table, fields.wholes(0, BY_MEDIAN, columns)), table.cap
    subsets, count, done = scope.subsets(), scope.subset_count, 0
    if fields.version > 2 and (supersets := fields.whole(0, 1 << 40)):
        cover, others = Cover(scope), scope.others
        for _ in range(supersets):
            numbers = cover.numbers(own := others[fields.subset(len(others))])
            require(fresh := cover.is_open[numbers].sum(), "a superset holds no subset that is still open")
            fields.spend(-3 * FIELD_WORK)  # there are no more of these than subsets
            superset, cover.is_open[numbers] = (*own.tolist(), *scope.included.tolist()), False
            least = min(least, _bound_subset(fields, cells, superset, fields.whole(SWEEP, ARCS), need))
            fields.watch((done := done + int(fresh)) / count)
        subsets = cover.open_subsets()
    while run := list(islice(subsets, RUN)):
        fields.spend(-RUN)  # the family asks for these, however well their methods compress
        for subset, method in zip(run, fields.wholes(SWEEP, ARCS, len(run)).tolist(), strict=True):
            least = min(least, _bound_subset(fields, cells, subset, method, need))
            fields.watch((done := done + 1) / count if count > 1 else None)
    return least


def _bound_subset(fields: Fields, cells: Cells, subset: tuple[int, ...], method: int, need: int) -> int:
    table = cells.table
    if method == SWEEP:
        bound = cells.swept(subset)
    elif method == CELLS:
        bound = table.floor + sum(_bound_table(fields, part, 0) for part in cells.tables(subset))
    elif method == SEARCH:
        bound = _bound_table(fields, table.on(subset).varying(), need)
    else:
        pair, arcs = fields.wholes(0, len(table.values) - 1, 2).tolist(), fields.whole(1, MOST_ARCS)
        require(len(set(pair) & set(subset)) == 2, "its arcs are not on two columns of the subset")
        own = table.on([*(j for j in subset if j not in pair), *pair])
        bound = bound_by_arcs(own, fields.floats(2 * arcs + 2).reshape(-1, 2), fields.watch)
    if bound < need:
        raise ProofError(f"it falls short of its bound on the columns {subset[:20]}, counted from 0")
    return bound


def _bound_table(fields: Fields, table: Table, need: float) -> int:
    if len(table.values) < 2:  # with no column, one row is left at most
        return table.sweep(0, None) if table.values else table.floor
    fields.spend(-TABLE_WORK)
    if not fields.whole(0, 1):
        return table.floor
    return table.floor + bound_rows(fields, *table.signed_rows(), table.cap, need - table.floor, 0, 0)
