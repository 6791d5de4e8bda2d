"""The best hyperplane on a table whose long columns are changed first."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Protocol

import numpy as np

from ..arrays import Floats, Indices
from ..exact_data import TOO_FINE
from ..exact_data.change import Change
from ..exact_data.rules import FINISHING_SECONDS, BestRule, as_side_search, reporting_at_most, variants
from ..search.control import Control, Stopped
from ..solution import Solution
from ..sweep import sweep
from .included import counted_columns

WORK_ON_GIVEN_COLUMNS = 2  # in seconds of a core, for a search that may find a rule but proves nothing


class Search(Protocol):
    def __call__(
        self, X: Floats, *, max_features: int | None, signs: Indices | None, included: Indices
    ) -> Solution[Floats]: ...


def best_on_changed_columns(
    search: Search,
    change: Change,
    cost: Floats,
    control: Control,
    max_features: int | None,
    signs: Indices,
    included: Indices,
) -> Solution[Floats]:
    """The bound is the least over searches that together cover every hyperplane, and over the stumps."""
    X, best = change.X, BestRule(change.X, cost, change.long, signs)
    cover, stump = _Cover(search, best, control, max_features, included), sweep(X, cost, control, signs)
    bound, solved = best.least_cost, Solution(best.coef, best.least_cost, "bnb")
    with control.until_stopped():
        best.offer(stump.classifier.as_direction(X.shape[1])[:-1])
        for coef in change.differences_as_rules():
            control.check()
            if len(counted_columns(coef, included)) <= (max_features or len(coef)):
                best.offer(coef)
        main = change.ready_for_search(max_features, signs, control)
        is_sparse = bool(max_features and max_features < X.shape[1])
        in_subsets = is_sparse and bool(change.differences) and main.is_too_fine
        is_whole = not (change.is_too_fine or in_subsets) and main.keeps_clearance
        with reporting_at_most(control, stump.bound if is_whole else bound):
            solved = cover.solve(main, np.arange(X.shape[1]), change.is_too_fine)
        if in_subsets and max_features:
            with as_side_search(control):
                cover.solve_subsets(change, max_features)
        bound = max(min(cover.bound, stump.bound), bound)
    obstacle = TOO_FINE if cover.falls_short else solved.obstacle
    return replace(solved, classifier=np.append(best.coef, -best.threshold), bound=bound, obstacle=obstacle)


class _Cover:
    """Searches that feed one best rule."""

    def __init__(
        self, search: Search, best: BestRule, control: Control, max_features: int | None, included: Indices
    ) -> None:
        self.search, self.best, self.control, self.max_features = search, best, control, max_features
        self.included, self.bound, self.falls_short = included, np.inf, False

    def solve(self, change: Change, columns: Indices, is_too_fine: bool) -> Solution[Floats]:
        """`change` is of these columns. A source's sign is left out, which can only lower the bound."""
        best, signs = self.best, self.best.signs[columns]
        kept = signs.copy()
        kept[change.sources] = 0
        solution = self._searched(change.table, columns, kept)
        self.bound = min(self.bound, -np.inf if is_too_fine else solution.bound)
        found = best.cost_of(change.table @ solution.classifier[:-1] + solution.classifier[-1] > 0)
        self._offer(change.coefficients(solution.classifier[:-1]), change, columns, found)
        goal = best.least_cost if is_too_fine else found  # another search may then do better than this one
        with as_side_search(self.control):
            if not best.reaches(goal):
                self._leave_out_sources(change, columns, kept, goal)
            must_cover = not (change.keeps_clearance or best.reaches(best.least_cost))
            if must_cover or not best.reaches(goal):
                with nullcontext() if must_cover else _with_little_work(self.control):
                    plain = self._searched(change.X, columns, signs)
                self._offer(plain.classifier[:-1], change, columns, plain.bound)
                self.bound = min(self.bound, plain.bound if must_cover else np.inf)
        self.falls_short |= is_too_fine or not best.reaches(found)
        return solution

    def solve_subsets(self, change: Change, size: int) -> None:
        """Those with a difference. The search without differences has covered the others."""
        bound, long, best = -np.inf, change.columns, self.best
        others = [j for j in range(change.X.shape[1]) if j not in long and j not in self.included]
        fixed = [j for j in self.included.tolist() if j not in long]
        room = size - len(fixed)
        with suppress(Stopped):
            for count in range(max(room - len(others), 2), min(room, len(long)) + 1):
                for part in map(list, combinations(long, count)):
                    self.control.check()
                    if not {*self.included.tolist()} <= {*part, *fixed}:
                        continue
                    own = Change.unless_stopped(change.X[:, part], best.signs[part], self.control)
                    self.control.check()
                    if not own or not (
                        self.control.run_interruptibly(partial(getattr, own, "is_too_fine"), own.work)
                        or own.differences
                    ):
                        continue
                    for rest in combinations(others, room - count):
                        self.control.check()
                        if best.reaches(best.least_cost):
                            raise Stopped
                        columns = np.array([*part, *fixed, *rest])
                        wider = Change(np.ascontiguousarray(change.X[:, columns]), own.long, own.differences)
                        main = wider.ready_for_search(size, best.signs[columns], self.control)
                        self.solve(main, columns, own.is_too_fine)
            bound = self.bound
        self.bound = bound

    def _leave_out_sources(self, change: Change, columns: Indices, signs: Indices, goal: float) -> None:
        """A rule on the differences alone has whole coefficients on the long columns, which floats carry."""
        if (sources := change.sources) and not self.control.is_stopped:
            table = change.table.copy()
            table[:, sources] = 0
            coef = self._searched(table, columns, signs).classifier[:-1].copy()
            coef[sources] = 0
            self._offer(change.coefficients(coef), change, columns, goal)

    def _searched(self, X: Floats, columns: Indices, signs: Indices) -> Solution[Floats]:
        included, held = np.flatnonzero(np.isin(columns, self.included)), signs if signs.any() else None
        return self.search(X, max_features=self.max_features, signs=held, included=included)

    def _offer(self, coef: Floats, change: Change, columns: Indices, goal: float) -> None:
        finishing = self.control.extended(FINISHING_SECONDS)
        for tried, variant in enumerate(variants(coef, change.columns)):
            if self.best.reaches(goal) or (tried and finishing.remaining <= 0):
                return
            embedded = np.zeros(len(self.best.coef))
            embedded[columns] = variant
            self.best.offer(embedded)


@contextmanager
def _with_little_work(control: Control) -> Iterator[None]:
    kept = control.work_limit, control.out_of_work
    control.work_limit = min(control.work_limit, WORK_ON_GIVEN_COLUMNS)
    try:
        yield
    finally:
        control.work_limit, control.out_of_work = kept
