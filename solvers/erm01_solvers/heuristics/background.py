"""Keep a spare core searching while a MILP back end works.

How far this search gets depends on the clock, so its best direction is used only if the proof is cut short.
"""

import threading
from collections.abc import Callable
from contextlib import suppress

from ..geometry.incumbent import Incumbent
from ..runtime.control import Control, Stopped
from ..runtime.pipeline import Pipeline
from .restarts import Restarts

FIRST_ATTEMPT = 10_000  # apart from the seeds that the main search uses


class BackgroundSearch:
    def __init__(self, incumbent: Incumbent, make_restarts: Callable[[Incumbent, Control], Restarts]) -> None:
        self.best, self._control = Incumbent(incumbent.rows, incumbent.loss, incumbent.direction), Control()
        self._thread = threading.Thread(target=self._search, args=(make_restarts,))
        self._thread.start()

    def stop(self) -> None:
        self._control.interrupted = True
        self._thread.join()

    def _search(self, make_restarts: Callable[[Incumbent, Control], Restarts]) -> None:
        with suppress(Stopped), Pipeline(1) as inline:
            restarts = make_restarts(self.best, self._control)
            restarts.attempts = FIRST_ATTEMPT
            while self.best.loss > 0:
                restarts.send(inline)
                inline.merge_oldest()
