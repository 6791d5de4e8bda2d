"""The search of cones: what the kernel is asked, and what becomes of the winners that it finds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Flags, Floats, Indices
from ...goals.bar import clears, settled_bound
from ...goals.goal import Sums
from ...search.control import Control
from ...search.distributed import DistributedSearch
from ...search.parts import Task
from ...search.pipeline import Pipeline
from ...search.queues import BestFirst
from ..geometry.separation import Separator
from .best_plane import BestPlane
from .explore import DEEPEST, DEPTH, ENDED, PAUSED, WINNER, explore
from .faces import Faces
from .table import Table
from .tiles import Points

FIRST_BUDGET, FULL_BUDGET, BUDGET_PER_ROW = 3_000_000, 60_000_000, 1000
SUBSET_WORK, ROW_WORK = 100_000, 30
ORTHANTS_AT_ONCE, MOST_PARTS = 64, 2000
SHARE_PER_SPLIT = 0.8  # of a cone's work, that one of its halves may hold; only for the forecast
NO_CONES = np.empty((0, 0, 0))


class Part(NamedTuple):
    """The roots from `first` up to `stop`, or else some cones in the subset of root `first`."""

    first: int
    stop: int
    cones: np.ndarray = NO_CONES


class Findings(NamedTuple):
    direction: Floats | None
    bound: int  # holds for all that was closed or given up


class Explored(NamedTuple):
    left: list[Part]
    findings: Findings
    work: int


class Briefing(NamedTuple):
    bar: Indices
    work: int


@dataclass(frozen=True)
class ConeState:
    columns: np.ndarray  # in the order that numbers the roots
    faces: Faces | None
    parts: list[Part]
    direction: np.ndarray | None
    bound: int
    work: int


class ConeSearch(DistributedSearch[Part, Briefing, Findings]):
    def __init__(self, table: Table, best: BestPlane, control: Control, pipeline: Pipeline) -> None:
        super().__init__(BestFirst(_turn, MOST_PARTS), control, pipeline)
        self.table, self.best = table, best
        self._bound, self._earlier_work = settled_bound(best.bar), 0
        self._add(Part(0, table.roots))

    @property
    def bound(self) -> int:
        """It holds once no part is open."""
        return self.table.goal.weaker(self._bound, settled_bound(self.best.bar))

    def state(self) -> ConeState:
        parts, work = list(self.open_parts(in_order=True)), self._earlier_work + self.work
        return ConeState(self.table.columns, self.table.faces, parts, self.best.direction, self.bound, work)

    def resume(self, state: ConeState) -> None:
        """The table must have the state's columns and faces."""
        self._learn(Findings(state.direction, state.bound), [], 0)
        self._earlier_work = state.work
        self.start_from(state.parts)

    def likely_size(self, part: Part) -> float:
        if not len(part.cones):
            return part.stop - part.first
        return float((SHARE_PER_SPLIT ** part.cones[:, -1, DEPTH]).sum())

    def probe(self, part: Part, budget: int) -> tuple[list[Part], int]:
        errand = _Errand(self.table, self.best.rival(), self.control)
        explored = errand.run(part, budget + SUBSET_WORK + 5 * ROW_WORK * len(self.table.X))
        return explored.left, explored.work

    def _task(self, part: Part) -> Task:
        budget = min(FIRST_BUDGET + (self._earlier_work + self.work) // 32, FULL_BUDGET)
        errand = _Errand(self.table, self.best.rival(), self.control)
        return Task(partial(errand.run, part, budget + BUDGET_PER_ROW * len(self.table.X)), self._merge)

    def _merge(self, explored: Explored) -> None:
        self.work += explored.work
        self._learn(explored.findings, [], explored.work)
        self._add_all(explored.left)

    def _learn(self, findings: Findings, sent: list[Part], work: int) -> None:
        self.best.adopt(findings.direction)
        self._bound = self.table.goal.weaker(self._bound, findings.bound)

    def _worker_factory(self) -> Callable[[Briefing, Control], Self]:
        return partial(type(self)._on_worker, self.table)

    @classmethod
    def _on_worker(cls, table: Table, briefing: Briefing, control: Control) -> Self:
        best = BestPlane(table.X, table.goal, table.signs, briefing.bar.copy())
        search = cls(table, best, control, Pipeline(1))
        search._earlier_work = briefing.work
        return search

    def _briefing(self, parts: list[Part]) -> Briefing:
        return Briefing(self.best.bar.copy(), self._earlier_work + self.work)

    def _findings(self) -> Findings:
        return Findings(self.best.direction, self.bound)


def _turn(part: Part) -> tuple[int, float]:
    """The first subsets first, and in each the widest cones, whose search finds good rules soonest."""
    return part.first, float(part.cones[0, -1, DEPTH]) if len(part.cones) else 0.0


class _Errand:
    """One task's work on a part, under a bar of its own."""

    def __init__(self, table: Table, best: BestPlane, control: Control) -> None:
        self.table, self.best, self.control = table, best, control
        self.work, self.bound = 0, settled_bound(best.bar)

    def run(self, part: Part, budget: int) -> Explored:
        table, (first, stop, cones) = self.table, part
        while True:
            subset, root = table.subset(first), first - first % table.orthants
            if not len(cones):
                upto = min(stop, root + table.orthants, first + ORTHANTS_AT_ONCE)
                cones, first = table.cones(subset, first, upto), upto
            cones = self._explore(subset, cones, budget)
            if len(cones) or first >= stop or self.work > budget:
                break
        left = [Part(root, root, half) for half in (cones[::2], cones[1::2]) if len(half)]
        middle = (first + stop) // 2
        middle -= middle % table.orthants if stop - first > 2 * table.orthants else 0
        left += [Part(low, high) for low, high in ((first, middle), (middle, stop)) if low < high]
        bound = table.goal.weaker(self.bound, settled_bound(self.best.bar))
        return Explored(left, Findings(self.best.direction, bound), self.work)

    def _explore(self, subset: Indices, cones: Floats, budget: int) -> Floats:
        """Returns the cones that are left."""
        (points, rows), height = self.table.points(subset), len(cones)
        self.work += SUBSET_WORK + ROW_WORK * len(self.table.X)
        stack, positive = np.empty((height + DEEPEST + 3, *cones.shape[1:])), np.empty(len(points.z), bool)
        stack[:height] = cones
        while True:
            outcome, height, work = explore(
                tuple(points), self.best.bar, stack, height, budget - self.work, positive
            )
            self.work += work
            if outcome == WINNER:
                self._realise(subset, points, rows, stack[height - 1], positive)
            elif outcome not in (ENDED, PAUSED):
                self.bound = self.table.goal.trivial_bound
            height -= outcome not in (ENDED, PAUSED)
            if not height or self.work > budget:
                return stack[:height].copy()

    def _realise(self, subset: Indices, points: Points, rows: Indices, cone: Floats, positive: Flags) -> None:
        """Find a hyperplane with these classes, or a circuit that shows that none has clearance."""
        table, best = self.table, self.best
        sums = Sums(int(points.gain @ positive), int(points.load @ positive))
        self.work += SUBSET_WORK + ROW_WORK * len(table.X)
        best.offer(table.direction(subset, cone[:-1].mean(axis=0)))
        if not clears(best.bar, *sums):
            return
        z, coordinates = table.signed_rows(subset, rows, positive)
        separator = Separator(z, self.control)
        found = separator.decide().direction
        self.work += separator.work
        if found is not None:
            best.offer(table.direction(coordinates, found))
            if clears(best.bar, *sums):  # floats cannot carry it in the caller's units
                self.bound = table.goal.weaker(self.bound, sums[not table.goal.caps_load])
