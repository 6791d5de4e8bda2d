"""Every method of a comparison, fitted on one set of rows."""

import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sklearn.exceptions import ConvergenceWarning

from ..classifiers import Classifier
from ..consensus import consensus_of
from ..families.signs import column_signs
from ..inputs import default_names
from ..problem import Problem
from ..result import Result, Status
from ..solving import solve_or_stop
from ..wording import option
from .own_estimators import fit_own
from .plan import Contest, Plan
from .rivals import CONSENSUS, RIVALS


class Fit(NamedTuple):
    classifier: Classifier
    seconds: float
    contest: Contest | None = None  # the user's own estimators are in none
    exact: Result | None = None  # of that contest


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
    if signs := plan.contests[0].search.signs:
        plan = plan.searching_with(signs=_signs_in_fold(signs, whole, part))
    fits = fit_all(plan, part)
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
    if CONSENSUS in contest.rivals:  # one search serves it and the exact fit
        consensus = consensus_of(problem, contest.search, seed)
        if (exact := consensus.exact).status == Status.INTERRUPTED:
            raise KeyboardInterrupt
    else:
        exact = solve_or_stop(problem, contest.search)
    yield Fit(exact.classifier, exact.seconds, contest, exact)
    for rival in contest.rivals:
        if rival == CONSENSUS:
            yield Fit(consensus.classifier, consensus.seconds, contest, exact)
        else:
            classifier, seconds = _timed(RIVALS[rival].fit, problem, contest.search)
            yield Fit(classifier, seconds, contest, exact)


def _timed(fit: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return fit(*arguments), time.perf_counter() - began


def _signs_in_fold(signs: Any, whole: Problem, part: Problem) -> dict[str, int] | None:
    """A fold learns its own encoding, which may lack a feature, or spell its category in another case."""
    held = dict(zip(_features(whole), column_signs(whole, signs).tolist(), strict=True))
    respelt = {name.casefold(): sign for name, sign in held.items() if name not in _features(part)}
    own = {name: held.get(name, respelt.get(name.casefold(), 0)) for name in _features(part)}
    return {name: sign for name, sign in own.items() if sign} or None


def _features(problem: Problem) -> tuple[str, ...]:
    return problem.names or default_names(problem.X.shape[1])
