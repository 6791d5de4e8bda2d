"""Estimate the propensities without solving."""

from typing import Any

from ..checks import check_choice, check_count
from ..errors import InputError, warn
from ..problem.checked import Problem
from ..problem.options import PROPENSITY_ESTIMATORS, UNSTATED_PROPENSITY, RiskOptions
from ..problem.propensity.estimate import PropensityEstimate
from ..problem.propensity.estimation import MAX_ROUNDS
from ..solving.controls import OnProgress
from ..solving.estimating import allowance_to_estimate, estimate_cut_short


def estimate_propensity(
    X: Any,
    s: Any,
    *,
    method: str = "auto",
    propensity_features: Any = None,
    sample_weight: Any = None,
    pos_label: Any = None,
    encode: bool = False,
    missing: Any = None,
    max_iter: int = MAX_ROUNDS,
    time_limit: float | None = None,
    on_progress: OnProgress = None,
) -> PropensityEstimate:
    """Estimate each row's chance of a label, were it positive, and the range of priors that the labels allow.

    Args:
        method: "auto" gives our best estimate of one propensity for all rows, and "elkan-noto" a classic one.
            "sar-em" gives a logistic function of some columns.
        propensity_features: For "sar-em", the names or positions of those columns. All by default.
        max_iter: For "sar-em", the most rounds. If they do not suffice, it gives a `ConvergenceWarning`.
        time_limit: Seconds, or None. At the limit it warns, and gives the estimate so far.
        sample_weight, pos_label, encode, missing, on_progress: As for `solve`.
    """
    check_choice("method", method, PROPENSITY_ESTIMATORS)
    if propensity_features is not None and method != "sar-em":
        raise InputError("propensity_features needs method='sar-em'; use that, or leave it out.")
    check_count("max_iter", max_iter)
    allowance = allowance_to_estimate(time_limit, on_progress, share=1)
    problem = Problem.checked(
        X,
        s,
        RiskOptions(propensity=UNSTATED_PROPENSITY, sample_weight=sample_weight, pos_label=pos_label),
        encode,
        missing,
    )
    estimate = problem.estimated_propensity(method, propensity_features, allowance, max_iter)
    if estimate.cut_short:
        warn(estimate_cut_short())
    return estimate
