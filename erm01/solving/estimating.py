"""How an estimate of the propensities shares a solve's time limit, and what follows if it is cut short."""

import time
from dataclasses import replace
from math import inf

from ..errors import InputError
from ..problem.checked import Problem
from ..problem.propensity.clock import Allowance
from ..wording import option
from .controls import OnProgress
from .options import AutoCheckpoint, SearchOptions, checked_limit
from .result import Progress


def allowance_to_estimate(
    time_limit: float | None, on_progress: OnProgress = None, share: float = 0.5
) -> Allowance:
    """An estimate of the propensities may take that share of the limit, which leaves time to search."""

    def on_step(step: str, seconds: float) -> None:
        if on_progress:
            on_progress(Progress(risk=inf, lower_bound=-inf, seconds=seconds, estimating=step))

    seconds = checked_limit("time_limit", time_limit, "seconds")
    return Allowance(inf if seconds is None else share * seconds, on_step)


def began_with_estimate(problem: Problem) -> float | None:
    """For the clock of a search that is to count the estimate's seconds."""
    return time.perf_counter() - problem.estimate.seconds if problem.estimate else None


def is_cut_short(problem: Problem) -> bool:
    return problem.estimate is not None and problem.estimate.cut_short


def resumable_only(problem: Problem, search: SearchOptions) -> SearchOptions:
    """Drops or refuses a checkpoint that the next run, with other propensities, could not go on from."""
    if not is_cut_short(problem):
        return search
    if isinstance(search.checkpoint, AutoCheckpoint | None):
        return replace(search, checkpoint=None)
    raise InputError(f"No other run could go on from this {option('checkpoint')}. {estimate_cut_short()}")


def estimate_cut_short() -> str:
    return f"The estimate of the propensities was cut short; give a longer {option('time_limit')}."
