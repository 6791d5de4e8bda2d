"""Recall against workload: every rule that is best for some propensity, prior or miss cost."""

from collections.abc import Callable, Mapping
from math import inf, nan
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..disk.outputs import FilePath
from ..families.chances import with_chances_now
from ..families.registry import family_named
from ..problem.checked import Problem
from ..problem.effect import Effect
from ..problem.options import RiskOptions
from ..problem.risk import RiskTerms
from ..problem.scorer import called_positive
from ..solving.controls import OnProgress
from ..solving.estimating import allowance_to_estimate
from ..solving.objectives.corners import all_corners
from ..solving.options import SearchOptions
from ..solving.result import Progress
from .held_out import separate_rows

NO_LIMIT = 1.0  # as a budget, it makes the risk one that needs no propensity


def trade_off(
    X: Any,
    s: Any,
    *,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    pos_label: Any = None,
    encode: bool = False,
    missing: Any = None,
    test: Mapping[str, Any] | None = None,
    family: str = "linear",
    max_features: int | None = None,
    include: Any = None,
    signs: Mapping[Any, int] | None = None,
    max_depth: int | None = None,
    max_points: int | None = None,
    bins: int | Literal["auto"] | None = None,
    solver: str = "auto",
    time_limit: float | None = 60,
    work_limit: float | None = None,
    threads: int | None = None,
    checkpoint: FilePath | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> pd.DataFrame:
    """Find every rule that is best for some propensity, prior or miss cost. It needs none of them.

    Args:
        test: Held-out rows: a dict with "X" and "s", and perhaps "propensity" and "sample_weight".
        time_limit, work_limit: For all the rules together. At a limit or Ctrl-C, the table has those found.
            The other options are those of `solve`.

    Returns:
        A row for each rule, from the least workload up: `positive_share` and `recall`; the counts
        `predicted_positive` and `caught`; `status`; the range over which the rule is best, from `prior_low`
        to `prior_high` at a miss cost of 1, and likewise for `propensity` or, if that is known, `miss_cost`;
        `rule` in words; and `classifier`. A range is NaN where no possible value makes the rule best.
        With `test`, it has `heldout_positive_share` and `heldout_recall` too.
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
    search = SearchOptions(chosen, solver, time_limit, work_limit, threads, checkpoint, scheduler)
    search.require_one_size()
    risk = RiskOptions(
        propensity, propensity_features, prior, sampling, sample_weight, 1, pos_label, NO_LIMIT
    )
    problem = Problem.checked(X, s, risk, encode, missing, allowance_to_estimate(time_limit, on_progress))
    held_out = None if test is None else separate_rows(test, problem, risk).problem
    return trade_off_table(problem, search, held_out, on_progress)


def trade_off_table(
    problem: Problem, search: SearchOptions, held_out: Problem | None, on_progress: OnProgress
) -> pd.DataFrame:
    problem.warn_of_doubts()
    hull, statuses = all_corners(problem, search, on_progress)
    goal = hull.goal
    # A rule is best while a point of recall is worth between so many and so many points of workload.
    worths = [edge.slope.run * goal.gain.total / (edge.slope.rise * goal.load.total) for edge in hull.edges]
    rows = []
    for (_, classifier), status, low, high in zip(
        hull.corners, statuses, [0, *worths], [*worths, inf], strict=True
    ):
        effect = Effect.of(problem.terms, called_positive(classifier, problem.X), nan)
        row = {
            "positive_share": effect.positive_share,
            "recall": effect.recall,
            "predicted_positive": effect.called,
            "caught": effect.caught,
        }
        if held_out:
            effect = Effect.of(held_out.terms, called_positive(classifier, held_out.X), nan)
            row |= {"heldout_positive_share": effect.positive_share, "heldout_recall": effect.recall}
        raw = with_chances_now(classifier, problem)
        rows.append(
            {
                **row,
                "status": str(status),
                **_ranges(problem.terms, low, high),
                "rule": raw.rule(problem.X),
                "classifier": raw,
            }
        )
    table = pd.DataFrame(rows)
    table.attrs = {"estimated_propensity": problem.estimate}
    return table


def _ranges(terms: RiskTerms, low: float, high: float) -> dict[str, float]:
    """The risk makes a point of recall worth `(miss_cost + 1) * prior` points of workload."""
    is_single = terms.options.sampling == "single"
    least_prior = terms.share(terms.labelled) if is_single else 0.0
    priors = _within(low / 2, high / 2, least_prior, 1)
    ranges = {"prior": priors}
    if not terms.options.lacks_labelling:
        prior = terms.total_positive / terms.total
        ranges["miss_cost"] = _within(low / prior - 1, high / prior - 1, 0, inf)
    elif is_single:
        ranges["propensity"] = least_prior / priors[::-1]
    return {
        f"{name}_{end}": float(value)
        for name, pair in ranges.items()
        for end, value in zip(("low", "high"), pair, strict=True)
    }


def _within(low: float, high: float, least: float, most: float) -> np.ndarray:
    return np.clip([low, high], least, most) if low <= most and high >= least else np.full(2, nan)
