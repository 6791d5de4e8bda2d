"""What goes beside a search of cards: a forecast of its work, and passes that raise its bound.

The search's own bound stays near the trivial one until its last subset is reached. The passes take their
turns by counted work, whatever the limits are, so a longer run has done all that a shorter one did.
"""

from collections.abc import Callable, Iterator
from math import inf

from ..search.candidates import CandidateSearch, Part
from ..search.control import WORK_PER_SECOND
from .explorer import CardExplorer
from .pace import Pace
from .passes import Pass, passes

FIRST_WORK = 0.1 * WORK_PER_SECOND  # is the search's alone, and gives a good card
LONG_SEARCH = 2 * WORK_PER_SECOND  # a shorter one needs no passes
AIM = 0.505  # of the way from the trivial bound to that card
# Of the search's work, what a pass may need: on the way to that aim, and otherwise.
WORTH_BEFORE, WORTH_AFTER = 1 / 3, 1 / 32
# A pass gets this many times the search's work. If its end is far off, better cards matter more. It also
# takes its time in a resumed search: checkpoints keep no passes, and short runs must still get on.
HASTE, LEISURE, FAR_OFF, FAR_OFF_RATIO = 6, 1 / 4, 100 * WORK_PER_SECOND, 8


class CardEscort:
    def __init__(self, amount_of: Callable[[Part], int], explorer: CardExplorer | None = None) -> None:
        """Without an `explorer` there are no passes."""
        self._amount_of, self._explorer = amount_of, explorer
        self.floor, self._aim = -inf, 0
        self._later: Iterator[Pass] | None = None
        self._passes: list[Pass] = []
        self._aside = 0  # their work

    def steps(self, search: CandidateSearch) -> Iterator[None]:
        pace, own, owed = Pace(search, self._amount_of), 0, 0.0
        for _ in search.steps():
            self._count(search)
            before, own = own, search.work - self._aside
            left = pace.work_left(own)
            if left < inf:
                search.control.forecast.note_work(search, search.work, left)
            yield
            if own < FIRST_WORK or own + left < LONG_SEARCH or not self._explorer:
                continue
            if present := self._worthiest(self._explorer, search, own + left):
                owed += (own - before) * _share(present, search)
            while owed > 0 and present:
                present.step()
                owed -= self._count(search)
                yield
                present = self._worthiest(self._explorer, search, own + left)
                if search.uses_cluster:  # whose workers must not wait for long
                    owed = 0

    def _worthiest(self, explorer: CardExplorer, search: CandidateSearch, whole: float) -> Pass | None:
        """The first that is cheap, or that can reach the aim; or else the best of those that fall short."""
        short = None
        for own in self._all_passes(explorer, search) if search.is_open else ():
            if not own.is_open or own.floor <= self.floor:
                continue
            left = own.work_left()
            if left > whole * (WORTH_BEFORE if self.floor < self._aim else WORTH_AFTER):
                break
            if left <= whole * WORTH_AFTER or own.floor >= self._aim:
                return own
            short = own
        return short

    def _all_passes(self, explorer: CardExplorer, search: CandidateSearch) -> Iterator[Pass]:
        """Each is set up when it is first asked for."""
        if self._later is None:
            least = explorer.all_parts()[0].bound
            self._aim = least + int(AIM * (search.best.cost - least))
            self._later = passes(explorer, search, self._aim)
        yield from tuple(self._passes)
        for own in self._later:
            self._passes.append(own)
            yield own

    def _count(self, search: CandidateSearch) -> int:
        """The passes' new work, as the search's; and the floors of those that have ended."""
        work = sum(own.work for own in self._passes) - self._aside
        search.work, self._aside = search.work + work, self._aside + work
        self.floor = max([self.floor, *(own.floor for own in self._passes if not own.is_open)])
        return work


def _share(present: Pass, search: CandidateSearch) -> float:
    """What this pass gets for each unit of the search's work."""
    is_resumed = search.all_work > search.work
    return LEISURE if is_resumed or present.work_left() > max(FAR_OFF, FAR_OFF_RATIO * search.work) else HASTE
