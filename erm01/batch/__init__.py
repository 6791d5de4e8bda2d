"""Run many tasks in this process, in worker processes or on a Dask cluster, and lose no result.

    def work(n, seed, *, threads):  # at module level, or else picklable
        return {"status": "optimal", "risk": ...}  # plain JSON

    tasks = [Task(f"n{n}", partial(work, n, 0), {"command": "demo", "n": n, "seed": 0}) for n in sizes]
    records = run_batch(tasks, BatchOptions(jobs=2, out="results"))

A task with a `path` is called as `work(source, threads=...)`, with the file's bytes in `source`.
The records come in the tasks' order, each with `instance` (the task's name) and `warnings` added.
A task that raises, or whose worker dies, gives `{"status": "error", "error": ...}`. With `out`, every
record that is no error, and not cut short by Ctrl-C or a lack of memory, is stored at once and never
run again. `erm01.cli.batches.run_with_progress` adds the progress bar.
"""

from ..files.records import Record
from .runner import run_batch
from .task import BatchOptions, BeforeProof, Outcome, Task

__all__ = ["BatchOptions", "BeforeProof", "Outcome", "Record", "Task", "run_batch"]
