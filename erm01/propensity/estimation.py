"""The way in to the propensity estimators. They load only when asked for, as they need scikit-learn."""

import warnings
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError, PUWarning
from .estimate import PropensityEstimate, chances

if TYPE_CHECKING:
    from ..estimators.sample import Sample

METHODS = ("elkan-noto", "sar-em")
FEW_LABELLED = 10


def estimate_propensity(
    X: Any,
    s: Any,
    *,
    method: str = "elkan-noto",
    propensity_features: Any = None,
    sample_weight: Any = None,
    max_iter: int = 500,
) -> PropensityEstimate:
    """Estimate each row's chance of a label, were it positive.

    Args:
        method: "elkan-noto" gives a constant, and "sar-em" a logistic function of some columns.
        propensity_features: For "sar-em", the names or positions of those columns. All by default.
        max_iter: For "sar-em", the most rounds. If they do not suffice, it gives a `ConvergenceWarning`.
    """
    from ..estimators.sample import Sample

    if method not in METHODS:
        raise InputError(f"method is {method!r}; use 'elkan-noto' or 'sar-em'.")
    _check_features_wanted(method, propensity_features)
    if not (isinstance(max_iter, Integral) and max_iter >= 1):
        raise InputError(f"max_iter is {max_iter!r}; use a whole number, 1 or more.")
    sample = Sample.checked(X, s, propensity=1, sample_weight=sample_weight)
    _check_labels(sample)
    return _by_elkan_noto(sample) if method == "elkan-noto" else _by_em(sample, propensity_features, max_iter)


def resolve_propensity(
    X: Any, s: Any, propensity: Any, features: Any, sample_weight: Any, *, prior: float | None, sampling: str
) -> tuple[Any, PropensityEstimate | None]:
    """The propensity as numbers, with the estimate behind them if it named a method."""
    if not isinstance(propensity, str):
        _check_features_wanted(None, features)
        return propensity, None
    if propensity not in METHODS:
        raise InputError(
            f"propensity is {propensity!r}; use a number in (0, 1], one per row, 'elkan-noto' or 'sar-em'."
        )
    if prior is not None:
        raise InputError("Both a propensity and a prior were given; give only one.")
    if sampling == "case-control":
        raise InputError("Case-control sampling has no propensity to estimate; give a prior in its place.")
    estimate = estimate_propensity(
        X, s, method=propensity, propensity_features=features, sample_weight=sample_weight
    )
    return estimate.values, estimate


def _check_features_wanted(method: str | None, features: Any) -> None:
    if features is not None and method != "sar-em":
        raise InputError(
            "Propensity features are only for the propensity 'sar-em'; use that, or leave them out."
        )


def _check_labels(sample: "Sample") -> None:
    if not sample.rarer_count:
        raise InputError(
            "Estimating a propensity needs both labelled and unlabelled rows; give some of each."
        )
    if (count := int(sample.weighed().labelled.sum())) < FEW_LABELLED:
        warnings.warn(
            f"The propensity is estimated from only {count} labelled row{'s' * (count > 1)}, so it is "
            "unreliable. A sensitivity sweep shows how much it matters.",
            PUWarning,
            stacklevel=3,
        )


def _by_elkan_noto(sample: "Sample") -> PropensityEstimate:
    from ..estimators.elkan_noto import ElkanNotoClassifier

    frequency = ElkanNotoClassifier().fit(sample.X, sample.labelled, sample.weight).label_frequency_
    values = np.full(len(sample.X), frequency)
    return PropensityEstimate(method="elkan-noto", features=(), converged=True, values=values)


def _by_em(sample: "Sample", features: Any, max_iter: int) -> PropensityEstimate:
    from .sar_em import fit_log_odds

    names = sample.names or tuple(f"x{j}" for j in range(sample.X.shape[1]))
    columns = _positions(features, names)
    log_odds, converged = fit_log_odds(sample.weighed(), columns, max_iter)
    return PropensityEstimate(
        method="sar-em",
        features=tuple(names[j] for j in columns),
        converged=converged,
        values=chances(log_odds, sample.X),
        _log_odds=log_odds,
    )


def _positions(features: Any, names: tuple[str, ...]) -> list[int]:
    if features is None:
        return list(range(len(names)))
    wanted = [features] if isinstance(features, str) or not np.iterable(features) else features
    return sorted({_position(feature, names) for feature in wanted})


def _position(feature: Any, names: tuple[str, ...]) -> int:
    if isinstance(feature, str) and feature in names:
        return names.index(feature)
    if isinstance(feature, Integral) and not isinstance(feature, bool) and 0 <= int(feature) < len(names):
        return int(feature)
    raise InputError(f"The propensity feature {feature!r} is not a feature; choose from {', '.join(names)}.")
