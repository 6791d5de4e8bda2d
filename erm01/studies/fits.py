"""Every method of a comparison, fitted on one set of rows."""

import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from sklearn.exceptions import ConvergenceWarning

from erm01_solvers.search.control import Control

from ..families.classifier import Classifier, held_to_objective
from ..problem.checked import Problem
from ..solving.consensus import Consensus
from ..solving.pipeline import solve_or_stop
from ..solving.result import Result, Status
from ..wording import option
from .own_estimators import fit_own
from .plan import Contest, Plan
from .rivals import CONSENSUS, RIVALS


class Fit(NamedTuple):
    classifier: Classifier
    seconds: float
    contest: Contest | None = None  # the user's own estimators are in none
    exact: Result | None = None  # of that contest

    @property
    def max_features(self) -> int | None:
        """Where the caller gave one, or had it chosen."""
        size = self.contest.size if self.contest else None
        if isinstance(size, str):
            return self.exact.size_choice.size if self.exact and self.exact.size_choice else None
        return size


def fit_all(plan: Plan, problem: Problem) -> dict[str, Fit]:
    # These come first, since they are the likeliest to fail.
    fits = {
        name: Fit(*_timed(fit_own, name, estimator, problem, plan.seed))
        for name, estimator in plan.estimators.items()
    }
    for contest in plan.contests:
        fits |= zip(contest.methods, _contest_fits(contest, problem, plan.seed), strict=True)
    return {method: fits[method] for method in plan.methods}


def fit_in_fold(plan: Plan, whole: Problem, part: Problem) -> dict[str, Classifier]:
    fits = fit_all(plan.in_fold(whole, part), part)
    for contest in plan.contests:
        if (exact := fits[contest.exact].exact) and exact.status != Status.OPTIMAL:
            limit = "work_limit" if exact.status == Status.WORK_LIMIT else "time_limit"
            warnings.warn(
                f"{contest.exact} ended unproved in a fold, so its held-out figures are those of the "
                f"best classifier found. Raise {option(limit)}, or use fewer columns.",
                ConvergenceWarning,
                stacklevel=2,
            )
    return {method: fit.classifier for method, fit in fits.items()}


def _contest_fits(contest: Contest, problem: Problem, seed: int) -> Iterator[Fit]:
    # One search serves the consensus and the exact fit.
    search = replace(contest.search, consensus_seed=seed if CONSENSUS in contest.rivals else None)
    result = solve_or_stop(problem, search)
    exact = result.exact if isinstance(result, Consensus) else result
    yield Fit(exact.classifier, exact.seconds, contest, exact)
    # Rivals may be fitted with other costs, and must still keep to the exact fit's family.
    family = search.at_chosen_size(exact.size_choice).family
    family = family.settled(problem, Control()) if contest.rivals else family
    for rival in contest.rivals:
        if rival == CONSENSUS:
            yield Fit(result.classifier, result.seconds, contest, exact)
        else:
            classifier, seconds = _timed(RIVALS[rival].fit, problem.for_ranking(), family)
            yield Fit(held_to_objective(classifier, problem), seconds, contest, exact)


def _timed(fit: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return fit(*arguments), time.perf_counter() - began
