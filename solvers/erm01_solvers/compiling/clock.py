"""The time that solves lose for want of compiled code. No time limit counts it."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
_state = (0, 0.0, 0.0)  # the pauses now open, when the first of them began, and the seconds lost before it


def lost_seconds() -> float:
    pauses, since, before = _state
    return before + (time.perf_counter() - since if pauses else 0.0)


def now() -> float:
    """`time.perf_counter`, but it stands still in a pause."""
    return time.perf_counter() - lost_seconds()


@contextmanager
def paused() -> Iterator[None]:
    _count(1)
    try:
        yield
    finally:
        _count(-1)


def _count(change: int) -> None:
    global _state
    with _lock:
        _state = _state[0] + change, time.perf_counter(), lost_seconds()


def _forget_pauses() -> None:
    """The threads that would end them do not survive a fork."""
    global _lock, _state
    _lock, _state = threading.Lock(), (0, 0.0, lost_seconds())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_pauses)
