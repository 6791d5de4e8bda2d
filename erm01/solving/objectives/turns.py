"""Under a limit, the hull's searches take turns with the family's own.

The turns go by counted work and never by the limits, so a longer run has done all that a shorter one did.
"""

from collections.abc import Callable
from dataclasses import dataclass

from erm01_solvers.search.control import Control, Stopped
from erm01_solvers.search.stage import Stage

from ...families.family import Guide
from .hull import Hull

JOURNAL_KEY = "turns"
# A search of the hull gets at first so much work, or what it takes to set one up for each entry of the table.
FIRST_WORK, WORK_PER_ENTRY = 0.025, 3e-8
HEAD_START = 5  # such searches
HULL_SHARE = 1 / 2  # of the family's work
LEAD_SHARE, LEAD_WORK = 8, 20.0  # a further share, and its end, where the family favours the hull
SEARCH_SHARE = 1 / 12  # of all the work so far, which one search of the hull may take
# The family's search starts again where the price has moved by this factor, unless it has had so much work.
PRICE_MOVE, WORK_TO_KEEP = 1.15, 8.0


@dataclass
class TurnState:
    search_work: float  # for the hull's next search
    hull_work: float = 0.0
    family_work: float = 0.0
    price: float | None = None  # the family's, on which the meaning of its open work depends


class Turns:
    def __init__(self, hull: Hull) -> None:
        self.hull, self._latest = hull, hull.guide()
        self._setting_up = WORK_PER_ENTRY * hull.problem.X.size
        self._first_work = max(FIRST_WORK, self._setting_up)
        self._lead = LEAD_WORK if hull.family.favours_hull(hull.problem) else 0.0
        self._state = TurnState(self._first_work)
        if journal := hull.control.journal:
            self._state = journal.earlier(JOURNAL_KEY, TurnState) or self._state
            journal.follow(JOURNAL_KEY, lambda: self._state)

    def guide(self) -> Guide:
        """For a search of the family that starts now."""
        if self._state.price is None or self.price_has_moved:
            self._state.price = self._latest.price
        return Guide(self._latest.corners, self._state.price, latest=lambda: self._latest)

    @property
    def price_has_moved(self) -> bool:
        used, latest = self._state.price, self._latest.price
        if not (used and latest) or self._state.family_work >= WORK_TO_KEEP:
            return False
        return max(used / latest, latest / used) > PRICE_MOVE

    def give_hull_its_turn(self, family_work: float = 0.0) -> None:
        """After so much more work of the family's."""
        hull, state = self.hull, self._state
        state.family_work += family_work
        due = HEAD_START * self._first_work + HULL_SHARE * state.family_work
        due += min(LEAD_SHARE * state.family_work, self._lead)
        while hull.family.is_guided and state.hull_work < due and not hull.control.is_stopped:
            if not (edge := hull.edge_at_limit) or hull.is_final(edge.slope):
                return
            allowed = max(state.search_work, SEARCH_SHARE * (state.hull_work + state.family_work))
            before, attempts = hull.work, hull.attempts(edge.slope)
            hull.search(edge.slope, edge.low.classifier, allowed)
            state.hull_work += max(hull.work - before, self._setting_up)
            if hull.attempts(edge.slope) > attempts and edge == hull.edge_at_limit:
                state.search_work = 2 * allowed
            self._latest = hull.guide()


class FamilyStage(Stage):
    """The hull has its turns between the steps of this search, which is stopped if the price moves."""

    def __init__(self, solve: Control, turns: Turns, on_bounds: Callable[..., None]) -> None:
        super().__init__(solve, turns.hull.work)
        self._turns, self.journal, self.on_bounds = turns, solve.journal, on_bounds
        self.forecast.forget()
        self.forecast.is_partial = False

    def check_work(self, work: float) -> None:
        turns, before = self._turns, self._work
        super().check_work(work)
        turns.hull.work = self._work_before + self._work
        with turns.hull.aside():
            turns.give_hull_its_turn(self._work - before)
        self._work_before = turns.hull.work - self._work
        if turns.price_has_moved or turns.hull.work >= self.solve.work_limit:
            self.out_of_work = True
            raise Stopped
        self.check()
