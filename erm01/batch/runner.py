"""Run a batch's jobs here, in worker processes or on a cluster."""

from collections.abc import Callable, Iterator, Sequence

from ..files.records import Record
from ..solving.cores import available_cores
from . import ctrl_c
from .job import Deliver, Job
from .ledger import Ledger
from .task import BatchOptions, Outcome, Task


def run_batch(
    tasks: Sequence[Task],
    options: BatchOptions | None = None,
    on_outcome: Callable[[Outcome], None] | None = None,
) -> list[Record]:
    """One record for each task, in order. `on_outcome` sees each as soon as it is known and stored.

    Ctrl-C raises KeyboardInterrupt, after `on_outcome` has seen what the running tasks had found.
    """
    options = options or BatchOptions()
    ledger = Ledger(tasks, options.out, on_outcome)
    try:
        if options.scheduler:
            from .cluster import run_on_cluster

            run_on_cluster(ledger, ledger.deliver, options.scheduler, options.threads or 1)
        elif runs_here(options, len(tasks)):
            _run_here(ledger, ledger.deliver, options.threads or available_cores())
        else:
            from .processes import run_in_processes

            run_in_processes(ledger, ledger.deliver, *share_cores(options, len(tasks), available_cores()))
    except KeyboardInterrupt:
        ledger.give_up_proofs()
        raise
    return [ledger.records[index] for index in range(len(tasks))]


def runs_here(options: BatchOptions, tasks: int) -> bool:
    """Whether the tasks run in this process, and so can show their own progress."""
    return not options.scheduler and min(options.jobs, tasks) <= 1


def share_cores(options: BatchOptions, tasks: int, cores: int) -> tuple[int, int]:
    """The number of workers, and the threads of each."""
    workers = max(1, min(options.jobs, tasks, cores // (options.threads or 1)))
    return workers, options.threads or cores // workers


def _run_here(jobs: Iterator[Job], deliver: Deliver, threads: int) -> None:
    with ctrl_c.detect_sigint() as ctrl_c_came:
        is_interrupted = False
        for job in jobs:
            answer = job.run(threads)
            deliver(job.index, answer)
            is_interrupted |= ctrl_c_came() or answer.record.get("status") == "interrupted"
            if is_interrupted and not answer.prove:  # an interrupted solve still gets a moment for its proof
                raise KeyboardInterrupt
