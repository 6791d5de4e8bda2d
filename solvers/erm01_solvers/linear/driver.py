"""From rows and costs to the best hyperplane: first incumbents, then a proof, then a wide margin."""

from contextlib import suppress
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
from .rows import Rows, signed_rows
from .scout import Scout, SparseScout
from .subsets import SubsetSearch

SECONDS_BETWEEN_REPORTS = 0.1


def best_hyperplane(
    X: Floats, cost: Floats, control: Control, solver: str, max_features: int | None, heuristics: bool = True
) -> Solution:
    with control.off_the_clock():
        method = method_named(solver)
        load_kernels(control)
    with control.catching_ctrl_c(), single_threaded_blas():
        method.prepare(control)
        try:
            rows = control.patiently(lambda: signed_rows(X, cost), 20 * X.size)
        except Stopped:
            constant = constant_cut(cost).as_direction(X.shape[1])
            return Solution(constant, float(np.minimum(cost, 0).sum()), method.name)
        run = Run(rows, method, control)
        with suppress(Stopped), Pipeline(control.threads) as pipeline:
            run.prove(pipeline, max_features if max_features and max_features < X.shape[1] else None, heuristics)
        return run.solution()


class Run:
    def __init__(self, rows: Rows, method: Method, control: Control) -> None:
        self.rows, self.method, self.control = rows, method, control
        sign = rows.z[:, -1]
        cut = best_stump(rows.z[:, :-1] * sign[:, None], -sign * rows.weight, control).classifier
        assert isinstance(cut, Cut)
        stump = cut.as_direction(rows.z.shape[1] - 1)
        # The stump compares exactly, so it needs no clearance; and bounds, capped by it, cover all stumps.
        self.incumbent = Incumbent(rows, rows.loss(stump)[0], stump)
        self.perfect_cost = rows.perfect_cost
        self.prover: Prover | None = None
        self._reported = -np.inf

    def prove(self, pipeline: Pipeline, max_features: int | None, heuristics: bool) -> None:
        rows, incumbent, control = self.rows.weighty(), self.incumbent, self.control
        if heuristics and not max_features and incumbent.loss > 0 and len(rows) <= rows.z.shape[1]:
            incumbent.offer(control.patiently(lambda: interpolating(rows), rows.z.size * len(rows)))
        if incumbent.loss == 0:
            return
        scout: Scout | SparseScout | None = None
        if heuristics:
            scout = SparseScout(rows, incumbent, control, max_features) if max_features else Scout(rows, incumbent, control)
            scout.open()
        self._report()
        if incumbent.loss == 0:
            return
        if max_features:
            self.prover = SubsetSearch(incumbent, max_features, self.method.prover, self.method.name, control, pipeline)
        else:
            self.prover = self.method.prover(rows, incumbent, control, pipeline)
        share = self.method.scouting(max_features or rows.z.shape[1] - 1)
        for _ in self.prover.steps():
            if incumbent.loss == 0:
                return
            while scout and scout.work < share * self.prover.work:
                if not pipeline.has_room:
                    pipeline.merge_oldest()
                scout.send(pipeline)
            self._report()

    def solution(self) -> Solution:
        assert self.incumbent.direction is not None
        direction = widened(self.rows, self.incumbent.direction, self.control)
        return Solution(direction, self.perfect_cost + self._bound(), (self.prover or self.method).name)

    def _bound(self) -> float:
        """Less what ties and rounding may hide; and whole where every loss is."""
        bound = min(self.prover.bound if self.prover else 0.0, self.incumbent.loss) * (1 - 3 * TIE)
        whole = bound < 1e9 and np.array_equal(self.rows.weight, np.round(self.rows.weight))
        return float(ceil(bound)) if whole else bound

    def _report(self) -> None:
        if self.control.on_bounds and self.control.elapsed > self._reported + SECONDS_BETWEEN_REPORTS:
            self._reported = self.control.elapsed
            self.control.report(self.perfect_cost + self.incumbent.loss, self.perfect_cost + self._bound())
