"""The clock, the threads and the progress reports of one stage of a solve."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from math import inf
from typing import TypeVar

from erm01_solvers.search.control import Control

from ..problem.risk import RiskTerms
from .cores import available_cores
from .options import SearchOptions
from .result import Progress

Outcome = TypeVar("Outcome")
OnProgress = Callable[[Progress], None] | None
# Sees each control as it starts. A thread gets no Ctrl-C, so this is how one can be stopped.
ON_START: ContextVar[Callable[[Control], None] | None] = ContextVar("on_start", default=None)


def started_control(
    search: SearchOptions,
    seconds: float | None,
    terms: RiskTerms,
    on_progress: OnProgress,
    began: float | None = None,
) -> Control:
    seconds = inf if seconds is None else seconds
    work_limit = inf if search.work_limit is None else search.work_limit
    control = Control(seconds, int(search.threads or available_cores()), began=began, work_limit=work_limit)
    if on_start := ON_START.get():
        on_start(control)
    if on_progress:
        forward_progress(control, terms, on_progress)
    return control


def shared(run: Callable[[], Outcome], search: SearchOptions, control: Control) -> Callable[[], Outcome]:
    """The same run, with the workers of any scheduler to help it."""
    if search.scheduler is None:
        return run
    with control.off_the_clock():  # Dask is slow to load
        from .cluster.search import on_cluster
    return partial(on_cluster, run, search.scheduler, control)


def forward_progress(control: Control, terms: RiskTerms, on_progress: Callable[[Progress], None]) -> None:
    def on_bounds(cost: float, bound: float, subsets_done: float | None) -> None:
        risk, lower_bound = terms.risk_at_cost(cost), terms.risk_at_cost(bound)
        on_progress(
            Progress(risk=risk, lower_bound=lower_bound, seconds=control.elapsed, subsets_done=subsets_done)
        )

    control.on_bounds = on_bounds
    control.on_compile = lambda done: on_progress(
        Progress(risk=inf, lower_bound=-inf, seconds=0, compiling=True, compiled=done)
    )
