"""One search's parts as Dask futures."""

import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from itertools import count, islice
from typing import Any, TypeVar

from erm01_solvers.search.cluster import Batch, WorkOn
from erm01_solvers.search.control import Control, Stopped

from ...errors import InputError, warn
from ...wording import option
from .connection import DISCONNECTED, Connection, KilledWorker, connected
from .roster import RECOUNT_SECONDS, SILENT_SECONDS, NoWorkers
from .worker import open_parcel, run_part

Found = TypeVar("Found")

PARTS_PER_THREAD = 4
POLL_SECONDS, STOPPING_SECONDS = 0.05, 1
PATIENCE_SECONDS = 5  # for one part, while later ones are back
LOADING_SECONDS = 300  # the longest that the clock stands still for the workers to compile
LONG_ALONE_SECONDS = 2
SCHEDULER_LOST = "The Dask scheduler went away or dropped a part, so the search went on on this machine."
WORKERS_DIED = "Every Dask worker that ran one part died, so it ran on this machine; see the workers' logs."


def on_cluster(run: Callable[[], Found], address: str, control: Control) -> Found:
    with ExitStack() as stack:
        with control.off_the_clock():
            connection = stack.enter_context(connected(address))
        cluster = control.cluster = DaskCluster(connection, control)
        try:
            found = run()
            alone = control.elapsed - cluster.last_used
        finally:
            cluster.stop()
    if alone > max(LONG_ALONE_SECONDS, control.elapsed / 2):
        warn(
            "Most of this search ran on this machine alone. Setting up has no parts, nor have the circuits "
            f"and MILPs that serve for many columns; a search with {option('max_features')} has."
        )
    return found


@dataclass
class _Shared:
    work_on: WorkOn
    name: str
    parcel: Any  # a Dask future
    opening: dict[str, Any] = field(default_factory=dict)  # another for each worker that was sent it
    handed_out: float = -float("inf")  # when, last


@dataclass(frozen=True, eq=False)
class _Sent:
    future: Future[bytes]
    run_here: Callable[[], Batch]
    merge: Callable[[Batch], None]


class DaskCluster:
    """Parts are merged in the order they were sent, so that runs repeat, unless one is long overdue."""

    def __init__(self, connection: Connection, control: Control) -> None:
        self._connection, self._client, self._control = connection, connection.client, control
        self._numbers = count()
        self._pending: deque[_Sent] = deque()
        self._overdue: list[_Sent] = []
        self._workers: dict[str, int] = {}
        self._has_loaded = self._told_of_deaths = False
        self.work, self._is_lost = 0, False
        self.last_used = control.elapsed

    @property
    def threads(self) -> int:
        self._recount()
        return max(sum(self._workers.values()), 1)

    @property
    def has_capacity(self) -> bool:
        return len(self._pending) < PARTS_PER_THREAD * self.threads

    @property
    def busy(self) -> bool:
        return bool(self._pending or self._overdue)

    def share(self, work_on: WorkOn) -> _Shared:
        """As a task and not scattered, so that Dask can make it again when its workers die."""
        from cloudpickle import dumps

        name = uuid.uuid4().hex
        parcel = self._asking(self._connection.submit, BytesIO, dumps(work_on), key=(f"erm01-{name}", 0))
        shared = _Shared(work_on, name, parcel)
        if not self._has_loaded:
            self._has_loaded = True
            self._load_kernels(shared)
        return shared

    def submit(self, shared: _Shared, batch: Batch, budget: int, merge: Callable[[Batch], None]) -> None:
        self._asking(self._hand_out, shared)
        number = next(self._numbers)
        arguments = shared.parcel, self._connection.session, pickle.dumps(batch), budget
        key = f"erm01-part-{shared.name}", number
        future = self._asking(self._connection.start, run_part, *arguments, key=key, priority=-number)
        self._pending.append(_Sent(future, partial(self._run_here, shared, batch, budget), merge))

    def merge_oldest(self) -> None:
        try:
            sent = self._next_back()
            left = self._outcome(sent)
        finally:
            self.last_used = self._control.elapsed
        self.work += left.work
        sent.merge(left)

    def stop(self) -> None:
        """End the running parts. Dask logs errors if the client closes while a result is on its way."""
        if self.busy and self._workers:
            self._connection.stop_searches()
            wait([sent.future for sent in (*self._pending, *self._overdue)], STOPPING_SECONDS)

    def _next_back(self) -> _Sent:
        deadline = time.perf_counter() + PATIENCE_SECONDS
        while True:
            due = [*self._overdue, *islice(self._pending, 1)]
            for sent in due:
                if self._is_lost or sent.future.done():
                    (self._overdue if sent in self._overdue else self._pending).remove(sent)
                    return sent
            wait([sent.future for sent in due], POLL_SECONDS, FIRST_COMPLETED)
            self._control.check()
            self._recount()
            if (
                not self._is_lost
                and time.perf_counter() > deadline
                and any(sent.future.done() for sent in self._pending)
            ):
                self._overdue.append(self._pending.popleft())

    def _outcome(self, sent: _Sent) -> Batch:
        if self._is_lost or sent.future.cancelled() or isinstance(sent.future.exception(), DISCONNECTED):
            self._go_on_here(SCHEDULER_LOST)
            return sent.run_here()
        error = sent.future.exception()
        if isinstance(error, KilledWorker):
            if not self._told_of_deaths:
                self._told_of_deaths = True
                warn(WORKERS_DIED)
            return sent.run_here()
        if isinstance(error, MemoryError):
            raise error
        if error:
            raise InputError(f"The cluster could not run a part. {type(error).__name__}: {error}")
        return pickle.loads(sent.future.result())

    def _run_here(self, shared: _Shared, batch: Batch, budget: int) -> Batch:
        """Under a `Control` of its own, or a checkpoint would take the part for the whole search."""
        try:
            return shared.work_on(batch, budget, self._control.extended(0))
        except Stopped:
            self._control.check()  # notes which limit was reached
            raise

    def _recount(self) -> None:
        self._workers = self._asking(self._connection.roster.recount) or {}

    def _hand_out(self, shared: _Shared) -> None:
        """Dask places a part only where its parcel lies, and takes the parcel from a worker that idles."""
        if time.perf_counter() < shared.handed_out + RECOUNT_SECONDS:
            return
        shared.handed_out = time.perf_counter()
        key, who_has = shared.parcel.key, self._client.scheduler.who_has
        holders = self._client.sync(who_has, keys=[key], callback_timeout=SILENT_SECONDS)[key]
        sent, shared.opening = shared.opening, {}
        for address in self._workers:
            future = sent.get(address)
            if future is None or (future.done() and address not in holders):
                future = self._connection.submit(open_parcel, shared.parcel, workers=[address], priority=1)
            shared.opening[address] = future

    def _load_kernels(self, shared: _Shared) -> None:
        """Off the clock, until the first worker is ready."""
        deadline = time.perf_counter() + LOADING_SECONDS
        with self._control.off_the_clock():
            while time.perf_counter() < deadline and not self._control.interrupted:
                self._recount()
                self._asking(self._hand_out, shared)
                if not self._workers or any(future.done() for future in shared.opening.values()):
                    return
                time.sleep(POLL_SECONDS)

    def _asking(self, request: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """None once the scheduler, or the last usable worker, is lost."""
        if not self._is_lost:
            try:
                return request(*arguments, **options)
            except NoWorkers as error:
                self._go_on_here(f"{error} The search went on on this machine.")
            except Exception:  # Dask has several kinds for a lost connection
                self._go_on_here(SCHEDULER_LOST)
        return None

    def _go_on_here(self, reason: str) -> None:
        if not self._is_lost:
            self._is_lost, self._workers = True, {}
            warn(reason)
