"""How the optimal rule moves with a prior or a constant propensity that is only roughly known."""

from typing import Any

import numpy as np
import pandas as pd

from erm01_solvers.arrays import Flags

from ..errors import InputError
from ..inputs import as_labels
from ..result import Status
from ..risk import RiskTerms, risk_terms
from ..solving import solve

DEFAULT_STEPS = tuple(step / 10 for step in range(1, 11))


def sensitivity(
    X: Any,
    s: Any,
    *,
    propensities: Any = None,
    priors: Any = None,
    sampling: str = "single",
    sample_weight: Any = None,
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
    counted = risk_terms(s, propensity=1, sample_weight=sample_weight)
    option, values = _steps(propensities, priors, sampling, counted)
    risks = [{option: value, "sampling": sampling, "sample_weight": sample_weight} for value in values]
    all_terms = [risk_terms(s, **risk) for risk in risks]  # refuse a bad value before any long solve
    search: dict[str, Any] = {"family": family, "max_features": max_features, "solver": solver}
    rows, before = [], None
    for risk, terms in zip(risks, all_terms, strict=True):
        result = solve(X, s, **risk, **search, time_limit=time_limit, threads=threads)
        if result.status == Status.INTERRUPTED:
            raise KeyboardInterrupt
        called = as_labels(result.classifier.predict(X))
        rows.append(
            {
                **_implied(option, risk[option], counted, sampling),
                "risk": result.risk,
                "lower_bound": result.lower_bound,
                "status": str(result.status),
                "positive_share": _share(called, terms),
                "changed": 0.0 if before is None else _share(called != before, terms),
                "rule": result.classifier.rule(X),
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


def _implied(option: str, value: float, counted: RiskTerms, sampling: str) -> dict[str, float]:
    """In a single sample, the labelled share is the propensity times the prior."""
    other = _labelled_share(counted) / value if sampling == "single" else np.nan
    return {"propensity": other, "prior": other} | {option: value}


def _labelled_share(counted: RiskTerms) -> float:
    return float(counted.positive.sum() / counted.total)


def _share(flags: Flags, terms: RiskTerms) -> float:
    return float(terms.marginal @ flags / terms.total)
