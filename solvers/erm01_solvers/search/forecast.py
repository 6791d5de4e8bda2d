"""About how long a search still needs. It informs the user, and no choice of a search may depend on it."""

from collections import deque
from math import inf
from typing import TYPE_CHECKING

from ..compiling import clock

if TYPE_CHECKING:
    from .probes import Probed, Probes

LEAST_SECONDS = 0.3  # of watching, before a pace means anything
RECENT = 0.5  # the share of the time so far that sets the pace; searches take their hardest parts first
MOST_PROBED_ROWS = 1_000_000  # on more, a probe would delay a stop, and take much memory
STALLED_SECONDS = 2.0  # of the recent past, in which a gap has not narrowed


class Forecast:
    """A search feeds it in one of these ways, whenever a report is due."""

    def __init__(self) -> None:
        self.seconds_left: float | None = None  # inf where no end is in sight
        self.is_watched = False  # only then is it worth any time
        self.is_partial = False  # whether further searches follow this one
        self._search: object = None
        self._probes: Probes | None = None
        self._began = 0.0
        self._seen: deque[tuple[float, float]] = deque()

    def note_amount(self, search: object, left: float) -> None:
        """What is left, in any unit that falls about evenly with the work, such as a number of subsets."""
        seconds, before = self._watched(search, left)
        if seconds >= LEAST_SECONDS and before > left:
            self.seconds_left = min(left, 1e200) / min(before - left, 1e200) * seconds

    def note_gap(self, search: object, gap: float) -> None:
        """Between the incumbent and the bound, where nothing better is known. It narrows ever more slowly."""
        seconds, before = self._watched(search, gap)
        if before > gap and seconds >= LEAST_SECONDS:
            self.seconds_left = gap / (before - gap) * seconds
        elif seconds >= STALLED_SECONDS:
            self.seconds_left = inf

    def note_work(self, search: object, done: float, left: float | None) -> None:
        """The counted work so far, and any estimate of the rest."""
        seconds, before = self._watched(search, done)
        if seconds >= LEAST_SECONDS and done > before and left is not None:
            self.seconds_left = left / (done - before) * seconds

    def note_parts(self, search: "Probed") -> None:
        """It takes a small share of the time to probe the open parts."""
        if self.is_watched:
            from .probes import Probes

            probes = self._probes if self._probes and self._search is search else Probes(search)
            self.note_work(search, search.work, probes.work_left())
            self._probes = probes

    def forget(self) -> None:
        """When a search has ended, and another may follow."""
        self.seconds_left = self._search = self._probes = None
        self._seen.clear()

    def _watched(self, search: object, figure: float) -> tuple[float, float]:
        """How long ago the recent past began, and the figure then."""
        now, seen = clock.now(), self._seen
        if search is not self._search:
            self.forget()
            self._search, self._began = search, now
        seen.append((now, figure))
        while len(seen) > 1 and now - seen[1][0] >= max(RECENT * (now - self._began), LEAST_SECONDS):
            seen.popleft()
        return now - seen[0][0], seen[0][1]
