"""When a result is optimal, and what would help one that is not."""

from typing import Any

from erm01_solvers.search.control import Control
from erm01_solvers.solution import Solution

from ..wording import option
from .options import AutoCheckpoint, SearchOptions
from .result import Status

OPTIMAL_GAP = 1e-9


def status_of(risk: float, bound: float, unit: float, control: Control) -> Status:
    """Costs in a small `unit` need a gap as small, or every classifier would pass for optimal."""
    if bound > risk + OPTIMAL_GAP * max(unit, abs(risk)):
        raise RuntimeError(
            f"The bound {bound} exceeds the risk {risk} of a classifier. Please report this bug."
        )
    if risk - bound <= OPTIMAL_GAP * max(min(unit, 1), abs(risk)):
        return Status.OPTIMAL
    return cause_of_stop(control)


def cause_of_stop(control: Control) -> Status:
    if control.interrupted:
        return Status.INTERRUPTED
    if control.out_of_memory:
        return Status.OUT_OF_MEMORY
    if control.out_of_work:
        return Status.WORK_LIMIT
    return Status.TIME_LIMIT if control.timed_out else Status.UNPROVED


def what_would_help(
    solution: Solution[Any], status: Status, search: SearchOptions, smaller: str, best_of_its_size: bool
) -> str:
    """`smaller` is any sentence on a size that would be proved."""
    advice = []
    gain = "finish the choice" if best_of_its_size else "improve the classifier or prove it"
    if status == Status.OUT_OF_MEMORY:
        advice.append(f"Memory ran out. Fewer rows, or a lower {option('threads')}, would need less.")
    if smaller:
        advice.append(smaller)
    if solution.obstacle:
        advice.append(solution.obstacle)
    if status == Status.TIME_LIMIT:
        advice.append(f"A longer {option('time_limit')} may {gain}.")
    if status == Status.WORK_LIMIT:
        advice.append(f"A higher {option('work_limit')} may {gain}.")
    goes_on = status != Status.UNPROVED and solution.solver != "sweep"  # a sweep keeps only its result
    if goes_on and not isinstance(search.checkpoint, AutoCheckpoint | None):
        advice.append(f"Another run with this {option('checkpoint')} goes on from here.")
    if advice:
        return " ".join(advice)
    if status == Status.INTERRUPTED:
        return f"Left to run, the search may {gain}."
    return f"Another {option('solver')}, or fewer columns, may close the gap that rounding left."
