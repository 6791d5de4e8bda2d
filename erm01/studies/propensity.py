"""Estimate the propensities without solving."""

from typing import Any

from ..checks import check_choice, check_count
from ..errors import InputError
from ..problem.checked import Problem
from ..problem.options import PROPENSITY_ESTIMATORS, UNSTATED_PROPENSITY, RiskOptions
from ..problem.propensity.estimate import PropensityEstimate
from ..problem.propensity.estimation import MAX_ROUNDS


def estimate_propensity(
    X: Any,
    s: Any,
    *,
    method: str = "elkan-noto",
    propensity_features: Any = None,
    sample_weight: Any = None,
    pos_label: Any = None,
    encode: bool = False,
    missing: Any = None,
    max_iter: int = MAX_ROUNDS,
) -> PropensityEstimate:
    """Estimate each row's chance of a label, were it positive.

    Args:
        method: "elkan-noto" gives a constant, and "sar-em" a logistic function of some columns.
        propensity_features: For "sar-em", the names or positions of those columns. All by default.
        max_iter: For "sar-em", the most rounds. If they do not suffice, it gives a `ConvergenceWarning`.
        sample_weight, pos_label, encode, missing: As for `solve`.
    """
    check_choice("method", method, PROPENSITY_ESTIMATORS)
    if propensity_features is not None and method != "sar-em":
        raise InputError("propensity_features needs method='sar-em'; use that, or leave it out.")
    check_count("max_iter", max_iter)
    problem = Problem.checked(
        X,
        s,
        RiskOptions(propensity=UNSTATED_PROPENSITY, sample_weight=sample_weight, pos_label=pos_label),
        encode,
        missing,
    )
    return problem.estimated_propensity(method, propensity_features, max_iter)
