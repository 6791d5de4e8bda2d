"""What the explorers of trees and scorecards share under a goal."""

from typing import Any

from ..search.candidates import Candidate
from .contest import Contest


class GoalExplorer:
    """The family's `priced` explorer drops parts by their cost, and the contest judges the rules."""

    priced: Any
    contest: Contest

    tick = 1

    @property
    def identity(self) -> tuple[Any, ...]:
        return *self.priced.identity, *self.contest.identity

    def better(self, best: Candidate, other: Candidate) -> Candidate:
        return self.contest.better(best, other)
