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
# Of the search's work, what a pass may need: while the bound is below that aim, and afterwards.
WORTH_BEFORE, WORTH_AFTER = 1 / 3, 1 / 32
# A pass gets this many times the search's work. If its end is far off, better cards matter more. It also
# takes its time in a resumed search: checkpoints keep no passes, and short runs must still get on.
HASTE, LEISURE, FAR_OFF, FAR_OFF_RATIO = 6, 1 / 4, 100 * WORK_PER_SECOND, 8


class CardEscort:
    def __init__(self, amount_of: Callable[[Part], int], explorer: CardExplorer | None = None) -> None:
        """Without an `explorer` there are no passes."""
        self._amount_of, self._explorer = amount_of, explorer
        self.floor, self._aim = -inf, 0
        self._passes: Iterator[Pass] | None = None
        self._pass: Pass | None = None
        self._counted = self._aside = 0  # the work of the present pass, and of all

    def steps(self, search: CandidateSearch) -> Iterator[None]:
        pace, own, owed = Pace(search, self._amount_of), 0, 0.0
        for _ in search.steps():
            before, own = own, search.work - self._aside
            left = pace.work_left(own)
            if left < inf:
                search.control.forecast.note_work(search, search.work, left)
            yield
            if own < FIRST_WORK or own + left < LONG_SEARCH or not self._explorer:
                continue
            owed += (own - before) * self._share(self._explorer, search, own + left)
            while owed > 0 and self._pass and self._share(self._explorer, search, own + left):
                if self._pass.is_open:
                    self._pass.step()
                owed -= self._count(self._pass, search)
                yield
                if search.uses_cluster:  # whose workers must not wait for long
                    owed = 0

    def _share(self, explorer: CardExplorer, search: CandidateSearch, whole: float) -> float:
        """What the present pass gets for each unit of the search's work; 0 while it is not worth its own."""
        if self._passes is None:
            least = explorer.all_parts()[0].bound
            self._aim = least + int(AIM * (search.best.cost - least))
            self._passes = passes(explorer, search, self._aim)
            self._pass = next(self._passes)
        if not self._pass or not search.is_open:
            return 0
        left = self._pass.work_left()
        if left > whole * (WORTH_BEFORE if self.floor < self._aim else WORTH_AFTER):
            return 0
        is_resumed = search.all_work > search.work
        return LEISURE if is_resumed or left > max(FAR_OFF, FAR_OFF_RATIO * search.work) else HASTE

    def _count(self, present: Pass, search: CandidateSearch) -> int:
        """Its new work, as the search's. If it has ended, take up the next."""
        work, self._counted = present.work - self._counted, present.work
        search.work, self._aside = search.work + work, self._aside + work
        if not present.is_open and self._passes:
            self.floor = max(self.floor, present.floor)
            self._pass, self._counted = next(self._passes, None), 0
        return work
