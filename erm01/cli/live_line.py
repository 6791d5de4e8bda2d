"""The line on a terminal that shows what a command is doing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from math import inf
from typing import TYPE_CHECKING, Any

from ..problem.options import RiskOptions
from ..wording import bound_in_words, duration
from .console import note

if TYPE_CHECKING:
    from ..problem.propensity.clock import Allowance
    from ..solving.result import Progress


class LiveLine:
    """One line on a terminal's stderr: the batch's bar, and the bounds of a solve in this process."""

    def __init__(self, total: int) -> None:
        self._bar: Any = _progress_bar(total) if sys.stderr.isatty() else None
        self._said_compiling = self._warned = False

    def __enter__(self) -> None:
        if self._bar:
            self._bar.start()

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self) -> None:
        self._update(advance=1, description="")
        self._warned = False

    def show(self, progress: "Progress") -> None:
        self._update(description=_in_words(progress))
        if progress.warning and not self._warned:
            self._warned = True
            note(progress.warning)
        if progress.compiling and not self._said_compiling:
            self._said_compiling = True
            note("Compiling the solver. This happens once, and does not count against the time limit.")

    def _update(self, **changes: Any) -> None:
        if self._bar:
            self._bar.update(self._bar.task_ids[0], **changes)


@contextmanager
def estimating_aloud(risk: RiskOptions) -> Iterator["Allowance"]:
    """For a command that has no batch and no time limit."""
    from ..solving.estimating import allowance_to_estimate

    line = LiveLine(1)
    with line if risk.estimator else nullcontext():
        yield allowance_to_estimate(None, line.show)


def _in_words(progress: "Progress") -> str:
    if progress.compiled is not None:
        return f"compiling, {progress.compiled:.0%} done"
    if progress.rules_found is not None:
        return f"{progress.rules_found} rules so far"
    if progress.steps_checked is not None:
        done = (
            f"step {progress.steps_checked:,}" if progress.checked is None else f"{progress.checked:.1%} done"
        )
        return f"checking the proof, {done}"
    if progress.choosing:
        return f"choosing a size: {progress.choosing}"
    if progress.estimating:
        return f"estimating the propensities: {progress.estimating}"
    bounds = f"risk {progress.risk:.6g}, lower bound {bound_in_words(progress.risk, progress.lower_bound)}"
    if (left := progress.seconds_left) is not None:
        bounds += ", no proof in sight" if left == inf else f", a proof in {duration(left)}"
    if progress.subsets_done is None:
        return bounds
    return f"{bounds}, {progress.subsets_done:.1%} of the column subsets settled"


def _progress_bar(total: int) -> Any:
    from rich import progress
    from rich.console import Console

    counter = (progress.BarColumn(), progress.MofNCompleteColumn()) if total > 1 else ()
    bar = progress.Progress(
        progress.SpinnerColumn("line"),
        *counter,
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # a pipe must still get its JSON
    )
    bar.add_task("", total=total)
    return bar
