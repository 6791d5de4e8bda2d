"""Every corner of the hull, each with the edges beside it proved."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import inf
from typing import NamedTuple

from erm01_solvers.search.control import WORK_PER_SECOND, Control
from erm01_solvers.solution import SolverUnavailableError

from ...errors import InputError
from ...problem.checked import Problem
from ..controls import OnProgress, shared, started_control
from ..estimating import began_with_estimate, is_cut_short, resumable_only
from ..options import AutoCheckpoint, SearchOptions
from ..result import Progress, Status
from ..status import cause_of_stop
from .hull import Edge, Hull

# Of what the limits allow, for a first search at a slope, so that no hard one keeps the others waiting.
FIRST_SHARE = 1 / 32


class Corners(NamedTuple):
    hull: Hull
    statuses: list[Status]  # optimal where the corner is the best rule between the slopes of its two edges


def all_corners(problem: Problem, search: SearchOptions, on_progress: OnProgress) -> Corners:
    """The limits are for them all together."""
    from ..checkpoint import journal_in_checkpoint

    search, began = resumable_only(problem, search), began_with_estimate(problem)
    control = started_control(search, search.time_limit, problem.terms, on_progress, began)
    run = shared(partial(_searched, problem, search, control, on_progress), search, control)
    with journal_in_checkpoint(problem, search, control, "trade-off") as journal:
        try:
            hull = run()
        except SolverUnavailableError as error:
            raise InputError(str(error)) from None
        proved = [True, *(hull.is_proved(edge.slope, edge.low.sums) for edge in hull.edges), True]
        if journal and not (all(proved) and isinstance(search.checkpoint, AutoCheckpoint)):
            journal.save(replace(journal.contents, search=journal.state()))
    if is_cut_short(problem):
        return Corners(hull, [Status.TIME_LIMIT] * (len(proved) - 1))
    return Corners(
        hull, [Status.OPTIMAL if all(pair) else cause_of_stop(control) for pair in pairwise(proved)]
    )


def _searched(problem: Problem, search: SearchOptions, control: Control, on_progress: OnProgress) -> Hull:
    hull = Hull(problem, search.family.settled(problem, control, for_trade_off=True), search.solver, control)
    first_work = FIRST_SHARE * control.allowed_work / WORK_PER_SECOND

    def report() -> None:
        if on_progress:
            found = len(hull.corners)
            on_progress(Progress(risk=inf, lower_bound=-inf, seconds=control.elapsed, rules_found=found))

    def urgency(edge: Edge) -> tuple[int, int]:
        """The least tried, and of those the one with the most room for a new corner."""
        low, high = edge.low.sums, edge.high.sums
        return -hull.attempts(edge.slope), (high.gain - low.gain) * (high.load - low.load)

    hull.on_step = report
    with control.catching_ctrl_c():
        while not control.is_stopped and (edges := [e for e in hull.edges if not hull.is_final(e.slope)]):
            edge = max(edges, key=urgency)
            hull.search(edge.slope, edge.low.classifier, first_work * 2 ** hull.attempts(edge.slope))
    return hull
