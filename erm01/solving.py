"""From data to a verified result."""

import os
import time
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import partial
from math import inf
from typing import IO, Any

from erm01_solvers.runtime.control import Control, available_cores
from erm01_solvers.solution import Solution, SolverUnavailableError

from .classifiers import Classifier
from .errors import InputError
from .families.search_options import SearchOptions, SpareCheckpoint
from .families.table import family_named
from .options import RiskOptions
from .problem import Problem
from .result import Progress, Result, Status
from .risk import RiskTerms
from .wording import option

OPTIMAL_GAP = 1e-9
# Sees each solve's control as it starts. A thread gets no Ctrl-C, so this is how one can be stopped.
ON_START: ContextVar[Callable[[Control], None] | None] = ContextVar("on_start", default=None)


def solve(
    X: Any,
    s: Any,
    *,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    miss_cost: float = 1,
    pos_label: Any = None,
    encode: bool = False,
    family: str = "linear",
    max_features: int | None = None,
    signs: Mapping[Any, int] | None = None,
    max_depth: int | None = None,
    max_points: int | None = None,
    bins: int | None = None,
    solver: str = "auto",
    time_limit: float | None = 60,
    work_limit: float | None = None,
    threads: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    proof: str | os.PathLike[str] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find the classifier of least unbiased 0-1 risk, and prove it.

    Args:
        X: The features, n rows by d columns: an array, nested lists or a data frame.
        s: 1 or True for a labelled positive; 0, -1 or False for an unlabelled row.
        propensity: The chance that a positive is labelled: a number, or one per row.
            It is ignored on unlabelled rows. 1 is plain 0-1 classification.
            "elkan-noto" or "sar-em" estimates it first, outside the time limit.
        propensity_features: For "sar-em", the names or positions of the columns that it depends on.
        prior: The share of positives, in place of a propensity.
        sampling: "single", or "case-control" where the labelled rows were drawn apart from
            the unlabelled ones. The latter needs a prior.
        sample_weight: One per row. A weight of 2 equals the row given twice, and of 0 the row left out.
        miss_cost: What a missed positive costs, where a false alarm costs 1. The risk is the mean cost.
        pos_label: The value of `s` on labelled rows, where it is none of the usual ones.
        encode: Give each category of a text column a feature, and fill and flag gaps.
            The classifier then scores raw rows.
        family: "linear", "stump", "tree" or "scorecard".
        max_features: The most columns that a hyperplane or a scorecard may use; 5 for the latter by default.
        signs: By a column's name or position: +1 holds its coefficient to at least 0, and -1 to at most 0.
        max_depth: Of a tree: 1 to 3, and 2 by default.
        max_points: The most points, for or against, of a scorecard's item; 5 by default.
        bins: Cut a scorecard's columns at quantiles into this many bins, for yes/no items.
        solver: "auto", "bnb", "sweep", "milp", or "milp:" and a back end.
        time_limit: Seconds, or None. At the limit or Ctrl-C the best classifier so far is returned.
        work_limit: A limit on counted work, in units of about a second of one core. A run that it stops
            repeats exactly, given the same number of threads.
        threads: All cores by default.
        checkpoint: A file in which the search is saved, now and then and when it stops. The same call goes
            on from there, with limits of its own.
        scheduler: The address of a Dask scheduler, whose workers share the search.
        proof: A file for a proof of the bound, which `verify` checks. A second search writes it.
        on_progress: Called now and then with a `Progress`.

    Raises:
        InputError: The data or an option cannot be used.
    """
    arguments = locals()
    search, began = SearchOptions.among(arguments), time.perf_counter()
    problem = Problem.checked(X, s, RiskOptions.among(arguments), encode)
    problem.warn_of_doubts()
    # Checking millions of rows takes a while, which counts. Estimating propensities does not.
    result = solve_and_prove(problem, search, proof, on_progress, None if problem.estimate else began)
    problem.warn_if_too_good(result.classifier, result.risk)
    return result


def solve_costs(
    X: Any,
    cost: Any,
    *,
    sample_weight: Any = None,
    encode: bool = False,
    family: str = "linear",
    max_features: int | None = None,
    signs: Mapping[Any, int] | None = None,
    max_depth: int | None = None,
    max_points: int | None = None,
    bins: int | None = None,
    solver: str = "auto",
    time_limit: float | None = 60,
    work_limit: float | None = None,
    threads: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    proof: str | os.PathLike[str] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find the classifier g of least `mean(cost * g)`, and prove it. That mean is the result's `risk`.

    `cost` has what calling each row positive costs, and is below 0 where that is a gain.
    The other arguments are those of `solve`.
    """
    search, began = SearchOptions.among(locals()), time.perf_counter()
    return solve_and_prove(
        Problem.of_costs(X, cost, sample_weight, encode), search, proof, on_progress, began
    )


def solve_problem(
    problem: Problem,
    search: SearchOptions,
    on_progress: Callable[[Progress], None] | None = None,
    began: float | None = None,
) -> Result:
    """The risk is counted again from the classifier, and the status follows from that count."""
    control = _started(search, search.time_limit, began)
    if on_progress:
        _forward_progress(control, problem.terms, on_progress)
    return _solved(problem, search, control)


def _solved(problem: Problem, search: SearchOptions, control: Control) -> Result:
    try:
        classifier, solution = _searched(problem, search, control)
    except SolverUnavailableError as error:
        raise InputError(str(error)) from None
    risk, bound = problem.risk_of(classifier), problem.terms.risk_at_cost(solution.bound)
    status = _status(risk, bound, problem.terms.unit, control)
    return Result(
        classifier=problem.for_raw_rows(classifier),
        risk=risk,
        lower_bound=min(risk, bound),
        status=status,
        solver=solution.solver,
        seconds=control.elapsed,
        estimated_propensity=problem.estimate,
        note=None if status == Status.OPTIMAL else _what_would_help(solution, status, search),
    )


def solve_and_prove(
    problem: Problem,
    search: SearchOptions,
    proof: str | os.PathLike[str] | None,
    on_progress: Callable[[Progress], None] | None = None,
    began: float | None = None,
) -> Result:
    """`solve_problem`, and then its proof, where a file is named for one."""
    if proof is None:
        return solve_problem(problem, search, on_progress, began)
    from .disk.writing import atomic_writer
    from .proofs.options import check_proof
    from .proofs.writing import UNWRITABLE, without_proof

    check_proof(proof, search)
    result = solve_problem(problem, search, on_progress, began)
    try:
        with atomic_writer(proof) as stream:
            return proved(result, problem, search, stream.buffer, on_progress)[0]
    except UNWRITABLE as error:
        return without_proof(result, error)


def proved(
    result: Result,
    problem: Problem,
    search: SearchOptions,
    file: IO[bytes],
    on_progress: Callable[[Progress], None] | None,
) -> tuple[Result, bool]:
    """Writes the result's proof. Also returns whether Ctrl-C cut that short."""
    from .proofs.writing import seconds_for_proof, with_proof

    control = _started(search, seconds_for_proof(result, search), None)
    if on_progress:
        _forward_progress(control, problem.terms, on_progress)
    return with_proof(result, problem, search, file, control), control.interrupted


def solve_or_stop(problem: Problem, search: SearchOptions) -> Result:
    """For one solve of many, where Ctrl-C means them all."""
    control = _started(search, search.time_limit, None)
    result = _solved(problem, search, control)
    if control.interrupted:  # the status may not say so: a scorecard is proved before its ties are settled
        raise KeyboardInterrupt
    return result


def _started(search: SearchOptions, seconds: float | None, began: float | None) -> Control:
    seconds = inf if seconds is None else seconds
    work_limit = inf if search.work_limit is None else search.work_limit
    control = Control(seconds, int(search.threads or available_cores()), began=began, work_limit=work_limit)
    if on_start := ON_START.get():
        on_start(control)
    return control


def _searched(problem: Problem, search: SearchOptions, control: Control) -> tuple[Classifier, Solution[Any]]:
    run = partial(
        family_named(search.family).search, problem, control, search.solver, **search.family_options
    )
    if search.scheduler is not None:
        with control.off_the_clock():  # Dask is slow to load
            from .parts.cluster import on_cluster
        run = partial(on_cluster, run, search.scheduler, control)
    if search.checkpoint is None:
        return run()
    from .parts.checkpoint import with_checkpoint

    def is_proved(classifier: Classifier, solution: Solution[Any]) -> bool:
        risk, bound = problem.risk_of(classifier), problem.terms.risk_at_cost(solution.bound)
        return _status(risk, bound, problem.terms.unit, control) == Status.OPTIMAL

    return with_checkpoint(run, problem, search, control, is_proved)


def _forward_progress(control: Control, terms: RiskTerms, on_progress: Callable[[Progress], None]) -> None:
    offset = terms.risk_at_cost(0)

    def on_bounds(cost: float, bound: float, subsets_done: float | None) -> None:
        risk, lower_bound = offset + cost / terms.total, offset + bound / terms.total
        on_progress(
            Progress(risk=risk, lower_bound=lower_bound, seconds=control.elapsed, subsets_done=subsets_done)
        )

    control.on_bounds = on_bounds
    control.on_compile = lambda: on_progress(Progress(risk=inf, lower_bound=-inf, seconds=0, compiling=True))


def _status(risk: float, bound: float, unit: float, control: Control) -> Status:
    """Costs in a small `unit` need a gap as small, or every classifier would pass for optimal."""
    if bound > risk + OPTIMAL_GAP * max(unit, abs(risk)):
        raise RuntimeError(
            f"The bound {bound} exceeds the risk {risk} of a classifier. Please report this bug."
        )
    if risk - bound <= OPTIMAL_GAP * max(min(unit, 1), abs(risk)):
        return Status.OPTIMAL
    if control.interrupted:
        return Status.INTERRUPTED
    if control.out_of_work:
        return Status.WORK_LIMIT
    return Status.TIME_LIMIT if control.timed_out else Status.UNPROVED


def _what_would_help(solution: Solution[Any], status: Status, search: SearchOptions) -> str:
    advice = []
    if solution.feasible_columns:
        advice.append(f"With {option('max_features', int(solution.feasible_columns))}, a proof is likely.")
    if solution.obstacle:
        advice.append(solution.obstacle)
    if status == Status.TIME_LIMIT:
        advice.append(f"A longer {option('time_limit')} may improve the classifier or prove it.")
    if status == Status.WORK_LIMIT:
        advice.append(f"A higher {option('work_limit')} may improve the classifier or prove it.")
    goes_on = status != Status.UNPROVED and solution.solver != "sweep"  # a sweep keeps only its result
    if goes_on and not isinstance(search.checkpoint, SpareCheckpoint | None):
        advice.append(f"Another run with this {option('checkpoint')} goes on from here.")
    if advice:
        return " ".join(advice)
    if status == Status.INTERRUPTED:
        return "Left to run, the search may improve the classifier or prove it."
    return f"Another {option('solver')}, or fewer columns, may close the gap that rounding left."
