"""Keep BLAS to one thread during a solve: its idle threads spin, and slow the search's own."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_solves: list[None] = []
_limit = ExitStack()
_controller = cache(ThreadpoolController)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit is the whole process's, so the first solve in sets it and the last one out lifts it."""
    with _lock:
        if not _solves:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _solves.append(None)
    try:
        yield
    finally:
        with _lock:
            _solves.pop()
            if not _solves:
                _limit.close()
