"""One row for each method: what it achieves on the training rows, and on rows it has not seen."""

import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from ..classifiers import Classifier
from ..errors import InputError, warn
from ..families.search_options import SearchOptions
from ..frames import require_same_order
from ..inputs import as_classes
from ..options import RiskOptions
from ..problem import Problem
from ..result import Result, Status
from ..solving import OPTIMAL_GAP, solve_or_stop
from ..wording import option
from .held_out import HeldOut, cross_validation, separate_rows
from .plan import Contest, planned
from .rivals import RIVALS


def compare(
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
    truth: Any = None,
    test: Mapping[str, Any] | None = None,
    folds: int = 5,
    seed: int = 0,
    methods: Any = None,
    family: str | None = None,
    solver: str = "auto",
    time_limit: float | None = 60,
    threads: int | None = None,
) -> pd.DataFrame:
    """Set the exact minimisers against surrogate losses and other rivals, one row to a method.

    Args:
        truth: The true classes, used only for `true_error`.
        test: Held-out rows in place of cross-validation: a dict with "X" and "s", and perhaps
            "propensity", "sample_weight" and "truth".
        folds, seed: The number of stratified folds, and the seed that shuffles them.
        methods: The names of the methods. All by default; a family's exact minimiser is always added.
        family: "linear" or "stump" keeps to that family.
        time_limit: For each exact fit. The other options are those of `solve`.

    Returns:
        `method` and `family`; `train_risk`; the family's `lower_bound` and `status`; `gap`, the training
        risk less the proved optimum, or else less that bound; `heldout_risk` with `heldout_se`;
        `true_error` on the held-out rows, and with a `miss_cost` their mean cost, `true_risk`;
        the `seconds` of one fit; `rule` in words; and `classifier`.
        `attrs` holds the `estimated_propensity` and the number of `folds` used, each None if there is none.
    """
    arguments = locals()
    risk = RiskOptions.among(arguments)
    contests = planned(methods, sampling, arguments)
    problem = Problem.checked(X, s, risk, encode)
    require_both_kinds(problem)
    problem.warn_of_doubts()
    if test is None:
        require_same_order(X=X, s=s, truth=truth)
        classes = None if truth is None else as_classes(truth, "truth", s, pos_label)
        held_out = cross_validation(problem, classes, folds, seed)
    else:
        held_out = separate_rows(test, problem, risk)
    if problem.estimate:
        warn(f"{problem.estimate} heldout_se leaves out their error, which can be far larger.")
    return comparison_table(problem, contests, held_out)


def require_both_kinds(problem: Problem) -> None:
    if not problem.rarer_count:
        raise InputError("A comparison needs both labelled and unlabelled rows; give some of each.")


def comparison_table(problem: Problem, contests: list[Contest], held_out: HeldOut) -> pd.DataFrame:
    table = pd.DataFrame([row for contest in contests for row in _rows(contest, problem, held_out)])
    table.attrs = {
        "estimated_propensity": problem.estimate,
        "folds": held_out.splits and len(held_out.splits),
    }
    return table


def _rows(contest: Contest, problem: Problem, held_out: HeldOut) -> Iterator[dict[str, Any]]:
    search = contest.search
    exact = solve_or_stop(problem, search)
    problem.warn_if_too_good(exact.classifier, exact.risk)

    def row(
        method: str, classifier: Classifier, seconds: float, refit: Callable[[Problem], Classifier]
    ) -> dict[str, Any]:
        risk = problem.risk_of(classifier)
        return {
            "method": method,
            "family": search.family,
            "train_risk": risk,
            "lower_bound": exact.lower_bound,
            "gap": _gap(risk, exact),
            "status": str(exact.status),
            **held_out.measure(classifier, refit),
            "seconds": seconds,
            "rule": classifier.rule(problem.X),
            "classifier": classifier,
        }

    yield row(f"exact-{search.family}", exact.classifier, exact.seconds, partial(_exact_in_fold, search))
    for method in contest.rivals:
        began = time.perf_counter()
        classifier = problem.for_raw_rows(RIVALS[method].fit(problem))
        yield row(method, classifier, time.perf_counter() - began, RIVALS[method].fit)


def _exact_in_fold(search: SearchOptions, problem: Problem) -> Classifier:
    result = solve_or_stop(problem, search)
    if result.status != Status.OPTIMAL:
        warnings.warn(
            f"exact-{search.family} ended unproved in a fold, so its held-out figures are those of the "
            f"best classifier found. Raise {option('time_limit')}, or use fewer columns.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return result.classifier


def _gap(risk: float, exact: Result) -> float:
    """From the proved optimum, or else from the bound. Tied optima differ by the rounding of their sums."""
    gap = risk - (exact.risk if exact.status == Status.OPTIMAL else exact.lower_bound)
    return 0.0 if abs(gap) <= OPTIMAL_GAP * max(1, abs(risk)) else gap
