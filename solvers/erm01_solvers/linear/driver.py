"""From rows and costs to the best hyperplane: first incumbents, then a proof, then a wide margin."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Indices, are_whole
from ..compiling.jit import load_kernels
from ..exact_data.change import Change
from ..search.blas import single_threaded_blas
from ..search.control import Control
from ..search.journal import SavedSearches, Stored
from ..search.pipeline import Pipeline
from ..solution import Solution
from ..sweep import constant_split, sweep
from ..tolerances import COST_ROUNDING, SUM_ROUNDING
from .advice import single_precision_obstacle
from .changed_columns import best_on_changed_columns
from .geometry.incumbent import Incumbent
from .geometry.margin import with_wide_margin
from .geometry.prover import Method, Prover, resume_and_follow
from .geometry.rows import signed_rows
from .geometry.separation import Separator
from .heuristics.background import BackgroundSearch
from .heuristics.descent import interpolating
from .heuristics.restarts import DenseRestarts, Restarts, RestartsState, SparseRestarts
from .included import NO_COLUMNS, among_all_columns, leaves_no_choice
from .methods import foresee, method_named
from .subsets.subset import drop_needless_columns

if TYPE_CHECKING:
    from .subsets.search import SubsetSearch

LARGE_TABLE = 1_000_000
SMALL_TABLE = 1000  # entries, on which BLAS starts no threads
FEW_COLUMNS = 6  # with no more, the boxes start at once: they find good directions as quickly as heuristics
EARLY_SHARE, EARLY_WORK = 0.1, 6_000_000  # extra, while a better incumbent saves the most
# The logistic regression on all rows is fitted after so much of a proof, whatever the limits are.
FULL_FIT_WORK, FULL_FIT_ENTRY_WORK, FULL_FIT_DEADLINE = 200_000_000, 3000, 10_000_000_000
# The longer a proof has taken, the less likely it is to end, so the heuristics' share grows while it pays.
LEAST_SHARE = 0.03
LONG_SHARE, WORK_FOR_LONG_SHARE = 0.2, 20_000_000_000
# Of their usual time, on a cluster: they run here, between the merges, and often on the workers' cores.
CLUSTER_SHARE = 0.25
WORK_BEFORE_IDLE_CORE = 200_000_000
JOURNAL_KEY = "hyperplanes"


def best_hyperplane(
    X: Floats,
    cost: Floats,
    control: Control,
    solver: str,
    max_features: int | None,
    signs: Indices | None = None,
    heuristics: bool = True,
    start: Floats | None = None,
    included: Indices = NO_COLUMNS,
) -> Solution[Floats]:
    """Minimise `cost[positive].sum()` over the hyperplanes. X is (n, d) and finite; cost is (n,).

    `signs` has +1, -1 or 0 for each column. A `start`, of at most `max_features`, is a first incumbent.
    The `included` columns count among the `max_features`, whatever their coefficients.
    Tests switch `heuristics` off, since a good first incumbent would hide a wrong pruning rule.
    """
    if leaves_no_choice(X, max_features, included):
        own, held = X.take(included, axis=1), None if signs is None else signs[included]
        first = None if start is None else start[[*included, -1]]
        found = best_hyperplane(
            own, cost, control, solver, None, held, heuristics, first, np.arange(len(included))
        )
        direction = among_all_columns(found.classifier, included, X.shape[1])
        return replace(found, classifier=direction)
    search = partial(_on_given_columns, cost=cost, control=control, solver=solver, heuristics=heuristics)
    if max_features and max_features < X.shape[1]:
        with control.off_the_clock():  # these kernels are compiled only for those who need them
            import_module(".subsets.search", __package__)
    load_kernels(control)
    with control.catching_ctrl_c():
        if max_features == 1 or not (change := Change.unless_stopped(X, signs, control)):
            return search(X, max_features=max_features, signs=signs, included=included, start=start)
        held = np.zeros(X.shape[1], np.int64) if signs is None else signs
        return best_on_changed_columns(search, change, cost, control, max_features, held, included)


def _on_given_columns(
    X: Floats,
    cost: Floats,
    control: Control,
    solver: str,
    max_features: int | None,
    signs: Indices | None,
    included: Indices,
    heuristics: bool,
    start: Floats | None = None,
) -> Solution[Floats]:
    method = method_named(solver)
    with single_threaded_blas() if X.size > SMALL_TABLE else nullcontext():
        run = None
        with control.until_stopped():
            set_up = partial(LinearSolve, X, cost, method, control, max_features, signs, included)
            # What a checkpoint holds is worth reporting, however little time there is.
            is_resumed = control.journal and control.journal.is_resumed
            run = set_up() if is_resumed else control.run_interruptibly(set_up, 20 * X.size)
        if run is None:
            constant = constant_split(cost).as_direction(X.shape[1])
            return Solution(constant, float(np.minimum(cost, 0).sum()), method.name)
        with control.until_stopped(), Pipeline(control.threads, control, X.size) as pipeline:
            run.prove(pipeline, heuristics, start)
            if max_features:
                if control.journal:  # a tied direction may lose slightly more than the proof allowed for
                    control.journal.freeze()
                drop_needless_columns(run.incumbent, method.prover, control, pipeline, included)
        return run.solution()


@dataclass(frozen=True)
class SolveState:
    direction: Floats | None
    proved: float
    stump_bound: float
    restarts: RestartsState | None
    search: Stored


class LinearSolve:
    def __init__(
        self,
        X: Floats,
        cost: Floats,
        method: Method,
        control: Control,
        max_features: int | None,
        signs: Indices | None,
        included: Indices = NO_COLUMNS,
    ) -> None:
        self.X, self.cost, self.method, self.control = X, cost, method, control
        self.signs, self.included, rows = signs, included, signed_rows(X, cost)
        self.rows = rows = rows if signs is None else rows.with_sign_rows(signs)
        self.weighted_rows, self.columns = rows.nonzero_weight(), X.shape[1]
        self.max_features = max_features if max_features and max_features < self.columns else None
        constant = constant_split(cost).as_direction(self.columns)
        self.incumbent = Incumbent(rows, rows.loss(constant)[0], constant)
        self._perfect_cost = self._stump_bound = rows.perfect_cost
        self._cost_rounding = 0.0 if are_whole(cost) else COST_ROUNDING * float(np.abs(cost).sum())
        self.prover: Prover | None = None
        self._subsets: SubsetSearch | None = None  # the prover, where it is of that kind
        self.background: BackgroundSearch | None = None
        self._solver = method.name
        self._proved = self._last_reported = 0.0
        self._saved = SavedSearches()

    def prove(self, pipeline: Pipeline, heuristics: bool, start: Floats | None) -> None:
        incumbent, control = self.incumbent, self.control
        journal = control.journal
        if earlier := journal.earlier(JOURNAL_KEY, SolveState) if journal else None:
            self._resume(earlier)
        restarts = self._restarts(incumbent, control) if heuristics and incumbent.loss > 0 else None
        if not earlier:
            if restarts and self.X.size > LARGE_TABLE:  # sorting the columns may take all the time there is
                restarts.quick_fit()
            self._take_best_stump()
        elif restarts and earlier.restarts:
            restarts.resume(earlier.restarts)
        if start is not None:
            incumbent.offer(start)
        self.method.check(control)
        control.check()
        if journal:
            journal.follow(JOURNAL_KEY, partial(self._state, restarts))
        self._report()
        if incumbent.loss == 0:
            return
        try:
            if restarts and not earlier and (self.columns > FEW_COLUMNS or not self.method.by_boxes):
                self._first_incumbents(restarts)
            if incumbent.loss > 0:
                self.prover = self._make_prover(pipeline)
                resume_and_follow(self._saved, self.prover, incumbent, control, self.rows.z, self.rows.weight)
                for step, _ in enumerate(self.prover.steps()):
                    if restarts and not step:
                        restarts.quick_fit()
                    if incumbent.loss == 0:
                        break
                    control.check_work(self.prover.work + (restarts.work if restarts else 0))
                    if restarts:
                        self._run_heuristics(restarts, self.prover, pipeline)
                    self._report()
                    if journal:
                        journal.offer()
        except MemoryError:  # in the middle of a step, which may have lost some of the prover's open work
            self.prover = self._subsets = None
            self._saved, self._proved = SavedSearches(), max(self._proved, self._last_reported)
            raise
        finally:
            if self.background:
                self.background.stop()
            self._proved = self._loss_bound()

    def solution(self) -> Solution[Floats]:
        cut_short = self._proved < self.incumbent.cutoff * (1 - 1e-9)
        if cut_short and self.background and self.background.best.direction is not None:
            self.incumbent.offer(self.background.best.direction)
        assert self.incumbent.direction is not None
        direction = with_wide_margin(self.rows, self.incumbent.direction, self.control, self.included)
        solver = self.prover.name if self.prover else self._solver
        solution = Solution(direction, self._cost_bound(self._proved), solver)
        if not cut_short:
            return solution
        obstacle = self.method.obstacle() or single_precision_obstacle(self.rows)
        return replace(solution, obstacle=obstacle)

    def _make_prover(self, pipeline: Pipeline) -> Prover:
        if not self.max_features:
            return self.method.prover(self.weighted_rows, self.incumbent, self.control, pipeline)
        from .subsets.search import SubsetSearch

        floor = self._perfect_cost - float(np.minimum(self.cost, 0).sum())
        self._subsets = SubsetSearch(
            self.incumbent, self.max_features, self.method, self.control, pipeline, self.included, floor
        )
        return self._subsets

    def _state(self, restarts: Restarts | None) -> SolveState:
        direction, attempts = self.incumbent.direction, restarts.state() if restarts else None
        return SolveState(direction, self._loss_bound(), self._stump_bound, attempts, self._saved.state())

    def _resume(self, state: SolveState) -> None:
        self.incumbent.adopt(state.direction)
        self._proved, self._stump_bound = state.proved, state.stump_bound
        self._saved = SavedSearches(state.search)

    def _take_best_stump(self) -> None:
        """A stump compares exactly, so it needs no clearance. Bounds, capped by its own, cover all stumps."""
        X, cost, rows, incumbent = self.X, self.cost, self.rows, self.incumbent
        if 2 * len(rows) < len(X):
            points = rows.points
            X, cost = points.features, points.cost
        best = sweep(X, cost, self.control, self.signs)
        stump, self._stump_bound = best.classifier.as_direction(self.columns), best.bound
        if (loss := rows.loss(stump)[0]) <= incumbent.loss * (1 + incumbent.tie):
            incumbent.loss, incumbent.direction = loss, stump

    def _first_incumbents(self, restarts: Restarts) -> None:
        """Separable rows end here, however wide."""
        rows, incumbent, control = self.weighted_rows, self.incumbent, self.control
        wide = not self.max_features and self.columns > FEW_COLUMNS
        if wide and len(rows) <= self.columns + 1:
            incumbent.offer(control.run_interruptibly(lambda: interpolating(rows), rows.z.size * len(rows)))
        if incumbent.loss > 0:
            restarts.full_fit()
        if incumbent.loss > 0:
            self._report()
            self._watch_for_stalls()
            if wide and (found := Separator(rows.z, control).decide().direction) is not None:
                incumbent.offer(found)
            restarts.opening_attempts()

    def _restarts(self, incumbent: Incumbent, control: Control) -> Restarts:
        if self.max_features:
            return SparseRestarts(self.weighted_rows, incumbent, control, self.max_features, self.included)
        return DenseRestarts(self.weighted_rows, incumbent, control)

    def _watch_for_stalls(self, core_is_idle: bool = False) -> None:
        """Not under a work limit, whose runs repeat even when they are cut short.

        Nor with a cluster, where waiting for a part is no stall.
        """
        if self.control.work_limit == np.inf and not self.control.cluster:
            self.background = self.background or BackgroundSearch(self.incumbent, self._restarts)
            self.background.note_step(core_is_idle)
            if self.background.ran_out_of_memory:
                raise MemoryError

    def _run_heuristics(self, restarts: Restarts, prover: Prover, pipeline: Pipeline) -> None:
        """The more columns, the less likely a proof, and the more the heuristics matter."""
        columns, by_milp = self.max_features or self.columns, prover.name != "bnb"
        idle = by_milp and self.control.threads > 1 and prover.work > WORK_BEFORE_IDLE_CORE
        self._watch_for_stalls(idle)
        share = LEAST_SHARE if columns <= FEW_COLUMNS else 0.1 if columns <= 10 else 0.4 if by_milp else 0.6
        if not self.max_features:
            share = max(share, min(prover.work / WORK_FOR_LONG_SHARE, 1) * LONG_SHARE)
        if restarts.is_fruitless and columns <= 10:
            share = LEAST_SHARE
        if self.control.cluster and not by_milp:
            share *= CLUSTER_SHARE / self.control.cluster.threads
        if prover.work > min(FULL_FIT_WORK + FULL_FIT_ENTRY_WORK * self.X.size, FULL_FIT_DEADLINE):
            restarts.full_fit()
        while restarts.work < share * prover.work + min(EARLY_SHARE * prover.work, EARLY_WORK):
            pipeline.make_room()
            restarts.send(pipeline)
            self._watch_for_stalls(idle)
            self._report()

    def _loss_bound(self) -> float:
        return min(max(self.prover.bound if self.prover else 0.0, self._proved), self.incumbent.cutoff)

    def _cost_bound(self, loss: float) -> float:
        """Less what rounding may hide."""
        loss *= 1 - SUM_ROUNDING
        cost = self._perfect_cost + (loss if self._cost_rounding else ceil(loss))
        return min(cost, self._stump_bound) - self._cost_rounding

    def _report(self) -> None:
        if self.control.report_is_due():
            self._last_reported, self._solver = self._loss_bound(), (self.prover or self.method).name
            if self._subsets:
                self._subsets.foresee()
            elif self.prover:
                foresee(self.prover, self.incumbent, self.control)
            done = self._subsets.share_done if self._subsets else None
            self.control.report(
                self._perfect_cost + self.incumbent.loss, self._cost_bound(self._last_reported), done
            )
