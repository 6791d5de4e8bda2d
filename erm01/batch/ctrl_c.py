"""Ctrl-C, at the moments when a batch must not take it as Python would."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def handled_by(handler: Any) -> Iterator[None]:
    if not _on_main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def postponed() -> Iterator[None]:
    received = []
    with handled_by(lambda number, _: received.append(number)):
        yield
    if received:
        signal.raise_signal(signal.SIGINT)


@contextmanager
def detect_sigint() -> Iterator[Callable[[], bool]]:
    """Gives a test of whether Ctrl-C came, even where a solver took it and then finished all the same."""
    if not _on_main_thread():
        yield lambda: False
        return
    receiver, sender = socket.socketpair()

    def came() -> bool:
        try:
            return signal.SIGINT in receiver.recv(4096)
        except BlockingIOError:
            return False

    with receiver, sender:
        receiver.setblocking(False)
        sender.setblocking(False)
        previous = signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
        try:
            yield came
        finally:
            signal.set_wakeup_fd(previous)


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
