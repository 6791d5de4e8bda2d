"""Prove a bound on one set of columns that no sweep settles: by arcs, by its cells, or by a search."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf
from typing import NamedTuple

from erm01_checker.linear.subsets import ARCS, BY_MEDIAN, BY_VALUE, CELLS, SEARCH, Cells
from erm01_checker.linear.table import Table

from ...proof_fields import floats, whole, wholes
from ...tolerances import TIE
from ..subsets.cells import EXCESS
from .arcs import arcs_for
from .boxes import ProofContext
from .methods import prove_table

MOST_ROWS_FOR_ARCS = 2000  # with more, their sorts take longer than the cells' searches
# Work is counted in bytes of steps. Arcs, and the setting up of a search or a lemma, take as long as so many.
ARCS_WORK, SEARCH_WORK = 12_000, 20_000


class Proved(NamedTuple):
    method: int
    steps: bytes
    bound: float
    work: int


class _TooLong(Exception):
    pass


class SubsetProver:
    """For one set of columns, on one thread."""

    def __init__(self, cells: Cells, subset: tuple[int, ...], target: float, context: ProofContext) -> None:
        self._cells, self._subset, self._target = cells, subset, target
        self._context = replace(context.on_this_thread(), on_search=partial(self._spend, SEARCH_WORK))
        self._work, self._most_work = 0, inf

    def prove(self) -> Proved:
        """It insists on the target."""
        return self._by_arcs() or self._by_cells() or self._by_search(True)

    def attempt(self, most_work: float) -> Proved:
        """Its bound falls short unless the target is reached within that work."""
        self._most_work = most_work
        with suppress(_TooLong):
            return self._by_arcs() or self._by_cells() or self._by_search(False)
        return Proved(SEARCH, b"", -inf, self._work)

    def _by_arcs(self) -> Proved | None:
        """One or two columns vary within the cells. With one, each other column is tried as its partner."""
        self._context.control.check()
        table, subset = self._cells.table, self._subset
        varying = [j for j in subset if self._cells.partings[j] != BY_VALUE]
        if len(varying) > 2 or len(table.cost) > MOST_ROWS_FOR_ARCS:
            return None
        first = varying[0] if varying else max(subset, key=lambda j: len(table.values[j]))
        for second in varying[1:] or (j for j in subset if j != first):
            own = table.on([*(j for j in subset if j not in (first, second)), first, second])
            self._spend(ARCS_WORK)
            if (ends := arcs_for(own, self._target)) is not None:
                steps = wholes([first, second]) + whole(len(ends) - 1) + floats(ends)
                return Proved(ARCS, steps, self._target, self._work)
        return None

    def _by_cells(self) -> Proved | None:
        """Ask each cell, the lightest first, for its share of what is needed. None where they fall short."""
        _, count, varying = self._cells.of(self._subset, BY_VALUE, BY_MEDIAN)
        if count < 2 or len(varying) < 2:
            return None
        cells, need = self._cells.tables(self._subset), self._target - self._cells.table.floor
        steps, stakes = [whole(0) * (len(cell.values) > 1) for cell in cells], {}
        for place, cell in enumerate(cells):
            if len(cell.values) < 2:
                need -= self._searched(cell, need, False)[0]
            else:
                need -= cell.floor
                stakes[place] = int(min(cell.cost[cell.cost > 0].sum(), -cell.cost[cell.cost < 0].sum()))
        waiting = sum(stakes.values())
        for place in sorted(stakes, key=stakes.__getitem__):
            if 0 < need <= waiting and stakes[place]:
                cell = cells[place]
                target = cell.floor + min(EXCESS * stakes[place] / waiting, 1) * need * (1 + TIE)
                bound, steps[place] = self._searched(cell, target, False)
                need -= bound - cell.floor
            waiting -= stakes[place]
        return Proved(CELLS, b"".join(steps), self._target, self._work) if need <= 0 else None

    def _by_search(self, exact: bool) -> Proved:
        bound, steps = self._searched(self._cells.table.on(self._subset).varying(), self._target, exact)
        return Proved(SEARCH, steps, bound, self._work)

    def _searched(self, table: Table, target: float, exact: bool) -> tuple[float, bytes]:
        steps = bytearray()

        def write(step: bytes) -> None:
            steps.extend(step)
            self._spend(len(step))

        # Circuits take long for each byte, so the limit on work would not hold them.
        bound = prove_table(table, target, exact, self._context, write, circuits=self._most_work == inf)
        return bound, bytes(steps)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > self._most_work:
            raise _TooLong
