"""Try one size after another, and solve on all the rows whenever a new one leads.

So there is always a solved size to fall back on. Every share is of counted work, and the clock decides
nothing unless the time limit is reached.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats
from erm01_solvers.search.control import WORK_PER_SECOND, Control
from erm01_solvers.search.stage import Stage

from ...errors import held_warnings, warn
from ...families.classifier import Classifier
from ...families.family import Family, Found
from ...problem.checked import Problem
from ...problem.scorer import called_positive
from ...wording import option
from ..checkpoint import journal_in_checkpoint
from ..controls import OnProgress, shared
from ..options import AutoCheckpoint, SearchOptions
from ..result import Progress, Status
from ..size_choice import SizeChoice, SizeTrial
from ..status import status_of
from .folds import Folds, compared

Search = Callable[[Problem, Family, str, Control, Classifier | None], Found]

JOURNAL_KEY = "sizes"
PROOF_SHARE = 1 / 6  # of what the limits allow; a size whose proof takes more is out of reach
# A fold needs a good rule and no proof. It gets so much work, or this share of what the limits allow.
FOLD_WORK, FOLD_SHARE = 0.1, 1 / 100
FOLD_WORK_WITH_OBJECTIVE = 0.3  # which takes several searches
PATIENCE = 3  # sizes that are tried beyond the leader
STANDARD_ERRORS = 1.0  # within so many of the best, a size cannot be told from it


def best_of_chosen_size(
    problem: Problem,
    search: SearchOptions,
    family: Family,
    control: Control,
    searched: Search,
    on_progress: OnProgress,
) -> tuple[Found, SizeChoice]:
    """`family` is the search's, settled on all the rows.

    A checkpoint keeps the searches on all the rows that were stopped. The rest is quick to do again.
    """
    with journal_in_checkpoint(problem, search, control, JOURNAL_KEY) as journal:
        ladder = _Ladder(problem, search, family, control, searched, on_progress)
        found, choice = shared(ladder.climb, search, control)()
        if journal and (choice.cut_short or not isinstance(search.checkpoint, AutoCheckpoint)):
            journal.save(replace(journal.contents, search=journal.state()))
    return found, choice


@dataclass(frozen=True)
class LadderState:
    unfinished: dict[str, Any]  # by size


class _Ladder:
    def __init__(
        self,
        problem: Problem,
        search: SearchOptions,
        family: Family,
        control: Control,
        searched: Search,
        on_progress: OnProgress,
    ) -> None:
        self.family, self._on_progress = family, on_progress
        self.problem, self.search, self.control, self._searched = problem, search, control, searched
        self.sizes, self._work = search.family.sizes(problem), 0.0
        self.size, self.too_large, self.cut_short = self.sizes[0], inf, False
        self._risks: dict[int, Floats] = {}
        self._found: dict[int, tuple[Found, list[str]]] = {}  # on all the rows, with its warnings
        self._unfinished: dict[str, Any] = {}
        self._running: dict[str, Stage] = {}
        self._starts: dict[int, Classifier] = {}  # each fold's rule of the size before
        if control.journal:
            if earlier := control.journal.earlier(JOURNAL_KEY, LadderState):
                self._unfinished = earlier.unfinished
            control.journal.follow(JOURNAL_KEY, self._state)

    @property
    def table(self) -> tuple[SizeTrial, ...]:
        return compared(self._risks, self.too_large) if self._risks else ()

    def climb(self) -> tuple[Found, SizeChoice]:
        count = 0
        with self.control.catching_ctrl_c():
            self._solve(self.size, inf)
            if len(self.sizes) > 1 and not self.cut_short:
                count = (folds := Folds(self.problem)).count
                for size in self.sizes if count else ():
                    self._try(size, folds)
                    self._solve_leader()
                    if self.cut_short or self.too_large < inf or size >= self.size + PATIENCE:
                        break
        found, warnings = self._found[self.size]
        for message in warnings:
            warn(message)
        return found, SizeChoice(
            self.family.size_option,
            self.size,
            self.table,
            count,
            self.cut_short and len(self.sizes) > 1,
        )

    def _try(self, size: int, folds: Folds) -> None:
        work = FOLD_WORK if self.problem.terms.options.is_plain else FOLD_WORK_WITH_OBJECTIVE
        called, work = np.zeros(folds.rows, bool), min(work, FOLD_SHARE * self._allowed())
        for fold, (part, held_out, places) in enumerate(folds.parts()):
            stage = Stage(self.control, self._work, work)
            stage.journal = stage.cluster = None
            self._announce(stage, size, f"fold {fold + 1} of {folds.count}")
            family = self.search.family.in_fold(self.problem, part).of_size(size)
            with held_warnings():
                family = family.settled(part, stage)
                found = self._searched(part, family, self.search.solver, stage, self._starts.get(fold))
            self._end(stage)
            if self.cut_short:
                return
            self._starts[fold], called[places] = found.classifier, called_positive(found.classifier, held_out)
        self._risks[size] = folds.risks(called)

    def _solve_leader(self) -> None:
        """The leader is the smallest size that cannot be told from the best. One out of reach gives way."""
        while not self.cut_short:
            size = next(t.size for t in self.table if t.difference <= STANDARD_ERRORS * t.standard_error)
            if size in self._found or self._solve(size, PROOF_SHARE * self._allowed()):
                self.size = size
                return
            if not self.cut_short:
                self.too_large = size

    def _solve(self, size: int, work: float) -> bool:
        """On all the rows. Returns whether the search ran to its end, or at least to a proof."""
        stage = Stage(self.control, self._work, work, self._unfinished.pop(str(size), None))
        self._running = {str(size): stage}
        self._announce(stage, size, "on all the rows")
        with held_warnings() as warnings:
            found = self._searched(self.problem, self.family.of_size(size), self.search.solver, stage, None)
        self._found[size] = found, warnings
        if stage.is_stopped:
            self._unfinished = self._state().unfinished
        self._running = {}
        self._end(stage)
        terms, risk = self.problem.terms, self.problem.risk_of(found.classifier)
        status = status_of(risk, terms.bound_at(found.solution.bound), terms.unit, stage)
        return not self.cut_short and (status == Status.OPTIMAL or not stage.is_stopped)

    def _announce(self, stage: Stage, size: int, step: str) -> None:
        """No bound is reported, since one size's would not hold for the next."""
        stage.on_bounds = None
        if self._on_progress:
            words = f"{option(self.family.size_option, size)}, {step}"
            self._on_progress(Progress(risk=inf, lower_bound=-inf, seconds=stage.elapsed, choosing=words))

    def _end(self, stage: Stage) -> None:
        self._work = stage.end()
        self.cut_short = stage.is_stopped and self.control.is_stopped

    def _allowed(self) -> float:
        return self.control.allowed_work / WORK_PER_SECOND

    def _state(self) -> LadderState:
        running = {size: stage.journal.state() for size, stage in self._running.items() if stage.journal}
        return LadderState(self._unfinished | running)
