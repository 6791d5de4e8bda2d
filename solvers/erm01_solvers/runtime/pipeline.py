"""Run tasks on threads, and hand their results back in the order they were given.

Each task is then issued from the same merged state in every run, so timing decides nothing.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self

from .control import Outcome

TASKS_PER_THREAD = 6


class Pipeline:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._pool: ThreadPoolExecutor | None = None
        self.depth = threads * TASKS_PER_THREAD if threads > 1 else 1
        self._pending: deque[tuple[Callable[[], Any], Callable[[Any], None]]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)  # a running task is short, and harmless

    @property
    def has_capacity(self) -> bool:
        return len(self._pending) < self.depth

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def submit(self, task: Callable[[], Outcome], merge: Callable[[Outcome], None]) -> None:
        """`task` must read nothing that merges change."""
        if self._threads > 1 and not self._pool:
            self._pool = ThreadPoolExecutor(self._threads)
        future: Future[Outcome] | None = self._pool.submit(task) if self._pool else None
        self._pending.append((future.result if future else task, merge))

    def merge_oldest(self) -> None:
        outcome, merge = self._pending.popleft()
        merge(outcome())
