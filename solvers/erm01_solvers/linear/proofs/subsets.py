"""Prove a bound for every subset of columns: by a sweep, by its cells, or else by a search of its own."""

from functools import partial
from itertools import islice

import numpy as np

from erm01_checker.linear.scope import Scope
from erm01_checker.linear.subsets import BY_MEDIAN, BY_VALUE, CELLS, RUN, SEARCH, SWEEP, Cells
from erm01_checker.linear.table import Table

from ...arrays import Indices
from ...proof_fields import Write, whole, wholes
from ...tolerances import TIE
from ..subsets.cells import EXCESS
from ..subsets.columns import DOMINANT_SHARE, FEW_VALUES
from .boxes import ProofContext
from .methods import prove_table
from .screen import as_columns, rows_at_medians, swept_bounds


def prove_all_columns(table: Table, target: float, context: ProofContext, write: Write) -> float:
    columns = len(table.values)
    write(whole(columns) + wholes(np.zeros(columns, np.int64)) + whole(0) + wholes([SEARCH]))
    return prove_table(table.varying(), target, True, context, write, blocks=True)


class SubsetProof:
    def __init__(self, table: Table, scope: Scope, target: float, context: ProofContext) -> None:
        self.table, self.scope, self.bound, self.context = table, scope, target, context
        self.cells = Cells(table, _partings(table))

    def run(self, write: Write) -> float:
        table, pipeline = self.table, self.context.pipeline
        write(whole(self.scope.size) + wholes(self.cells.partings) + whole(0))
        columns, at_median = as_columns(table, self.cells.partings), rows_at_medians(self.cells)
        subsets = self.scope.subsets()
        while run := list(islice(subsets, RUN)):
            screen = partial(swept_bounds, columns, at_median, np.array(run))
            bounds = self.context.control.run_interruptibly(screen, 3 * len(run) * len(table.cost))
            methods, steps = np.full(len(run), SWEEP), list[bytes]()
            for place in np.flatnonzero((bounds < 0) | (table.floor + bounds < self.bound)).tolist():
                pipeline.make_room()
                pipeline.submit(
                    partial(self._prove, run[place], self.bound), partial(self._merge, methods, steps, place)
                )
            pipeline.merge_all()
            for step in [wholes(methods), *steps]:
                write(step)
        return self.bound

    def _merge(
        self, methods: Indices, steps: list[bytes], place: int, proved: tuple[int, list[bytes], float]
    ) -> None:
        methods[place], self.bound = proved[0], min(self.bound, proved[2])
        steps += proved[1]

    def _prove(self, subset: tuple[int, ...], target: float) -> tuple[int, list[bytes], float]:
        context, steps = self.context.on_this_thread(), list[bytes]()
        context.control.check()
        _, cells, varying = self.cells.of(subset, BY_VALUE, BY_MEDIAN)
        if (
            cells > 1
            and len(varying) > 1
            and (by_cells := _by_cells(self.cells.tables(subset), target - self.table.floor, context))
        ):
            return CELLS, by_cells, target
        return (
            SEARCH,
            steps,
            prove_table(self.table.on(subset).varying(), target, True, context, steps.append),
        )


def _by_cells(cells: list[Table], need: float, context: ProofContext) -> list[bytes] | None:
    """Ask each cell, the lightest first, for its share of what is needed. None where they fall short."""
    steps, stakes = [[whole(0) * (len(cell.values) > 1)] for cell in cells], {}
    for place, cell in enumerate(cells):
        if len(cell.values) < 2:
            need -= prove_table(cell, need, False, context, len)
        else:
            need -= cell.floor
            stakes[place] = int(min(cell.cost[cell.cost > 0].sum(), -cell.cost[cell.cost < 0].sum()))
    waiting = sum(stakes.values())
    for place in sorted(stakes, key=stakes.__getitem__):
        if 0 < need <= waiting and stakes[place]:
            cell, steps[place] = cells[place], []
            target = cell.floor + min(EXCESS * stakes[place] / waiting, 1) * need * (1 + TIE)
            need -= prove_table(cell, target, False, context, steps[place].append) - cell.floor
        waiting -= stakes[place]
    return [step for own in steps for step in own] if need <= 0 else None


def _partings(table: Table) -> Indices:
    partings = np.zeros(len(table.values), np.int64)
    for column, (values, ranks) in enumerate(zip(table.values, table.ranks, strict=True)):
        dominated = np.bincount(ranks).max() >= DOMINANT_SHARE * len(ranks)
        partings[column] = BY_VALUE if len(values) <= FEW_VALUES else BY_MEDIAN * dominated
    return partings
