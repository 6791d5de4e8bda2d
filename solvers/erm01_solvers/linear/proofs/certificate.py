"""The way in: from the bound that a solver reached to the best steps that time allows."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

import numpy as np

from erm01_checker import ProofError
from erm01_checker.linear.rules import Hyperplanes, Stumps, Tables
from erm01_checker.linear.scope import Scope
from erm01_checker.linear.subsets import RUN, SEARCH
from erm01_checker.linear.table import Table
from erm01_checker.rules import Losses

from ...arrays import Indices
from ...exact_data.change import Change
from ...proof_fields import Steps, Write, packed, whole, wholes
from ...search.blas import single_threaded_blas
from ...search.control import Control
from ...search.pipeline import Pipeline

FIRST_TRY = 0.7  # of the time; the rest is for lower bounds, if that fails
STEP, MOST_TRIES = 0.3, 12  # of what is left to the solver's bound


def prove_loss(rules: Hyperplanes, losses: Losses, control: Control) -> Steps:
    """Aims for `losses.need`. It sets `rules.too_fine`, as the checker will."""
    scope = rules.scope
    differences = differences_for(scope, control)
    tables = Tables(scope, losses, differences, control.check)
    table, rules.too_fine = tables.searched, tables.too_fine
    if isinstance(rules, Stumps):
        return Steps(b"", tables.stumps())
    change = change_of_columns(differences)
    if scope.size == 1 and len(table.cost):
        return Steps(packed(change + _single_columns(len(scope.signs))), tables.stumps())
    most = losses.cap if differences is None else tables.stumps()
    best = None
    if losses.need > table.floor and not tables.too_fine:
        best = _best_attempt(table, scope, losses.need, control)
    body, shown = best or Steps(packed(whole(0)), table.floor)
    return Steps(packed(change) + body, min(shown, most))


def differences_for(scope: Scope, control: Control) -> Indices | None:
    """None for a proof on the columns as they stand."""
    X, signs, size, _ = scope
    if size == 1 or not (change := control.run_interruptibly(partial(Change.of, X, signs), 50 * X.size)):
        return None
    change = control.run_interruptibly(partial(change.for_one_search, size, signs), 50 * X.size)
    return np.array(change.differences if change.keeps_clearance else [], np.int64).reshape(-1, 3)


def change_of_columns(differences: Indices | None) -> bytes:
    return whole(0) if differences is None else whole(1) + whole(len(differences)) + wholes(differences)


def _single_columns(columns: int) -> bytes:
    """The checker sweeps each by itself."""
    runs = (wholes(np.full(min(RUN, columns - first), SEARCH)) for first in range(0, columns, RUN))
    return whole(1) + wholes(np.zeros(columns, np.int64)) + whole(0) + b"".join(runs)


def _best_attempt(table: Table, scope: Scope, target: float, control: Control) -> Steps | None:
    """The target itself; failing that, all the columns at once, and then rising targets."""
    with control.off_the_clock():  # numba is slow to load
        from ...compiling.jit import load_kernels
        from .boxes import ProofContext
        from .subsets import SubsetProof, prove_all_columns
        from .tasks import TaskMemoryPool
    load_kernels(control)
    memory_pool, best, size = TaskMemoryPool(), None, scope.size
    reached: float = table.floor

    def attempt(size: int, target: float, share: float) -> bool:
        nonlocal best, reached
        body = io.BytesIO()
        clock = control.extended((share - 1) * min(max(control.remaining, 0), 1e300))
        with (
            clock.until_stopped(),
            suppress(ProofError),
            Pipeline(control.threads, clock, table.ranks.size) as pipeline,
        ):
            context = ProofContext(clock, pipeline, memory_pool, table.cap)
            with _compressing(body) as write:
                if size == len(table.values):
                    shown = prove_all_columns(table, target, context, write)
                else:
                    shown = SubsetProof(table, scope, target, context).run(write)
            if shown > reached:
                best, reached = body, shown
        clock.interrupted, stopped = True, clock.timed_out  # this ends any task that is still running
        return not stopped and best is body

    with control.catching_ctrl_c(), single_threaded_blas():
        if not attempt(size, target, FIRST_TRY):
            if size < len(table.values):
                attempt(len(table.values), target, 0.3)
            for _ in range(MOST_TRIES):
                if reached >= target or not attempt(size, reached + STEP * (target - reached), 1):
                    break
    return None if best is None else Steps(best.getvalue(), int(reached))


@contextmanager
def _compressing(file: IO[bytes]) -> Iterator[Write]:
    """One gzip member. A file of several reads as their contents in turn."""
    with gzip.GzipFile(filename="", fileobj=file, mode="wb", compresslevel=1, mtime=0) as stream:
        yield stream.write
