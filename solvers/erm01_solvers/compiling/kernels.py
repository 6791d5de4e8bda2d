"""Run each kernel from the cache, or else as plain Python until compiling it pays.

A wait is only worth it for work that lasts, and nobody knows beforehand which will. So plain Python runs
until it has cost a good part of what compiling would, in this process and earlier ones together.
"""

import inspect
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, update_wrapper
from typing import Any, Protocol

import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from . import clock, native
from .cache import Entry, digest
from .compilers import Compilers

MODE = "ERM01_KERNELS"  # "compiled" or "plain" in this variable leaves no choice
HEAD_START = 1.0  # seconds of plain Python, after which the other cores start to compile
PATIENCE, LEAST_PATIENCE, MOST_PATIENCE = 0.4, 2.0, 15.0  # a share of the time to compile; then in seconds
BYTECODE_PER_SECOND = 2000  # that numba compiles, roughly
LONGEST_CALL = 5.0  # seconds of plain Python; no small solve makes a longer one
MOST_PLAIN_BYTES = 250_000_000  # of a call's arguments, which plain Python copies
SECONDS_BETWEEN_LOOKS = 0.1
SECONDS_AFTER_CTRL_C = 1.0  # for a call in plain Python to end, so that the best classifier is returned

KERNELS: dict[str, "Kernel"] = {}


class Solve(Protocol):
    """What compiling needs of a solve's `Control`."""

    threads: int
    on_compile: Callable[[float], None] | None
    interrupted: bool


class Kernel:
    def __init__(self, function: Any, signature: str, records: dict[str, np.dtype]) -> None:
        update_wrapper(self, function)
        self.py_func, self._signature, self._records = function, signature, records
        self.name = f"{function.__module__}.{function.__qualname__}"
        self._source = digest(function.__code__.co_filename)  # now, since the files may change later
        self.is_loaded = False
        KERNELS[self.name] = self

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if self.is_loaded:
            return self._dispatcher(*arguments, **named)
        return _cold.call(self, inspect.signature(self.py_func).bind(*arguments, **named).args)

    def __reduce__(self) -> str:
        return self.py_func.__qualname__

    @cached_property
    def entry(self) -> Entry:
        return Entry(self.name, self._source)

    @cached_property
    def callees(self) -> list["Kernel"]:
        return [found for found in self._reached[1:] if isinstance(found, Kernel)]

    @cached_property
    def seconds_to_compile(self) -> float:
        own = [found for found in self._reached if found not in self.callees]
        return sum(len(found.py_func.__code__.co_code) for found in own) / BYTECODE_PER_SECOND

    def load(self) -> bool:
        """From the cache, if it is there with all that it calls."""
        if not self.is_loaded and (code := self.entry.read()):
            with global_compiler_lock:
                if not self.is_loaded and all(KERNELS[name].load() for name in code.callees):
                    native.load_kernel(self.name, self._dispatcher, code)
                    self.is_loaded = True
        return self.is_loaded

    def compile(self) -> None:
        """In this process, unless another is at it already."""
        while not self.load():
            if not self.advance():
                time.sleep(SECONDS_BETWEEN_LOOKS)

    def advance(self) -> bool:
        """Compile it, or else a kernel that it calls. False if other processes have taken them all."""
        if self.load():
            return False
        if waiting := [callee for callee in self.callees if not callee.load()]:
            return any(callee.advance() for callee in waiting)
        with global_compiler_lock, self.entry.claimed() as is_ours:
            if is_ours and not self.load():
                code = native.compile_kernel(self.name, self._dispatcher, self._signature, self._records)
                self.is_loaded = True
                self.entry.write(code)
        return is_ours

    @property
    def _numba_type_(self) -> Any:
        """numba asks for this where compiled code names the kernel."""
        return self._dispatcher._numba_type_ if self._dispatcher.is_compiling else self._callee_type

    @cached_property
    def _callee_type(self) -> Any:
        self.compile()
        return native.callee_type(self.name, self._dispatcher.nopython_signatures[0])

    @cached_property
    def _dispatcher(self) -> Any:
        return native.new_dispatcher(self.py_func)

    @cached_property
    def _reached(self) -> list[Any]:
        """Itself, its subroutines however deep, and the kernels that any of those call."""
        reached: list[Any] = [self]
        for found in reached:
            if found is self or not isinstance(found, Kernel):
                named = map(found.py_func.__globals__.get, found.py_func.__code__.co_names)
                reached += [other for other in named if hasattr(other, "py_func") and other not in reached]
        return reached


def load_kernels(solve: Solve) -> None:
    """Call this before a solve's first kernel. Each is then loaded when it is first called."""
    if (mode := os.environ.get(MODE, "")) not in ("", "compiled", "plain"):
        raise ValueError(f"{MODE} must be 'compiled' or 'plain', not {mode!r}.")
    _cold.serve(solve)
    if mode == "compiled":
        compile_kernels(solve)


def compile_kernels(solve: Solve) -> None:
    """See that each kernel that has been imported is compiled, on as many cores as the solve has threads."""
    if missing := _missing(KERNELS.values()):
        with clock.paused():
            _cold.wait_for(missing, solve)


def _missing(kernels: Iterable[Kernel]) -> list[Kernel]:
    return [kernel for kernel in list(kernels) if not (kernel.is_loaded or kernel.entry.exists())]


class _Unattended:
    threads, interrupted = 1, False
    on_compile: Callable[[float], None] | None = None


class _TimeToCompileError(Exception):
    pass


class _ColdCalls:
    """Serves the calls of kernels that are not loaded."""

    def __init__(self) -> None:
        self._one_at_a_time = threading.RLock()  # plain Python gains nothing from threads
        self._compilers = Compilers()
        self._solves = threading.local()
        self._latest_solve: Callable[[], Solve | None] = _Unattended
        self._seconds: dict[Kernel, float] = {}  # for each that has been called: its time as plain Python
        self._awaited: dict[Kernel, float] = {}  # the seconds that each takes to compile
        self._looked = 0.0
        self._patience: float | None = None  # what is left of it, in seconds

    def serve(self, solve: Solve) -> None:
        self._latest_solve = self._solves.own = weakref.ref(solve)
        self._patience = None

    def call(self, kernel: Kernel, arguments: tuple) -> Any:
        mode, solve = os.environ.get(MODE), self._solve()
        with clock.paused():
            if mode == "plain":
                from .plain import run_plain

                return run_plain(kernel, arguments, lambda: None)
            if not kernel.load():
                self._seconds.setdefault(kernel, 0.0)
                with self._one_at_a_time:
                    if mode != "compiled" and not kernel.load():
                        # Also where Python raises and compiled code goes on, as at the root of -1.
                        with suppress(Exception):
                            return self._try_plain(kernel, arguments, solve)
                    self.wait_for([kernel, *kernel.callees], solve)
                    kernel.compile()
        return kernel(*arguments)

    def wait_for(self, kernels: list[Kernel], solve: Solve) -> None:
        told = None
        while missing := _missing(kernels):
            if solve.interrupted:
                raise KeyboardInterrupt
            if solve.on_compile and told != (done := self._share_compiled()):
                solve.on_compile(told := done)
            self._start_compilers(solve.threads)
            if self._compilers.count:
                time.sleep(SECONDS_BETWEEN_LOOKS)
            else:  # they have failed, as on a full disk
                missing[0].compile()
        if not _missing(KERNELS.values()):
            self._compilers.stop()
        self._patience = 0.0

    def _share_compiled(self) -> float:
        """Of all that has been waited for, since a solve may wait several times."""
        missing = _missing(KERNELS.values())
        self._awaited = self._awaited | {kernel: kernel.seconds_to_compile for kernel in missing}
        done = [seconds for kernel, seconds in self._awaited.items() if kernel not in missing]
        return sum(done) / sum(self._awaited.values()) if done else 0.0

    def _try_plain(self, kernel: Kernel, arguments: tuple, solve: Solve) -> Any:
        from .plain import run_plain, size_of  # here, since a warm start does not need it

        began, patience = time.perf_counter(), self._patience_left()

        def look() -> None:
            if (now := time.perf_counter()) < self._looked + SECONDS_BETWEEN_LOOKS:
                return
            self._looked, seconds = now, now - began
            if solve.interrupted and seconds > SECONDS_AFTER_CTRL_C:
                raise KeyboardInterrupt
            if seconds > min(patience, LONGEST_CALL) and not solve.interrupted:
                raise _TimeToCompileError
            if sum(self._seconds.copy().values()) + seconds > HEAD_START:
                self._start_compilers(solve.threads - 1)

        if (patience <= 0 and not solve.interrupted) or size_of(arguments) > MOST_PLAIN_BYTES:
            raise _TimeToCompileError
        try:
            return run_plain(kernel, arguments, look)
        finally:
            seconds = time.perf_counter() - began
            self._seconds[kernel] += seconds
            self._patience = patience - seconds
            kernel.entry.add_plain_seconds(seconds)

    def _patience_left(self) -> float:
        if self._patience is not None:
            return self._patience
        missing = _missing(KERNELS.values())
        patience = PATIENCE * sum(kernel.seconds_to_compile for kernel in missing)
        spent = sum(max(kernel.entry.plain_seconds(), self._seconds.get(kernel, 0.0)) for kernel in missing)
        return min(max(patience, LEAST_PATIENCE), MOST_PATIENCE) - spent

    def _start_compilers(self, count: int) -> None:
        if self._compilers.count < count:
            missing = _missing(KERNELS.values())
            missing.sort(key=lambda kernel: (kernel not in self._seconds, -kernel.seconds_to_compile))
            self._compilers.grow_to(count, [kernel.name for kernel in missing])

    def _solve(self) -> Solve:
        """A thread of a pool has none of its own."""
        return getattr(self._solves, "own", self._latest_solve)() or _Unattended()


def _start_afresh() -> None:
    global _cold
    _cold = _ColdCalls()


_cold = _ColdCalls()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
