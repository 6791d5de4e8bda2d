"""About how long a search still needs. It informs the user, and no choice of a search may depend on it."""

from collections import deque

from ..compiling import clock

LEAST_SECONDS = 0.3  # of watching, before a pace means anything
RECENT = 0.5  # the share of the time so far that sets the pace; searches take their hardest parts first


class Forecast:
    """A search feeds it in one of two ways, whenever a report is due."""

    def __init__(self) -> None:
        self.seconds_left: float | None = None
        self._search, self._began = 0, 0.0
        self._seen: deque[tuple[float, float]] = deque()

    def note_amount(self, search: object, left: float) -> None:
        """What is left, in any unit that falls about evenly with the work, such as a number of subsets."""
        seconds, before = self._watched(search, left)
        if seconds >= LEAST_SECONDS and before > left:
            self.seconds_left = min(left, 1e200) / min(before - left, 1e200) * seconds

    def note_work(self, search: object, done: float, left: float) -> None:
        """The counted work so far, and an estimate of the rest."""
        seconds, before = self._watched(search, done)
        if seconds >= LEAST_SECONDS and done > before:
            self.seconds_left = left / (done - before) * seconds

    def _watched(self, search: object, figure: float) -> tuple[float, float]:
        """How long ago the recent past began, and the figure then."""
        now, seen = clock.now(), self._seen
        if id(search) != self._search:
            self._search, self._began = id(search), now
            seen.clear()
        seen.append((now, figure))
        while len(seen) > 1 and now - seen[1][0] >= max(RECENT * (now - self._began), LEAST_SECONDS):
            seen.popleft()
        return now - seen[0][0], seen[0][1]
