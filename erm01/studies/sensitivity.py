"""How the optimal rule moves with a prior, a propensity or a miss cost that is only roughly known."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..families.registry import family_named
from ..problem.checked import Problem
from ..problem.metrics import Shares
from ..problem.options import RiskOptions
from ..problem.risk import RiskTerms
from ..problem.scorer import called_positive
from ..solving.estimating import allowance_to_estimate
from ..solving.options import SearchOptions
from ..solving.pipeline import solve_or_stop
from .sweep import SWEEPS, Sweep, planned_sweep

DEFAULT_STEPS = tuple(step / 10 for step in range(1, 11))


def sensitivity(
    X: Any,
    s: Any,
    *,
    propensities: Any = None,
    priors: Any = None,
    propensity_scales: Any = None,
    miss_costs: Any = None,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    miss_cost: float = 1,
    objective: str = "risk",
    pos_label: Any = None,
    encode: bool = False,
    missing: Any = None,
    family: str = "linear",
    max_features: int | str | None = None,
    include: Any = None,
    signs: Mapping[Any, int] | None = None,
    max_depth: int | str | None = None,
    max_points: int | None = None,
    bins: int | Literal["auto"] | None = None,
    solver: str = "auto",
    time_limit: float | None = 60,
    work_limit: float | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Solve once for each value of one list, and give one row to each.

    Args:
        propensities: Constant propensities. With no list, those of 0.1, 0.2, ..., 1 that the labelled
            share allows.
        priors: Shares of positives. With no list and case-control sampling, 0.1 to 0.9.
        propensity_scales: Factors for every row's `propensity`, given or estimated. A product stops at 1.
        miss_costs: These need a `propensity` or a `prior`. No rule of the family has both fewer estimated
            misses and fewer false alarms than a proved step. The other options are those of `solve`.

    Returns:
        `propensity` and `prior`, of which one implies the other in a single sample, or `propensity_scale`
        and the `prior` that it implies, or `miss_cost`, `recall` and `precision`; `risk`, `lower_bound` and
        `status`; `positive_share`, the share of rows called positive; `changed`, the share called otherwise
        than at the step before; `rule` in words; and `classifier`.
        A size of "auto" is chosen at each step, and gets a column.
        Recall and precision are those of the training rows, and so optimistic.
        `attrs` holds the `estimated_propensity`, or None.
    """
    chosen = family_named(
        family,
        max_features=max_features,
        include=include,
        signs=signs,
        max_depth=max_depth,
        max_points=max_points,
        bins=bins,
    )
    search = SearchOptions(chosen, solver, time_limit, work_limit, threads)
    risk = RiskOptions(
        propensity,
        propensity_features,
        prior,
        sampling,
        sample_weight,
        miss_cost,
        pos_label,
        objective=objective,
    )
    lists = dict(zip(SWEEPS, (propensities, priors, propensity_scales, miss_costs), strict=True))
    sweep = planned_sweep(lists, risk)
    start = Problem.checked(X, s, sweep.start(risk), encode, missing, allowance_to_estimate(time_limit))
    return sweep_table(start, search, sweep)


def sweep_table(start: Problem, search: SearchOptions, sweep: Sweep) -> pd.DataFrame:
    values = sweep.values or _default_values(sweep, start.terms)
    # All at once, to refuse a bad value before any long solve.
    problems = [_step(start, sweep, value) for value in values]
    rows, before, classifier = [], None, None
    for value, problem in zip(values, problems, strict=True):
        if sweep.column != "miss_cost" or before is None:  # no doubt depends on the miss cost
            problem.warn_of_doubts()
        result = solve_or_stop(problem, search, start=classifier)
        classifier = result.classifier
        called = called_positive(result.classifier, problem.X)
        shares = Shares.estimated(problem.terms, called)
        rows.append(
            {
                **_leading_columns(sweep, value, start.terms, shares),
                "risk": result.risk,
                "lower_bound": result.lower_bound,
                "status": str(result.status),
                **({choice.option: choice.size} if (choice := result.size_choice) else {}),
                "positive_share": shares.called,
                "predicted_positive": int(called.sum()),
                "caught": int((called & problem.terms.labelled).sum()),
                "changed": 0.0 if before is None else problem.terms.share(called != before),
                "rule": result.classifier.rule(problem.X),
                "classifier": result.classifier,
            }
        )
        before = called
    table = pd.DataFrame(rows)
    table.attrs = {"estimated_propensity": start.estimate}
    return table


def _default_values(sweep: Sweep, counted: RiskTerms) -> list[float]:
    if sweep.column == "prior":
        return list(DEFAULT_STEPS[:-1])
    return [step for step in DEFAULT_STEPS if step > _labelled_share(counted) or step == 1]


def _step(start: Problem, sweep: Sweep, value: float) -> Problem:
    if sweep.column == "miss_cost":
        return start.under(miss_cost=value)
    if sweep.column == "propensity_scale":
        return start.under(propensity=np.minimum(value * start.terms.options.propensity, 1))
    return start.under(**{"propensity": None, sweep.column: value}, sampling=sweep.sampling)


def _leading_columns(sweep: Sweep, value: float, start: RiskTerms, shares: Shares) -> dict[str, float]:
    if sweep.column == "miss_cost":
        return {"miss_cost": value, "recall": shares.recall, "precision": shares.precision}
    if sweep.column == "propensity_scale":
        return {"propensity_scale": value, "prior": shares.positive}
    # In a single sample, the labelled share is the propensity times the prior.
    other = _labelled_share(start) / value if sweep.sampling == "single" else np.nan
    return {"propensity": other, "prior": other} | {sweep.column: value}


def _labelled_share(counted: RiskTerms) -> float:
    return counted.total_positive / counted.total
