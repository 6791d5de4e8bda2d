"""How the optimal rule moves with a prior or a constant propensity that is only roughly known."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..classifiers import called_positive
from ..errors import InputError
from ..families.search_options import SearchOptions
from ..options import RiskOptions
from ..problem import Problem
from ..risk import RiskTerms
from ..solving import solve_or_stop

DEFAULT_STEPS = tuple(step / 10 for step in range(1, 11))


def sensitivity(
    X: Any,
    s: Any,
    *,
    propensities: Any = None,
    priors: Any = None,
    sampling: str = "single",
    sample_weight: Any = None,
    pos_label: Any = None,
    encode: bool = False,
    family: str = "linear",
    max_features: int | None = None,
    solver: str = "auto",
    time_limit: float | None = 60,
    threads: int | None = None,
) -> pd.DataFrame:
    """Solve once for each constant propensity, or for each prior, and give one row to each.

    With neither, it takes the propensities 0.1, 0.2, ..., 1 that the labelled share allows, or for
    case-control sampling the priors 0.1 to 0.9. The other options are those of `solve`.

    Returns:
        `propensity` and `prior`, of which one implies the other in a single sample; `risk`, `lower_bound`
        and `status`; `positive_share`, the share of rows called positive; `changed`, the share called
        otherwise than at the step before; `rule` in words; and `classifier`.
    """
    arguments = locals()
    search = SearchOptions.among(arguments)
    counted = Problem.checked(X, s, as_counted(RiskOptions.among(arguments)), encode)
    return sweep_table(counted, search, propensities, priors, sampling)


def as_counted(risk: RiskOptions) -> RiskOptions:
    """The options under which each labelled row stands for itself. Every step starts from these."""
    return replace(risk, propensity=1.0, sampling="single")


def sweep_table(
    counted: Problem, search: SearchOptions, propensities: Any, priors: Any, sampling: str
) -> pd.DataFrame:
    swept, values = _steps(propensities, priors, sampling, counted.terms)
    # All at once, to refuse a bad value before any long solve.
    problems = [counted.under(**{"propensity": None, swept: value}, sampling=sampling) for value in values]
    rows, before = [], None
    for value, problem in zip(values, problems, strict=True):
        problem.warn_of_doubts()
        result = solve_or_stop(problem, search)
        called = called_positive(result.classifier, problem.X)
        rows.append(
            {
                **_implied(swept, value, counted.terms, sampling),
                "risk": result.risk,
                "lower_bound": result.lower_bound,
                "status": str(result.status),
                "positive_share": problem.terms.share(called),
                "changed": 0.0 if before is None else problem.terms.share(called != before),
                "rule": result.classifier.rule(problem.X),
                "classifier": result.classifier,
            }
        )
        before = called
    return pd.DataFrame(rows)


def _steps(propensities: Any, priors: Any, sampling: str, counted: RiskTerms) -> tuple[str, list[float]]:
    if propensities is not None and priors is not None:
        raise InputError("Both propensities and priors were given; sweep over only one.")
    if priors is not None:
        return "prior", _numbers(priors, "priors")
    if propensities is not None:
        return "propensity", _numbers(propensities, "propensities")
    if sampling == "case-control":
        return "prior", list(DEFAULT_STEPS[:-1])
    return "propensity", [step for step in DEFAULT_STEPS if step > _labelled_share(counted) or step == 1]


def _numbers(values: Any, name: str) -> list[float]:
    try:
        numbers = np.atleast_1d(np.asarray(values, dtype=float))
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.ndim != 1 or not len(numbers):
        raise InputError(f"{name} is {values!r}; use a list of numbers in (0, 1], such as [0.2, 0.4, 0.6].")
    return numbers.tolist()


def _implied(swept: str, value: float, counted: RiskTerms, sampling: str) -> dict[str, float]:
    """In a single sample, the labelled share is the propensity times the prior."""
    other = _labelled_share(counted) / value if sampling == "single" else np.nan
    return {"propensity": other, "prior": other} | {swept: value}


def _labelled_share(counted: RiskTerms) -> float:
    return counted.total_positive / counted.total
