"""From rows and costs to the best hyperplane: first incumbents, then a proof, then a wide margin."""

from contextlib import suppress
from functools import cached_property
from math import ceil

import numpy as np

from ..arrays import Floats
from ..blas import single_threaded_blas
from ..control import Control, Stopped
from ..jit import load_kernels
from ..methods import Method, method_named
from ..pipeline import Pipeline
from ..prover import Prover
from ..solution import Cut, Solution
from ..sweep import best_stump, constant_cut
from .heuristics import interpolating
from .incumbent import TIE, Incumbent
from .margin import widened
from .reserve import Reserve
from .rows import Rows, signed_rows
from .scout import Scout, Scouting, SparseScout
from .separation import Separator
from .subsets import SubsetSearch

FEW_COLUMNS = 6
WORK_BEFORE_RESERVE = 200_000_000
SECONDS_BETWEEN_REPORTS = 0.1


def best_hyperplane(
    X: Floats, cost: Floats, control: Control, solver: str, max_features: int | None, heuristics: bool = True
) -> Solution:
    """Tests switch `heuristics` off, since a good first incumbent would hide a wrong pruning rule."""
    with control.off_the_clock():
        load_kernels(control)
    method = method_named(solver)
    with control.catching_ctrl_c(), single_threaded_blas():
        try:
            rows = control.patiently(lambda: signed_rows(X, cost), 20 * X.size)
        except Stopped:
            constant = constant_cut(cost).as_direction(X.shape[1])
            return Solution(constant, float(np.minimum(cost, 0).sum()), method.name)
        run = Run(rows, method, control, max_features if max_features and max_features < X.shape[1] else None)
        with suppress(Stopped), Pipeline(control.threads) as pipeline:
            run.prove(pipeline, heuristics)
        return run.solution()


class Run:
    def __init__(self, rows: Rows, method: Method, control: Control, max_features: int | None) -> None:
        self.rows, self.weighty = rows, rows.weighty()
        self.method, self.control, self.max_features = method, control, max_features
        self.columns, sign = rows.z.shape[1] - 1, rows.z[:, -1]
        # A stump compares exactly, so it needs no clearance; and bounds, capped by it, cover all stumps.
        cut = best_stump(rows.z[:, :-1] * sign[:, None], -sign * rows.weight, control).classifier
        assert isinstance(cut, Cut)
        stump = cut.as_direction(self.columns)
        self.incumbent = Incumbent(rows, rows.loss(stump)[0], stump)
        self.prover: Prover | None = None
        self.reserve: Reserve | None = None
        self._reported = -np.inf

    def prove(self, pipeline: Pipeline, heuristics: bool) -> None:
        incumbent, control = self.incumbent, self.control
        if self.method.backend:
            self.method.backend.check(control)
        control.check()
        self._report()
        scout = self._first_incumbents() if heuristics else None
        if incumbent.loss == 0:
            return
        if self.max_features:
            self.prover = SubsetSearch(incumbent, self.max_features, self.method, control, pipeline)
        else:
            self.prover = self.method.prover(self.weighty, incumbent, control, pipeline)
        try:
            for _ in self.prover.steps():
                if incumbent.loss == 0:
                    break
                if scout:
                    self._keep_scouting(scout, self.prover, pipeline)
                self._report()
        finally:
            if self.reserve:
                self.reserve.stop()

    def solution(self) -> Solution:
        cut_short = self.control.interrupted or self.control.timed_out
        if cut_short and self.reserve and self.reserve.best.direction is not None:
            self.incumbent.offer(self.reserve.best.direction)
        assert self.incumbent.direction is not None
        direction = widened(self.rows, self.incumbent.direction, self.control)
        return Solution(direction, self._perfect_cost + self._bound(), (self.prover or self.method).name)

    def _first_incumbents(self) -> Scouting | None:
        """Separable rows end here, however wide."""
        rows, incumbent, control = self.weighty, self.incumbent, self.control
        wide = not self.max_features and self.columns > FEW_COLUMNS
        if wide and incumbent.loss > 0 and len(rows) <= self.columns + 1:
            incumbent.offer(control.patiently(lambda: interpolating(rows), rows.z.size * len(rows)))
        if incumbent.loss == 0:
            return None
        scout = self._scout(incumbent, control)
        scout.guess()
        if wide and incumbent.loss > 0:
            self._report()
            if (
                separating := Separator(rows.z, control).decide(np.ones(len(rows), bool)).direction
            ) is not None:
                incumbent.offer(separating)
        scout.open()
        return scout

    def _scout(self, incumbent: Incumbent, control: Control) -> Scouting:
        if self.max_features:
            return SparseScout(self.weighty, incumbent, control, self.max_features)
        return Scout(self.weighty, incumbent, control)

    def _keep_scouting(self, scout: Scouting, prover: Prover, pipeline: Pipeline) -> None:
        """The more columns, the less likely a proof, and the more the heuristics matter."""
        columns, by_milp = self.max_features or self.columns, prover.name != "bnb"
        if by_milp and not self.reserve and self.control.threads > 1 and prover.work > WORK_BEFORE_RESERVE:
            self.reserve = Reserve(self.incumbent, self._scout)
        share = 0.03 if columns <= FEW_COLUMNS else 0.1 if columns <= 10 else 0.4 if by_milp else 1.0
        while scout.work < share * prover.work:
            if not pipeline.has_room:
                pipeline.merge_oldest()
            scout.send(pipeline)
            self._report()

    @cached_property
    def _perfect_cost(self) -> float:
        return self.rows.perfect_cost

    @cached_property
    def _losses_are_whole(self) -> bool:
        return np.array_equal(self.rows.weight, np.round(self.rows.weight))

    def _bound(self) -> float:
        """Less what ties and rounding may hide."""
        bound = min(self.prover.bound if self.prover else 0.0, self.incumbent.loss) * (1 - 3 * TIE)
        return float(ceil(bound) if self._losses_are_whole else bound)

    def _report(self) -> None:
        if self.control.on_bounds and self.control.elapsed > self._reported + SECONDS_BETWEEN_REPORTS:
            self._reported = self.control.elapsed
            self.control.report(self._perfect_cost + self.incumbent.loss, self._perfect_cost + self._bound())
