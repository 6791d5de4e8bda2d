"""One search of several in a solve. It shares the solve's clock, and counts its own work."""

from math import inf
from typing import Any

from .control import WORK_PER_SECOND, Control
from .journal import Journal, Stored

SETTING_UP = 0.001  # the work of a search before it counts any


def _shared(name: str) -> Any:
    return property(
        lambda self: getattr(self.solve, name), lambda self, value: setattr(self.solve, name, value)
    )


class Stage(Control):
    """Work is in the units of `work_limit`. With a checkpoint, `earlier` is this search's open work."""

    def __init__(
        self, solve: Control, work_before: float, work_limit: float = inf, earlier: Stored | None = None
    ) -> None:
        vars(self).update(vars(solve))
        self.solve = solve
        self._work_before, self._work = work_before, 0.0
        self.work_limit = max(min(work_limit, solve.work_limit - work_before), 0)
        self.journal = solve.journal and _InnerJournal(solve.journal, earlier)

    _began, interrupted = _shared("_began"), _shared("interrupted")
    timed_out, out_of_memory = _shared("timed_out"), _shared("out_of_memory")

    def check_work(self, work: float) -> None:
        self._work = max(self._work, work / WORK_PER_SECOND)
        super().check_work(work)

    def end(self) -> float:
        """Returns the work of the solve so far."""
        work = self._work_before + SETTING_UP + self._work
        if isinstance(self.solve, Stage):
            self.solve._work = max(self.solve._work, work)
        self.solve.out_of_work |= work >= self.solve.work_limit
        return work


class _InnerJournal(Journal):
    """Keeps the searches of one stage apart from those of another, which have the same keys."""

    def __init__(self, outer: Journal, earlier: Stored | None) -> None:
        super().__init__(earlier)
        self._outer = outer

    def offer(self) -> None:
        self._outer.offer()
