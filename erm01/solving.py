"""From data to a verified result."""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import Any

from erm01_solvers.arrays import Floats
from erm01_solvers.runtime.control import Control, available_cores
from erm01_solvers.solution import AxisSplit, Solution, SolverUnavailableError
from erm01_solvers.stumps import best_stump

from .classifiers import Classifier, LinearClassifier, Stump
from .errors import InputError
from .inputs import as_features, require_length
from .options import check_search_options
from .propensity.estimation import resolve_propensity
from .result import Progress, Result, Status
from .risk import RiskTerms, risk_terms, warn_of_doubts

OPTIMAL_GAP = 1e-9


def solve(
    X: Any,
    s: Any,
    *,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    family: str = "linear",
    max_features: int | None = None,
    solver: str = "auto",
    time_limit: float | None = 60,
    threads: int | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find the classifier of least unbiased 0-1 risk, and prove it.

    Args:
        X: The features, n rows by d columns: an array, nested lists or a DataFrame.
        s: 1 or True for a labelled positive; 0, -1 or False for an unlabelled row.
        propensity: The chance that a positive is labelled: a number, or one per row.
            It is ignored on unlabelled rows. 1 is plain 0-1 classification.
            "elkan-noto" or "sar-em" estimates it first, outside the time limit.
        propensity_features: For "sar-em", the names or positions of the columns that it depends on.
        prior: The share of positives, in place of a propensity.
        sampling: "single", or "case-control" where the labelled rows were drawn apart from
            the unlabelled ones. The latter needs a prior.
        sample_weight: One per row. A weight of 2 equals the row given twice.
        family: "linear" or "stump".
        max_features: The most columns that a linear classifier may use.
        solver: "auto", "bnb", "sweep", "milp", or "milp:" and a back end.
        time_limit: Seconds, or None. At the limit or Ctrl-C the best classifier so far is returned.
        threads: All cores by default.
        on_progress: Called now and then with a `Progress`.

    Raises:
        InputError: The data or an option cannot be used.
    """
    check_search_options(family, solver, max_features, time_limit, threads)
    control = new_control(time_limit, threads)
    matrix, names = as_features(X)
    with control.off_the_clock():
        propensity, estimate = resolve_propensity(
            X, s, propensity, propensity_features, sample_weight, prior=prior, sampling=sampling
        )
    terms = risk_terms(s, propensity=propensity, prior=prior, sampling=sampling, sample_weight=sample_weight)
    require_length(len(terms.labelled), len(matrix), "s", "X")
    warn_of_doubts(terms, prior, sampling)
    if on_progress:
        _forward_progress(control, terms, on_progress)
    result = solve_checked(
        matrix, names, terms, control, family=family, solver=solver, max_features=max_features
    )
    return replace(result, estimated_propensity=estimate)


def new_control(time_limit: float | None, threads: int | None) -> Control:
    return Control(inf if time_limit is None else float(time_limit), int(threads or available_cores()))


def solve_checked(
    matrix: Floats,
    names: tuple[str, ...] | None,
    terms: RiskTerms,
    control: Control,
    *,
    family: str,
    solver: str,
    max_features: int | None = None,
) -> Result:
    """`solve` after its checks and warnings."""
    try:
        if family == "stump":
            solution: Solution = best_stump(matrix, terms.cost, control, solver)
        else:
            with control.off_the_clock():
                from erm01_solvers.linear.driver import best_hyperplane
            solution = best_hyperplane(matrix, terms.cost, control, solver, max_features)
    except SolverUnavailableError as error:
        raise InputError(str(error)) from None
    classifier = _classifier(solution, matrix.shape[1], names)
    risk, bound = terms.risk(classifier.predict(matrix) == 1), terms.risk_at_cost(solution.bound)
    return Result(
        classifier=classifier,
        risk=risk,
        lower_bound=min(risk, bound),
        status=_status(risk, bound, control),
        solver=solution.solver,
        seconds=control.elapsed,
    )


def _forward_progress(control: Control, terms: RiskTerms, on_progress: Callable[[Progress], None]) -> None:
    offset, total = terms.risk_at_cost(0), terms.total
    control.on_compile = lambda: on_progress(Progress(risk=inf, lower_bound=-inf, seconds=0, compiling=True))
    control.on_bounds = lambda cost, bound, _: on_progress(
        Progress(risk=offset + cost / total, lower_bound=offset + bound / total, seconds=control.elapsed)
    )


def _classifier(solution: Solution, columns: int, names: tuple[str, ...] | None) -> Classifier:
    found = solution.classifier
    if isinstance(found, AxisSplit):
        return Stump(found.column, found.threshold, found.positive_above, columns, names)
    return LinearClassifier(found[:-1], float(found[-1]), names)


def _status(risk: float, bound: float, control: Control) -> Status:
    tolerance = OPTIMAL_GAP * max(1.0, abs(risk))
    if bound > risk + tolerance:
        raise RuntimeError(
            f"The bound {bound} exceeds the risk {risk} of a classifier. Please report this bug."
        )
    if risk - bound <= tolerance:
        return Status.OPTIMAL
    if control.interrupted:
        return Status.INTERRUPTED
    return Status.TIME_LIMIT if control.timed_out else Status.UNPROVED
