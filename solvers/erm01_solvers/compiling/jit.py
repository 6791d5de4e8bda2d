"""Compile kernels once, off the clock, into a cache that cannot go stale."""

import os
import re
import tempfile
import threading
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from .late_optimisation import SubroutineCompiler
from .process import skip_numbas_blas_probe

Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, this keeps a literal or an int32 from compiling its callee once more for that type.
int64 = cast(Callable[[Any], int], np.int64)

# No fastmath: it would void the error bounds that the proofs rest on.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": SubroutineCompiler}
_njit: Any = numba.njit  # its stubs lack the options used here
_config: Any = numba.config
_RELATIVE_IMPORT = re.compile(rb"^ *from (\.+)([\w.]+) import", re.MULTILINE)
_waiting: list[tuple[Any, str, dict[str, np.dtype]]] = []
_lock = threading.Lock()


class Clock(Protocol):
    """What compiling needs of a solve's `Control`."""

    on_compile: Callable[[], None] | None

    def off_the_clock(self) -> AbstractContextManager[None]: ...


def kernel(signature: str, **records: np.dtype) -> Callable[[Function], Function]:
    """A compiled function that Python calls. `records` are the structured types that the signature names."""

    def decorate(function: Function) -> Function:
        if _config.DISABLE_JIT:
            return cast(Function, np.errstate(all="ignore")(function))  # as compiled code is
        # numba keys its cache by this name and this file alone, and misses changes to callees elsewhere.
        function.__qualname__ += f"_{_digest(function.__code__.co_filename):08x}"
        dispatcher = _cached(function)
        _waiting.append((dispatcher, signature, records))
        return cast(Function, dispatcher)

    return decorate


def subroutine(function: Function) -> Function:
    """A compiled function that only kernels call. It allocates nothing, so it counts no references.

    It is inlined, since a call would copy every array of its named tuples field by field.
    """
    return cast(Function, _njit(_nrt=False, forceinline=True, **_INNER)(function))


def allocator(function: Function) -> Function:
    """A subroutine that makes arrays."""
    return cast(Function, _njit(**_INNER)(function))


def proposal(function: Function) -> Function:
    """A subroutine whose sums may be reordered, for vector instructions. No bound may rest on its result."""
    return cast(Function, _njit(_nrt=False, fastmath={"reassoc"}, **_INNER)(function))


def load_kernels(control: Clock) -> None:
    """Compile, or read from the cache, each kernel that has been imported. Callees come first."""
    if not _waiting:
        return
    with control.off_the_clock(), _lock, event.install_listener("numba:compile", _Announcer(control)):
        skip_numbas_blas_probe()
        while _waiting:
            dispatcher, signature, records = _waiting[0]
            names = vars(numba.types) | {name: numba.from_dtype(kind) for name, kind in records.items()}
            dispatcher.compile(eval(signature, names))
            dispatcher.disable_compile()
            _waiting.pop(0)


class _Announcer(event.Listener):
    def __init__(self, control: Clock) -> None:
        self.announce = control.on_compile

    def on_start(self, event: Any) -> None:
        if self.announce:
            self.announce()
            self.announce = None

    def on_end(self, event: Any) -> None:
        pass


@cache
def _digest(file: str) -> int:
    """Of a module and all that it imports from this package, however indirectly, except from `search/`."""
    files, digest = [file], int(bool(_config.BOUNDSCHECK))
    for found in files:
        checksum, imported = _scanned(found)
        digest = zlib.crc32(checksum.to_bytes(4), digest)
        files += [other for other in imported if other not in files]
    return digest


@cache
def _scanned(file: str) -> tuple[int, list[str]]:
    source, folders = Path(file).read_bytes(), Path(file).parents
    names = dict.fromkeys(_RELATIVE_IMPORT.findall(source))
    imported = [
        os.path.join(folders[len(dots) - 1], *name.decode().split(".")) + ".py" for dots, name in names
    ]
    return zlib.crc32(source), [path for path in imported if Path(path).parent.name != "search"]


def _cached(function: Callable[..., Any]) -> Any:
    """numba tries the package's folder and the user's cache; failing both, use a private temporary one."""
    try:
        return _njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        chosen, _config.CACHE_DIR = _config.CACHE_DIR, _private_folder()
        try:
            return _njit(cache=bool(_config.CACHE_DIR), **_OPTIONS)(function)
        finally:
            _config.CACHE_DIR = chosen


def _private_folder() -> str:
    """A cache holds code, so nobody else may be able to write to it."""
    try:
        folder = Path(tempfile.gettempdir(), f"erm01-cache-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except (OSError, AttributeError):
        return ""
    return str(folder) if status.st_uid == os.getuid() and status.st_mode & 0o777 == 0o700 else ""
