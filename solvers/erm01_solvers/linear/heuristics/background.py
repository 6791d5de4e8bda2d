"""Keep the heuristics going while a proof is stalled, or leaves a core idle.

How far this search gets depends on the clock, so its best direction is used only if the proof is cut short.
"""

import threading
from collections.abc import Callable

from ...compiling import clock
from ...search.control import Control, starting_threads
from ..geometry.incumbent import Incumbent
from .restarts import Restarts

FIRST_ATTEMPT = 10_000  # apart from the seeds that the main search uses
STALL_SECONDS = 0.25  # without a step of the proof
REST = 2.0  # where no core is idle: the pause after an attempt, as a multiple of its time


class BackgroundSearch:
    def __init__(self, incumbent: Incumbent, make_restarts: Callable[[Incumbent, Control], Restarts]) -> None:
        self.best = Incumbent(incumbent.rows, incumbent.loss, incumbent.direction)
        self._core_is_idle = False
        self._followed, self._control, self._stopping = incumbent, Control(), threading.Event()
        self._last_step = clock.now()
        self._thread = threading.Thread(target=self._search, args=(make_restarts,))
        with starting_threads():
            self._thread.start()

    @property
    def ran_out_of_memory(self) -> bool:
        return self._control.out_of_memory

    def note_step(self, core_is_idle: bool) -> None:
        self._last_step, self._core_is_idle = clock.now(), core_is_idle

    def stop(self) -> None:
        self._control.interrupted = True
        self._stopping.set()
        self._thread.join(STALL_SECONDS)

    def _search(self, make_restarts: Callable[[Incumbent, Control], Restarts]) -> None:
        restarts, pause = None, STALL_SECONDS
        with self._control.until_stopped():
            while not self._stopping.wait(pause) and self.best.loss > 0:
                began, pause = clock.now(), STALL_SECONDS
                if not self._core_is_idle and began < self._last_step + STALL_SECONDS:
                    continue
                if self._followed.loss < self.best.loss and self._followed.direction is not None:
                    self.best.offer(self._followed.direction)
                if restarts is None:
                    restarts = make_restarts(self.best, self._control)
                    restarts.attempts = FIRST_ATTEMPT
                restarts.full_fit()
                restarts.attempt_now(1)
                pause = 0 if self._core_is_idle else REST * (clock.now() - began)
