"""From rows and costs to the best hyperplane: first incumbents, then a proof, then a wide margin."""

from contextlib import suppress
from functools import cached_property
from math import ceil

import numpy as np

from ..arrays import Floats
from ..geometry.incumbent import TIE, Incumbent
from ..geometry.margin import widened
from ..geometry.prover import Method, Prover
from ..geometry.rows import Rows, signed_rows
from ..geometry.separation import Separator
from ..heuristics.background import BackgroundSearch
from ..heuristics.local_search import interpolating
from ..heuristics.restarts import DenseRestarts, Restarts, SparseRestarts
from ..runtime.blas import single_threaded_blas
from ..runtime.control import Control, Stopped
from ..runtime.jit import load_kernels
from ..runtime.pipeline import Pipeline
from ..solution import Solution
from ..subsets.search import SubsetSearch
from ..sweep import constant_split, sweep
from .methods import method_named

FEW_COLUMNS = 6
WORK_BEFORE_BACKGROUND = 200_000_000
SECONDS_BETWEEN_REPORTS = 0.1


def best_hyperplane(
    X: Floats, cost: Floats, control: Control, solver: str, max_features: int | None, heuristics: bool = True
) -> Solution[Floats]:
    """Tests switch `heuristics` off, since a good first incumbent would hide a wrong pruning rule."""
    with control.off_the_clock():
        load_kernels(control)
    method = method_named(solver)
    with control.catching_ctrl_c(), single_threaded_blas():
        try:
            rows = control.run_interruptibly(lambda: signed_rows(X, cost), 20 * X.size)
        except Stopped:
            constant = constant_split(cost).as_direction(X.shape[1])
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
        split = sweep(rows.z[:, :-1] * sign[:, None], -sign * rows.weight, control).classifier
        stump = split.as_direction(self.columns)
        self.incumbent = Incumbent(rows, rows.loss(stump)[0], stump)
        self.prover: Prover | None = None
        self.background: BackgroundSearch | None = None
        self._reported = -np.inf

    def prove(self, pipeline: Pipeline, heuristics: bool) -> None:
        incumbent, control = self.incumbent, self.control
        self.method.check(control)
        control.check()
        self._report()
        restarts = self._first_incumbents() if heuristics else None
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
                if restarts:
                    self._run_heuristics(restarts, self.prover, pipeline)
                self._report()
        finally:
            if self.background:
                self.background.stop()

    def solution(self) -> Solution[Floats]:
        cut_short = self.control.interrupted or self.control.timed_out
        if cut_short and self.background and self.background.best.direction is not None:
            self.incumbent.offer(self.background.best.direction)
        assert self.incumbent.direction is not None
        direction = widened(self.rows, self.incumbent.direction, self.control)
        return Solution(direction, self._perfect_cost + self._bound(), (self.prover or self.method).name)

    def _first_incumbents(self) -> Restarts | None:
        """Separable rows end here, however wide."""
        rows, incumbent, control = self.weighty, self.incumbent, self.control
        wide = not self.max_features and self.columns > FEW_COLUMNS
        if wide and incumbent.loss > 0 and len(rows) <= self.columns + 1:
            incumbent.offer(control.run_interruptibly(lambda: interpolating(rows), rows.z.size * len(rows)))
        if incumbent.loss == 0:
            return None
        restarts = self._restarts(incumbent, control)
        restarts.guess()
        if wide and incumbent.loss > 0:
            self._report()
            if (
                separating := Separator(rows.z, control).decide(np.ones(len(rows), bool)).direction
            ) is not None:
                incumbent.offer(separating)
        restarts.open()
        return restarts

    def _restarts(self, incumbent: Incumbent, control: Control) -> Restarts:
        if self.max_features:
            return SparseRestarts(self.weighty, incumbent, control, self.max_features)
        return DenseRestarts(self.weighty, incumbent, control)

    def _run_heuristics(self, restarts: Restarts, prover: Prover, pipeline: Pipeline) -> None:
        """The more columns, the less likely a proof, and the more the heuristics matter."""
        columns, by_milp = self.max_features or self.columns, prover.name != "bnb"
        if (
            by_milp
            and not self.background
            and self.control.threads > 1
            and prover.work > WORK_BEFORE_BACKGROUND
        ):
            self.background = BackgroundSearch(self.incumbent, self._restarts)
        share = 0.03 if columns <= FEW_COLUMNS else 0.1 if columns <= 10 else 0.4 if by_milp else 1.0
        while restarts.work < share * prover.work:
            if not pipeline.has_capacity:
                pipeline.merge_oldest()
            restarts.send(pipeline)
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
