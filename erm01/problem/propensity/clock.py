"""The time limit and the progress reports of one estimate."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple, TypeVar

from erm01_solvers.search.control import Control

Outcome = TypeVar("Outcome")


class Allowance(NamedTuple):
    """What a caller grants an estimate. `on_step` gets each step in words, and the seconds so far."""

    seconds: float = inf
    on_step: Callable[[str, float], None] | None = None


UNLIMITED = Allowance()


class Clock(Control):
    """Ctrl-C is left to Python, since there is no classifier yet to return."""

    def __init__(self, allowance: Allowance) -> None:
        super().__init__(allowance.seconds)
        self._on_step = allowance.on_step

    def step(self, words: str, task: Callable[[], Outcome], work: float) -> Outcome:
        """Raises `Stopped` at the limit. `work` is roughly in nanoseconds."""
        if self._on_step and self.report_is_due():
            self._on_step(words, self.elapsed)
        return self.run_interruptibly(task, work)
