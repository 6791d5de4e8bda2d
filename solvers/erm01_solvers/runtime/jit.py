"""Compile kernels once, off the clock, into a cache that cannot go stale."""

import os
import tempfile
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from .control import Control
from .process import skip_numbas_blas_probe

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: it would void the error bounds that the proofs rest on.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_njit: Any = numba.njit  # its stubs lack the options used here
_DIGEST = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))
_waiting: list[tuple[Any, str]] = []
_lock = threading.Lock()


def kernel(signature: str) -> Callable[[Function], Function]:
    """A compiled function that Python calls."""

    def decorate(function: Function) -> Function:
        # numba keys its cache by this name and this file alone, and misses changes to callees elsewhere.
        function.__qualname__ += f"_{_DIGEST:08x}"
        dispatcher = _cached(function)
        _waiting.append((dispatcher, signature))
        return cast(Function, dispatcher)

    return decorate


def subroutine(function: Function) -> Function:
    """A compiled function that only kernels call. It allocates nothing, so it counts no references."""
    return cast(Function, _njit(no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function))


def allocator(function: Function) -> Function:
    """A subroutine that makes arrays."""
    return cast(Function, _njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def load_kernels(control: Control) -> None:
    """Compile, or read from the cache, each kernel that has been imported."""
    with _lock, event.install_listener("numba:compile", _Announcer(control)):
        skip_numbas_blas_probe()
        while _waiting:
            dispatcher, signature = _waiting[-1]
            dispatcher.compile(signature)
            dispatcher.disable_compile()
            _waiting.pop()


class _Announcer(event.Listener):
    def __init__(self, control: Control) -> None:
        self.announce = control.on_compile

    def on_start(self, event: Any) -> None:
        if self.announce:
            self.announce()
            self.announce = None

    def on_end(self, event: Any) -> None:
        pass


def _cached(function: Callable[..., Any]) -> Any:
    """numba tries the package's folder and the user's cache; failing both, use a private temporary one."""
    try:
        return _njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        config: Any = numba.config
        chosen, config.CACHE_DIR = config.CACHE_DIR, _private_folder()
        try:
            return _njit(cache=bool(config.CACHE_DIR), **_OPTIONS)(function)
        finally:
            config.CACHE_DIR = chosen


def _private_folder() -> str:
    """A cache holds code, so nobody else may be able to write to it."""
    try:
        folder = Path(tempfile.gettempdir(), f"erm01-cache-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except (OSError, AttributeError):
        return ""
    return str(folder) if status.st_uid == os.getuid() and status.st_mode & 0o777 == 0o700 else ""
