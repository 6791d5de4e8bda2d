"""Which of a cluster's workers may run our tasks.

A worker that cannot unpickle a task shuts down. So a worker is first asked for its version, outside any
task, and one that has ours is given a Dask resource that every task requires. The scheduler respects that
when it retries or steals a task too, and a worker that restarts loses it, even at the same address.
"""

import asyncio
import time
from concurrent.futures import Future, wait
from pkgutil import resolve_name
from typing import Any

from ... import __version__
from ...errors import InputError, warn
from . import worker

RESOURCE = f"erm01-{__version__}"
VERSION = "erm01:__version__"  # for `resolve_name`, which a node has even if it lacks erm01
RECOUNT_SECONDS = 1
FIRST_CHECK_SECONDS = 10  # a worker that answers later joins later
SILENT_SECONDS = 60  # after which the scheduler counts as lost
RESTART_SECONDS = 30  # the wait for a usable worker, while only unusable ones are left
EMPTY_SECONDS = 600  # the wait for a worker, while there is none
REMEDY = f"Install erm01 {__version__}, as on this machine, and restart them."


class NoWorkers(InputError):
    """No worker can run our tasks, and the wait for one is over."""


class Roster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._checks: dict[str, Future[str | None]] = {}  # by address; each gives what is wrong, or None
        self._faults: dict[str, str] = {}
        self._told: set[str] = set()
        self.usable: dict[str, int] = {}  # the threads at each address, as last counted
        self._counted = self._last_usable = time.perf_counter()

    def check_cluster(self) -> None:
        """Before the first task. The scheduler unpickles tasks too."""
        try:
            version = self._client.run_on_scheduler(resolve_name, VERSION)
        except (ImportError, AttributeError) as error:
            version = error
        if fault := _fault(version):
            raise InputError(f"The Dask scheduler has {fault}. Install erm01 {__version__}, and restart it.")
        self._count()
        wait(self._checks.values(), FIRST_CHECK_SECONDS)
        self._count()
        if self._all_unusable:
            raise NoWorkers(self._why_none())
        if not self.usable:
            warn(
                f"Waiting up to {EMPTY_SECONDS // 60} minutes for a worker; "
                f"start one with: dask worker {self._client.scheduler.address}"
            )
        self._warn_of_faults()

    def recount(self) -> dict[str, int]:
        """The usable workers' threads. Call it all through a wait, since it admits those that join."""
        if time.perf_counter() >= self._counted + RECOUNT_SECONDS:
            self._count()
            self._warn_of_faults()
            if self._counted - self._last_usable > (RESTART_SECONDS if self._all_unusable else EMPTY_SECONDS):
                raise NoWorkers(self._why_none())
        return self.usable

    @property
    def _all_unusable(self) -> bool:
        return 0 < len(self._faults) == len(self._checks)

    def _count(self) -> None:
        # Taken first, so that the listing shows the resource of each that passed.
        answered = {address: check for address, check in self._checks.items() if check.done()}
        identity = self._client.scheduler.identity
        listed = self._client.sync(identity, n_workers=-1, callback_timeout=SILENT_SECONDS)["workers"]
        self._checks = {address: check for address, check in self._checks.items() if address in listed}
        self.usable, self._faults = {}, {}
        for address, details in listed.items():
            check = answered.get(address)
            if check and not check.exception() and (fault := check.result()):
                self._faults[address] = fault
            elif check and not check.exception() and RESOURCE in details["resources"]:
                self.usable[address] = details["nthreads"]
            elif check or address not in self._checks:  # it was out of reach, has restarted, or is new
                loop = self._client.loop.asyncio_loop
                self._checks[address] = asyncio.run_coroutine_threadsafe(self._check(address), loop)
        self._counted = time.perf_counter()
        if self.usable:
            self._last_usable = self._counted

    async def _check(self, address: str) -> str | None:
        async def ask(*call: Any) -> Any:
            answers = await self._client.run(*call, workers=[address], on_error="return")
            if isinstance(answers[address], OSError):
                raise answers[address]
            return answers[address]

        if fault := _fault(await ask(resolve_name, VERSION)):
            return fault
        if error := await ask(worker.offer, RESOURCE):
            return _fault(error)
        await self._client.run_on_scheduler(worker.schedule_waiting_tasks, address)
        return None

    def _warn_of_faults(self) -> None:
        for fault in dict.fromkeys(self._faults.values()):
            if fault not in self._told:
                self._told.add(fault)
                warn(f"Some Dask workers get no work. {self._having(fault)} {REMEDY}")

    def _why_none(self) -> str:
        if not self._all_unusable:
            return f"No usable Dask worker answered for {EMPTY_SECONDS // 60} minutes; start one."
        faults = " ".join(map(self._having, dict.fromkeys(self._faults.values())))
        return f"No Dask worker can be used. {faults} {REMEDY}"

    def _having(self, fault: str) -> str:
        first, *others = (address for address, own in self._faults.items() if own == fault)
        return f"{first} and {len(others)} more have {fault}." if others else f"{first} has {fault}."


def _fault(answer: object) -> str | None:
    """What a node has in place of our version, from its answer to the question."""
    if isinstance(answer, ModuleNotFoundError) and answer.name == "erm01":
        return "no erm01"
    if isinstance(answer, Exception):
        return f"an erm01 that does not load ({answer})"
    return None if answer == __version__ else f"erm01 {answer}"
