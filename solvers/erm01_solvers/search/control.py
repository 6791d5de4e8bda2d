"""The clock, Ctrl-C, progress reports, checkpoint and cluster of one solve."""

import gc
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from ..compiling import clock
from .forecast import Forecast

if TYPE_CHECKING:
    from .cluster import Cluster
    from .journal import Journal

Outcome = TypeVar("Outcome")

# Work is counted, never timed, so that runs repeat. A unit is roughly a nanosecond.
WORK_PER_SECOND = 7e8
LONG_WORK = 50_000_000
LONG_TASK = "erm01 long task"
SECONDS_BETWEEN_REPORTS = 0.1


class Stopped(Exception):
    """Unwinds a search whose time is up. Its incumbent and bound stay valid."""


class Control:
    def __init__(
        self,
        time_limit: float = float("inf"),
        threads: int = 1,
        on_bounds: Callable[[float, float, float | None], None] | None = None,
        on_compile: Callable[[float], None] | None = None,
        began: float | None = None,
        work_limit: float = float("inf"),
    ) -> None:
        """`work_limit` is in the work that a core does in about a second. `on_compile` gets a share done."""
        self.time_limit = time_limit
        self.work_limit = work_limit
        self.threads = threads
        self.on_bounds = on_bounds
        self.on_compile = on_compile
        self.interrupted = False
        self.timed_out = False
        self.out_of_work = False
        self.out_of_memory = False
        self.journal: Journal | None = None  # where the search is to outlast this run
        self.cluster: Cluster | None = None
        self.forecast = Forecast()
        self._parent: Control | None = None
        self._began = (time.perf_counter() if began is None else began) - clock.lost_seconds()
        self._reported = -float("inf")

    @property
    def elapsed(self) -> float:
        return clock.now() - self._began

    @property
    def remaining(self) -> float:
        return self.time_limit - self.elapsed

    @property
    def allowed_work(self) -> float:
        """About what the limits allow, for choices that must not depend on the clock."""
        threads = self.cluster.threads if self.cluster else self.threads
        return min(self.time_limit * threads, self.work_limit) * WORK_PER_SECOND

    @property
    def is_stopped(self) -> bool:
        return self.interrupted or self.timed_out or self.out_of_work or self.out_of_memory

    def check(self) -> None:
        """Raise `Stopped` after Ctrl-C, a limit or a lack of memory."""
        self.timed_out = self.timed_out or clock.now() - self._began >= self.time_limit
        if self.is_stopped or (self._parent and self._parent.interrupted):
            raise Stopped

    def until_stopped(self) -> "_UntilStopped":
        """Leave the block quietly at a stop, or where memory runs out.

        Memory can run out in the middle of a step, and open work may then be lost. So only a bound or a
        checkpoint from before that step still holds.
        """
        return _UntilStopped(self)

    def check_work(self, work: float) -> None:
        """`check`, and the limit on the work done so far. Only the thread that merges results calls this."""
        self.check()
        if work >= self.work_limit * WORK_PER_SECOND:
            self.out_of_work = True
            raise Stopped

    def run_interruptibly(self, task: Callable[[], Outcome], work: float) -> Outcome:
        """Run a task that cannot look at the clock. A long one runs on a thread, abandoned at a stop."""
        self.check()
        if work < LONG_WORK:
            return task()
        future: Future[Outcome] = Future()

        def run() -> None:
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)

        # No daemon: BLAS crashes if the process unloads it under a running call.
        with starting_threads():
            threading.Thread(target=run, name=LONG_TASK).start()
        return self.wait_for(future)

    def wait_for(self, future: Future[Outcome]) -> Outcome:
        while not wait([future], timeout=0.05).done:
            self.check()
        return future.result()

    def extended(self, seconds: float) -> "Control":
        """A clock for finishing up, which runs this much past the limit or an earlier Ctrl-C."""
        extension = Control(seconds + (0 if self.interrupted else max(self.remaining, 0)))
        extension._parent = self if not self.interrupted else None
        return extension

    def report_is_due(self) -> bool:
        """True a few times a second."""
        if is_due := (elapsed := self.elapsed) > self._reported + SECONDS_BETWEEN_REPORTS:
            self._reported = elapsed
        return is_due

    def report(self, cost: float, bound: float, subsets_done: float | None = None) -> None:
        """`subsets_done` is the share of the column subsets that are settled, in a search over them."""
        if self.on_bounds:
            self.on_bounds(cost, bound, subsets_done)

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """For compiling and loading, which count against no limit."""
        began = clock.now()
        try:
            yield
        finally:
            self._began += clock.now() - began

    @contextmanager
    def catching_ctrl_c(self) -> Iterator[None]:
        """Turn Ctrl-C into a flag, so that it never lands inside a kernel. A second one raises.

        A handler that the caller installed is left alone.
        """
        on_main_thread = threading.current_thread() is threading.main_thread()
        if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return

        def interrupt(*_: object) -> None:
            self.interrupted = True
            signal.signal(signal.SIGINT, signal.default_int_handler)

        signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)


class _UntilStopped:
    """A class, since every solve enters several, and `contextmanager` is slower."""

    def __init__(self, control: Control) -> None:
        self._control = control

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if isinstance(error, MemoryError):
            self._control.out_of_memory = True
            if self._control.journal:
                self._control.journal.roll_back()
            error.__traceback__ = None  # its frames hold the search's arrays, and the result needs room
            gc.collect()
        return isinstance(error, Stopped | MemoryError)


@contextmanager
def starting_threads() -> Iterator[None]:
    """Python raises RuntimeError where there is no room for another thread."""
    try:
        yield
    except RuntimeError as error:
        raise MemoryError(str(error)) from None


def long_task_is_running() -> bool:
    """One that was abandoned delays the interpreter's exit until it ends."""
    return any(thread.name.startswith(LONG_TASK) for thread in threading.enumerate())
