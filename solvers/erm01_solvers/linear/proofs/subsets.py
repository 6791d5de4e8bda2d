"""Prove a bound for every subset of columns: on supersets while they save work, and then one by one."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from math import comb

import numpy as np

from erm01_checker.linear.scope import Scope
from erm01_checker.linear.subsets import BY_MEDIAN, BY_VALUE, RUN, SEARCH, SWEEP, Cells
from erm01_checker.linear.supersets import MOST_SUBSETS, MOST_WITHIN
from erm01_checker.linear.table import Table

from ...arrays import Flags, Indices
from ...proof_fields import Write, whole, wholes
from ..subsets.columns import DOMINANT_SHARE, FEW_VALUES
from .boxes import ProofContext
from .methods import prove_table
from .one_subset import Proved, SubsetProver
from .screen import as_columns, rows_at_medians, swept_bounds
from .supersets import Supersets

# These decide only the speed. A swept superset pays where it closes LEAST_CLOSED subsets, failures included.
LEAST_SUBSETS, MOST_EXTRA, LEAST_CLOSED = 500, 4, 2.5
SWEPT_AT_ONCE, SEARCHED_AT_ONCE, SAMPLED = 256, 32, 15


def prove_all_columns(table: Table, target: float, context: ProofContext, write: Write) -> float:
    columns = len(table.values)
    write(whole(columns) + wholes(np.zeros(columns, np.int64)) + whole(0) + wholes([SEARCH]))
    return prove_table(table.varying(), target, True, context, write, blocks=True)


class SubsetProof:
    def __init__(self, table: Table, scope: Scope, target: float, context: ProofContext) -> None:
        self.table, self.scope, self.bound, self.context = table, scope, target, context
        self.cells = Cells(table, _partings(table))
        self._sweep = partial(
            swept_bounds, as_columns(table, self.cells.partings), rows_at_medians(self.cells)
        )

    def run(self, write: Write) -> float:
        scope, pipeline = self.scope, self.context.pipeline
        subsets, supersets = scope.subsets(), []
        if LEAST_SUBSETS <= scope.subset_count <= MOST_SUBSETS and scope.size**2 <= MOST_WITHIN:
            cover = self._covered()
            subsets, supersets = cover.open_subsets(), cover.steps
        write(whole(scope.size) + wholes(self.cells.partings) + whole(len(supersets)) + b"".join(supersets))
        while run := list(islice(subsets, RUN)):
            methods, steps = np.full(len(run), SWEEP), list[bytes]()
            for place in np.flatnonzero(~self._are_swept(np.array(run))).tolist():
                pipeline.make_room()
                prover = SubsetProver(self.cells, run[place], self.bound, self.context)
                pipeline.submit(prover.prove, partial(self._merge, methods, steps, place))
            pipeline.merge_all()
            write(wholes(methods) + b"".join(steps))
        return self.bound

    def _merge(self, methods: Indices, steps: list[bytes], place: int, proved: Proved) -> None:
        methods[place], self.bound = proved.method, min(self.bound, proved.bound)
        steps.append(proved.steps)

    def _are_swept(self, sets: Indices) -> Flags:
        work = 3 * len(sets) * len(self.table.cost)
        bounds = self.context.control.run_interruptibly(partial(self._sweep, sets), work)
        return (bounds >= 0) & (self.table.floor + bounds >= self.bound)

    def _covered(self) -> Supersets:
        """The widest supersets come first. Their extra columns are those that do worst by themselves."""
        cover, losses = Supersets(self.scope), []
        for column in cover.others.tolist():
            self.context.control.check()
            losses.append(-self.table.sweep(column, None))
        weak = cover.others[np.argsort(losses, kind="stable")[: 2 * len(losses) // 3]]
        extras = [
            extra
            for extra in range(MOST_EXTRA, 0, -1)
            if comb(cover.size + extra, extra) * cover.size <= MOST_WITHIN
        ]
        if len(parting := weak[self.cells.partings[weak] > 0]):
            for extra in extras:
                self._cover_by_sweeps(cover, parting, extra)
        sample = next(self._unswept(cover, SAMPLED), ())
        works = [self._prover(seed).prove().work for seed in sample] if len(sample) == SAMPLED else []
        for extra in extras[-2:] if works else ():
            self._cover_by_steps(cover, weak, extra, float(np.median(works)))
        return cover

    def _cover_by_sweeps(self, cover: Supersets, pool: Indices, extra: int) -> None:
        for seeds in cover.seeds(SWEPT_AT_ONCE):
            sets, numbers = cover.grown(seeds, pool, extra, 2 * extra + 2)
            swept, step = np.flatnonzero(self._are_swept(self._with_included(sets))), whole(SWEEP)
            closed = sum(cover.add(sets[place], numbers[place], step) for place in swept.tolist())
            if closed < LEAST_CLOSED * len(sets) and len(seeds) == SWEPT_AT_ONCE:
                return

    def _cover_by_steps(self, cover: Supersets, pool: Indices, extra: int, usual_work: float) -> None:
        """A superset may take the work of the subsets that it would close. `saved` forgets slowly."""
        pipeline, saved = self.context.pipeline, 0.0

        def merge(columns: Indices, numbers: Indices, proved: Proved) -> None:
            nonlocal saved
            if proved.bound >= self.bound:
                saved += usual_work * cover.add(columns, numbers, whole(proved.method) + proved.steps)
            saved -= proved.work

        for seeds in self._unswept(cover, SEARCHED_AT_ONCE):
            for columns, numbers in zip(*cover.grown(seeds, pool, extra, 32), strict=True):
                pipeline.make_room()
                attempt = partial(self._prover(columns).attempt, usual_work * cover.is_open[numbers].sum())
                pipeline.submit(attempt, partial(merge, columns, numbers))
            pipeline.merge_all()
            if (saved := 0.7 * saved) <= 0:
                return

    def _unswept(self, cover: Supersets, batch: int) -> Iterator[Indices]:
        """Batches of open subsets that need steps."""
        waiting = np.empty((0, cover.size), np.int64)
        for seeds in cover.seeds(batch):
            waiting = np.concatenate([waiting, seeds[~self._are_swept(self._with_included(seeds))]])
            if len(waiting := waiting[cover.is_open[cover.numbers(waiting)[:, 0]]]) >= batch:
                yield waiting[:batch]
                waiting = waiting[batch:]

    def _prover(self, columns: Indices) -> SubsetProver:
        subset = (*columns.tolist(), *self.scope.included.tolist())
        return SubsetProver(self.cells, subset, self.bound, self.context)

    def _with_included(self, sets: Indices) -> Indices:
        return np.concatenate([sets, np.tile(self.scope.included, (len(sets), 1))], axis=1)


def _partings(table: Table) -> Indices:
    partings = np.zeros(len(table.values), np.int64)
    for column, (values, ranks) in enumerate(zip(table.values, table.ranks, strict=True)):
        dominated = np.bincount(ranks).max() >= DOMINANT_SHARE * len(ranks)
        partings[column] = BY_VALUE if len(values) <= FEW_VALUES else BY_MEDIAN * dominated
    return partings
