"""Run tasks on threads, and hand their results back in the order they were given.

Each task is then issued from the same merged state in every run, so timing decides nothing.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Self

from .control import LONG_TASK, Control, Outcome, starting_threads

TASKS_PER_THREAD = 6
LONG_TASK_ENTRIES = 4_000_000


class Pipeline:
    def __init__(self, threads: int, control: Control | None = None, entries: int = 0) -> None:
        """Searches may use the cluster of a `control`, if one is given.

        On a table of very many `entries`, every task is long, and a stop must not wait for one.
        """
        self.cluster = control.cluster if control else None
        self._threads, self._watched = threads, control if entries > LONG_TASK_ENTRIES else None
        self._pool: ThreadPoolExecutor | None = None
        self.depth = threads * TASKS_PER_THREAD if threads > 1 else 1
        self._pending: deque[tuple[Callable[[], Any], Callable[[Any], None]]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        """A task that still runs is harmless, unless its memory is needed."""
        self._pending.clear()
        if self._pool:
            self._pool.shutdown(wait=isinstance(error, MemoryError), cancel_futures=True)

    @property
    def has_capacity(self) -> bool:
        return len(self._pending) < self.depth

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def submit(self, task: Callable[[], Outcome], merge: Callable[[Outcome], None]) -> None:
        """`task` must read nothing that merges change."""
        if not self._pool and (self._threads > 1 or self._watched):
            self._pool = ThreadPoolExecutor(self._threads, LONG_TASK if self._watched else "")
        if self._pool:
            with starting_threads():
                future = self._pool.submit(task)
            task = partial(self._watched.wait_for, future) if self._watched else future.result
        self._pending.append((task, merge))

    def make_room(self) -> None:
        """For one more task."""
        if not self.has_capacity:
            self.merge_oldest()

    def merge_all(self) -> None:
        while self.busy:
            self.merge_oldest()

    def merge_oldest(self) -> None:
        outcome, merge = self._pending.popleft()
        merge(outcome())
