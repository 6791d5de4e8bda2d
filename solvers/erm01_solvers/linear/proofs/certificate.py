"""The way in: from a classifier and the bound that a solver reached, to the best proof that time allows."""

import gzip
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, NamedTuple

import numpy as np

from erm01_checker import ProofError
from erm01_checker.claim import Claim
from erm01_checker.fields import CHANGED, MAGIC, PLAIN
from erm01_checker.risk import Risk
from erm01_checker.subsets import RUN, SEARCH

from ...arrays import Floats, Indices
from ...exact_data.change import Change
from ...search.blas import single_threaded_blas
from ...search.control import Control
from ...search.pipeline import Pipeline
from ...tolerances import TIE
from .steps import Write, floats, whole, wholes

FIRST_TRY = 0.7  # of the time; the rest is for lower bounds, if that fails
STEP, MOST_TRIES = 0.3, 12  # of what is left to the solver's bound


class Statement(NamedTuple):
    direction: Floats
    stumps_only: bool
    max_features: int
    signs: Indices


def write_proof(
    file: IO[bytes], X: Floats, risk: Risk, statement: Statement, bound: float, control: Control
) -> tuple[float, bool]:
    """Aims for `bound`. Returns the bound that it shows, and whether the data is too fine for a proof."""
    direction, stumps_only, size, signs = statement
    with np.errstate(all="ignore"):
        differences = _differences(X, size, signs)
        claim = Claim(X, risk, direction, signs, differences)
        table, columns, is_too_fine = claim.table, X.shape[1], claim.is_too_fine(size)
        # Rounding the weights down takes a tick at most from each row.
        target = min(claim.ticks_at(bound), table.cap) * (1 - TIE) - len(X)
    with ExitStack() as files:
        body: IO[bytes] = files.enter_context(tempfile.TemporaryFile())
        if size == 1 and len(table.cost):
            shown: float = min(table.sweep(column, None) for column in range(columns))
            with _compressing(body) as write:
                write(b"" if stumps_only else _single_columns(columns))
        else:
            shown = table.floor
            with _compressing(body) as write:
                write(b"" if stumps_only else whole(0))
            if target > shown and not is_too_fine:
                shown, body = _best_attempt(claim, size, target, control, files) or (shown, body)
            if differences is not None:
                shown = min(shown, claim.stumps())
        with _compressing(file) as write:
            write(MAGIC + (PLAIN if differences is None else CHANGED))
            write(whole(columns) + whole(stumps_only) + whole(size) + wholes(signs))
            write(floats(direction) + floats([claim.risk, claim.risk_at(shown)]))
            if differences is not None:
                write(whole(len(differences)) + wholes(differences))
        body.seek(0)
        shutil.copyfileobj(body, file)
    return claim.risk_at(shown), is_too_fine


def _differences(X: Floats, size: int, signs: Indices) -> Indices | None:
    """None for a proof on the columns as they stand."""
    if size == 1 or not (change := Change.of(X, signs)):
        return None
    change = change.for_one_search(size, signs)
    return np.array(change.differences if change.keeps_clearance else [], np.int64).reshape(-1, 3)


def _single_columns(columns: int) -> bytes:
    """The checker sweeps each by itself."""
    runs = (wholes(np.full(min(RUN, columns - first), SEARCH)) for first in range(0, columns, RUN))
    return whole(1) + wholes(np.zeros(columns, np.int64)) + b"".join(runs)


def _best_attempt(
    claim: Claim, size: int, target: float, control: Control, files: ExitStack
) -> tuple[float, IO[bytes]] | None:
    """The target itself; failing that, all the columns at once, and then rising targets."""
    with control.off_the_clock():  # numba is slow to load
        from ...compiling.jit import load_kernels
        from .boxes import ProofContext
        from .subsets import SubsetProof, prove_all_columns
        from .tasks import TaskMemoryPool
    load_kernels(control)
    table, memory_pool, best = claim.table, TaskMemoryPool(), None
    reached: float = table.floor

    def attempt(size: int, target: float, share: float) -> bool:
        nonlocal best, reached
        body = files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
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
                    shown = SubsetProof(table, size, target, context).run(write)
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
    return None if best is None else (reached, best)


@contextmanager
def _compressing(file: IO[bytes]) -> Iterator[Write]:
    """One gzip member. A file of several reads as their contents in turn."""
    with gzip.GzipFile(filename="", fileobj=file, mode="wb", compresslevel=1, mtime=0) as stream:
        yield stream.write
