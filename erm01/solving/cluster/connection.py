"""A client of a Dask scheduler, for a batch or for one search."""

import asyncio
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from ...disk.limits import MAX_BYTES
from ...errors import InputError
from ...wording import option
from . import worker
from .roster import RESOURCE, Roster

try:
    import dask
    import distributed
except ImportError:
    raise InputError(
        f"{option('scheduler')} needs Dask; install it with: pip install 'dask[distributed]'"
    ) from None

CONNECT_SECONDS, STOP_SECONDS = 10, 2
KilledWorker = distributed.KilledWorker
# How a task ends, or the fetching of its result, once the scheduler is gone.
DISCONNECTED = distributed.CancelledError, distributed.comm.CommClosedError


@dataclass(frozen=True)
class Connection:
    client: Any
    roster: Roster
    session: str = field(default_factory=lambda: uuid.uuid4().hex)

    def submit(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """A task for the usable workers alone. Dask's `allow_other_workers` would lift that."""
        return self.client.submit(function, *arguments, pure=False, resources={RESOURCE: 1}, **options)

    def start(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Future[Any]:
        """A task that is done only once its result is here, so that reading that never waits for a worker.

        Dask's own executor would log errors when the client closes.
        """

        async def fetched(future: Any) -> Any:
            return await future

        future = self.submit(function, *arguments, **options)
        return asyncio.run_coroutine_threadsafe(fetched(future), self.client.loop.asyncio_loop)

    def stop_searches(self) -> None:
        """Those that this session's tasks are running, and any that they start later."""
        with suppress(Exception):  # Dask has several kinds for a lost connection
            self.client.run(
                worker.stop,
                self.session,
                workers=list(self.roster.usable),
                on_error="ignore",
                callback_timeout=STOP_SECONDS,
            )


@contextmanager
def connected(address: str) -> Iterator[Connection]:
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}); check the address.") from None
    try:
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": MAX_BYTES}):
            roster = Roster(client)
            roster.check_cluster()
            yield Connection(client, roster)
    finally:
        with suppress(TimeoutError):
            client.close()
