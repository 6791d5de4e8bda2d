"""Keep a spare core searching while a MILP back end works.

How far this search gets depends on the clock, so its best direction is used only if the proof is cut short.
"""

import threading
from collections.abc import Callable
from contextlib import suppress

from ..control import Control, Stopped
from ..pipeline import Pipeline
from .incumbent import Incumbent
from .scout import Scouting

FIRST_ATTEMPT = 10_000  # apart from the seeds that the main search uses


class Reserve:
    def __init__(self, incumbent: Incumbent, make_scout: Callable[[Incumbent, Control], Scouting]) -> None:
        self.best, self._control = Incumbent(incumbent.rows, incumbent.loss, incumbent.direction), Control()
        self._thread = threading.Thread(target=self._search, args=(make_scout,))
        self._thread.start()

    def stop(self) -> None:
        self._control.interrupted = True
        self._thread.join()

    def _search(self, make_scout: Callable[[Incumbent, Control], Scouting]) -> None:
        with suppress(Stopped), Pipeline(1) as inline:
            scout = make_scout(self.best, self._control)
            scout.attempts = FIRST_ATTEMPT
            while self.best.loss > 0:
                scout.send(inline)
                inline.merge_oldest()
