"""One search for a goal on a table as it stands: the cones, with the ascent beside them."""

from collections.abc import Iterator
from functools import partial
from itertools import repeat
from math import inf

import numpy as np

from ...arrays import Indices
from ...goals.bar import settled_bound
from ...goals.thresholds import best_cuts
from ...search.control import WORK_PER_SECOND, Control
from ...search.forecast import MOST_PROBED_ROWS
from ...search.journal import digest
from ...search.pipeline import Pipeline
from ..included import NO_COLUMNS
from .ascent import Ascent
from .best_plane import BestPlane
from .explore import MOST_RAYS
from .hints import Ceiling, Hints
from .search import ConeSearch, ConeState
from .table import Table, distinct_columns

WORK_ON_TIES = 30 * WORK_PER_SECOND  # once the main figure is proved, for a rule that is better on the other
WORK_WITH_NO_PROOF = 30 * WORK_PER_SECOND  # where none can come and there is no limit
# The ascent's work, for each unit of the cones'. It grows as a proof becomes less likely.
EARLY_WORK, LEAST_SHARE, WORK_FOR_EQUAL_SHARE, FEW_COLUMNS, SHARE_WITH_MANY = 200_000_000, 0.05, 2e11, 6, 2
HINTS_AFTER_A_STOP = 2  # they may be all that there is to go on
TOO_WIDE = (
    f"Under a budget or a recall floor, hyperplanes are proved on at most {MOST_RAYS - 1} columns, and "
    "quickly on up to 5. Limit the number of features."
)
OUT_OF_RANGE = "Some column's values differ in size by more than a proof allows. Round the least to 0."
UNRESOLVED = "Some rows lie too nearly on one hyperplane for float64 to settle them. Round the columns."


class Run:
    def __init__(
        self, best: BestPlane, hints: Hints, control: Control, included: Indices = NO_COLUMNS
    ) -> None:
        """`best` must have been offered the best stump."""
        self.best, self.hints, self.control, self.included = best, hints, control, included
        self.bound = best.goal.trivial_bound
        self.obstacle: str | None = None
        self._attempts = self._ascent_work = 0

    def prove(self, max_features: int, pipeline: Pipeline, heuristics: bool) -> None:
        best, control, journal, goal = self.best, self.control, self.control.journal, self.best.goal
        identity = best.X, goal.gain.values, goal.load.values, goal.bar(), best.signs, max_features
        earlier = (
            journal.earlier(key := digest(*identity, *self.included.tolist()), ConeState) if journal else None
        )
        best.adopt(earlier.direction if earlier else None)
        for number, direction in enumerate(d for d in self.hints.directions if d[:-1].any()):
            if number >= HINTS_AFTER_A_STOP:
                control.check()
            best.offer(direction)
            best.offer_coefficients(direction[:-1])
        set_up = partial(self._table, max_features, earlier)
        table = control.run_interruptibly(set_up, 100 * best.X.size)
        if table.size < 2:  # these hyperplanes are stumps
            self.bound = settled_bound(best.bar)
            return
        search = ConeSearch(table, best, control, pipeline)
        if earlier:
            search.resume(earlier)
            self._attempts = earlier.work  # so that the ascent draws afresh
        if journal:
            journal.follow(key, search.state)
        self.obstacle = TOO_WIDE if table.is_too_wide else None if table.is_in_range else OUT_OF_RANGE
        make_ascent = partial(Ascent, best.X, goal, best.signs, table.columns, table.size, table.included)
        self._search(search, control.run_interruptibly(make_ascent, 50 * best.X.size) if heuristics else None)

    def _search(self, search: ConeSearch, ascent: Ascent | None) -> None:
        best, control, ceiling = self.best, self.control, Ceiling(self.best.goal, self.hints)
        is_provable = not self.obstacle
        most_work = inf if is_provable or control.allowed_work < inf else WORK_WITH_NO_PROOF
        steps: Iterator[None] = search.steps() if is_provable else repeat(None)
        for _ in steps:
            work = search.work + self._ascent_work
            if ceiling.rules_out(best.bar, 0):
                self.bound, self.obstacle = settled_bound(best.bar), None
                most_work = 0 if ceiling.rules_out(best.bar, 1) else min(most_work, work + WORK_ON_TIES)
            if work >= most_work or not (is_provable or ascent):
                return
            control.check_work(work)
            for direction in (d for d in self.hints.news() if d[:-1].any()):
                best.offer(direction)
            if ascent:
                self._climb(
                    ascent, search.pipeline, _ascents_due(search) if is_provable else self._ascent_work + 1
                )
            if control.report_is_due():
                self._foresee(search, is_provable)
                sign = -1 if best.goal.caps_load else 1
                control.report(sign * settled_bound(best.bar), sign * self.bound)
            if control.journal:
                control.journal.offer()
        self.bound = settled_bound(best.bar) if ceiling.rules_out(best.bar, 0) else search.bound
        main = best.goal.gain if best.goal.caps_load else best.goal.load
        if abs(self.bound - settled_bound(best.bar)) > 2 * main.tie:
            self.obstacle = UNRESOLVED

    def _foresee(self, search: ConeSearch, is_provable: bool) -> None:
        if self.bound == settled_bound(self.best.bar):  # only ties are left, and their work is capped
            self.control.forecast.forget()
        elif not is_provable:
            self.control.forecast.seconds_left = inf
        elif len(self.best.X) <= MOST_PROBED_ROWS:
            self.control.forecast.note_parts(search)

    def _climb(self, ascent: Ascent, pipeline: Pipeline, due: float) -> None:
        """One attempt in four starts from a hint, if there is any."""
        while self._ascent_work < due:
            self.control.check()
            pipeline.make_room()
            turn, hinted = self._attempts // 4, self.hints.directions[:4]
            start = hinted[turn % len(hinted)] if hinted and self._attempts % 4 == 1 else self.best.direction
            assert start is not None
            pipeline.submit(partial(ascent.attempt, self._attempts, start[:-1]), self.best.offer_coefficients)
            self._attempts, self._ascent_work = self._attempts + 1, self._ascent_work + ascent.work

    def _table(self, max_features: int, earlier: ConeState | None) -> Table:
        """Saved parts keep their meaning only with the saved columns and faces."""
        X, goal, signs = self.best.X, self.best.goal, self.best.signs
        columns = earlier.columns if earlier else distinct_columns(X, signs, self.included)
        is_included = np.isin(columns, self.included)
        # An included column that is constant, or a multiple of another, only takes up its place.
        included = int(is_included.sum())
        size = min(max_features - len(self.included) + included, len(columns))
        if earlier:
            return Table(X, goal, signs, columns, size, earlier.faces, included)
        if size < len(columns):
            ordered = np.append(self._by_promise(columns[~is_included]), columns[is_included])
            return Table(X, goal, signs, ordered, size, None, included)
        return Table(X, goal, signs, columns, size).by_faces()

    def _by_promise(self, columns: Indices) -> Indices:
        """Those that good rules use come first, and then those with the best stumps."""
        best, goal = self.best, self.best.goal
        assert best.direction is not None
        uses = np.count_nonzero([best.direction, *self.hints.directions], axis=0)[columns]
        cuts = [best_cuts(best.X[:, j], goal) for j in columns]
        merits = [max(cut.sums.gain if goal.caps_load else -cut.sums.load for cut in own) for own in cuts]
        return columns[np.lexsort((np.negative(merits), -uses))]


def _ascents_due(search: ConeSearch) -> float:
    work, is_wide = search.work, search.table.rank - 1 > FEW_COLUMNS
    share = SHARE_WITH_MANY if is_wide else min(LEAST_SHARE + work / WORK_FOR_EQUAL_SHARE, 1)
    if search.uses_cluster and search.pipeline.cluster:  # the ascent runs here, between the merges
        share /= search.pipeline.cluster.threads
    return min(work, EARLY_WORK) + share * work
