"""Run jobs in worker processes on this machine."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from ..wording import option
from . import ctrl_c
from .job import Answer, Deliver, Job, describe, error_record

GRACE_SECONDS = 0.6  # after Ctrl-C, for running solves to hand in their best classifier
SAVING_SECONDS = 5
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def run_in_processes(jobs: Iterator[Job], deliver: Deliver, count: int, threads: int) -> None:
    running: dict[Future[Answer], tuple[Job, _Worker]] = {}

    def collect(stopping: bool = False) -> None:
        finished = wait(running, GRACE_SECONDS) if stopping else wait(running, return_when=FIRST_COMPLETED)
        for future in finished.done:
            job, worker = running.pop(future)
            idle.append(worker)
            if not (stopping and future.exception()):  # a job that Ctrl-C cut off has nothing to report
                deliver(job.index, _answer(future))

    with _workers(count, threads) as idle:
        try:
            while True:  # a job that ends may give rise to another
                while idle and (job := next(jobs, None)):
                    worker = idle.pop()
                    running[worker.submit(job)] = job, worker
                if not running:
                    break
                collect()
        except KeyboardInterrupt:
            for _, worker in running.values():
                worker.interrupt()
            collect(stopping=True)
            raise


@contextmanager
def _workers(count: int, threads: int) -> Iterator[list["_Worker"]]:
    other_threads = set(threading.enumerate())
    workers = [_Worker(threads) for _ in range(count)]
    try:
        yield list(workers)
    finally:
        for worker in workers:
            worker.stop()
        # The pools' threads free their semaphores last. An exit before that is reported as a leak.
        for thread in set(threading.enumerate()) - other_threads:
            thread.join(0.05)


def _answer(future: Future[Answer]) -> Answer:
    error = future.exception()
    if error is None:
        return future.result()
    died = f"The worker process died, perhaps for lack of memory; run it again, with fewer {option('jobs')}."
    return Answer(error_record(died if isinstance(error, BrokenProcessPool) else describe(error)))


class _Worker:
    """A pool of one process, since a death in a larger pool fails every task that it holds."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._pool: Any = None

    def submit(self, job: Job) -> Future[Answer]:
        if self._pool:
            with suppress(BrokenProcessPool):
                return self._pool.submit(_run, job, self._threads)
        self._start()
        return self._pool.submit(_run, job, self._threads)

    def interrupt(self) -> None:
        # On Windows the console has already told every process.
        if os.name == "posix" and self._pid.done() and not self._pid.exception():
            with suppress(ProcessLookupError):
                os.kill(self._pid.result(), signal.SIGINT)

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def _start(self) -> None:
        self.stop()
        limits = dict.fromkeys(THREAD_LIMITS, str(self._threads))
        self._pool = ProcessPoolExecutor(1, initializer=_prepare, initargs=(os.getpid(),), env=limits)
        with ctrl_c.handled_by(signal.SIG_IGN):  # inherited, so that a starting worker prints no traceback
            self._pid: Future[int] = self._pool.submit(os.getpid)


def _prepare(parent: int) -> None:
    if os.name == "posix":
        os.setpgid(0, 0)  # Ctrl-C then comes once, from the parent; a second one would abort the solve
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """A parent that was killed cannot stop its workers. On Windows, they go on naming it as their parent."""
    with suppress(psutil.NoSuchProcess):
        watched = psutil.Process(parent)
        while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)  # at which a search with a checkpoint saves it first
    time.sleep(SAVING_SECONDS)
    os._exit(1)


def _run(job: Job, threads: int) -> Answer:
    with ctrl_c.handled_by(signal.default_int_handler):
        return job.run(threads)
