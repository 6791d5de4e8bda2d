"""The way in to the propensity estimators. They load only when asked for, as they need scikit-learn."""

import warnings
from dataclasses import replace
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ...checks import is_whole
from ...columns.encoding import Encoding
from ...columns.inputs import default_names
from ...errors import InputError, PUWarning
from ...wording import nearest
from ..risk import RiskTerms
from .clock import Allowance, Clock
from .estimate import PropensityEstimate, chances

FEW_LABELLED = 10
MAX_ROUNDS = 500


def estimated(
    X: Floats,
    names: tuple[str, ...] | None,
    terms: RiskTerms,
    method: str,
    features: Any,
    rounds: int,
    encoding: Encoding | None,
    allowance: Allowance,
) -> PropensityEstimate:
    """`terms` are those of a propensity of 1."""
    _check_labels(terms.labelled)
    shown = names or default_names(X.shape[1])
    columns = _positions(features, shown, encoding) if method == "sar-em" else []
    from .elkan_noto import default_label_frequency
    from .plateau import plateau
    from .prior_range import highest_prior
    from .ranking import Ranker
    from .sar_em import fit_log_odds

    clock = Clock(allowance)  # after the imports, since loading is off the clock
    ranker, share = Ranker(X, terms), terms.total_positive / terms.total
    log_odds, converged = None, True
    if method == "sar-em":
        log_odds, converged = fit_log_odds(X, names, terms, columns, rounds, clock)
        values, log_odds = chances(log_odds, X), replace(log_odds, encoding=encoding)
    else:
        one = plateau(ranker, clock) if method == "auto" else default_label_frequency(X, terms, clock)
        values = np.full(len(X), one)
    highest = highest_prior(ranker, terms, clock)
    if method == "auto":  # with three digits, another machine's rounding gives the same number to `verify`
        values[:] = float(Context(3, ROUND_CEILING).create_decimal(max(one, share / highest)))
    prior = float((terms.weight[terms.labelled] / values[terms.labelled]).sum() / terms.weight.sum())
    return PropensityEstimate(
        method=method,
        features=tuple(shown[j] for j in columns),
        converged=converged,
        values=values,
        prior=prior,
        prior_range=(min(share, prior), max(highest, min(prior, 1.0))),
        cut_short=clock.timed_out,
        seconds=clock.elapsed,
        _log_odds=log_odds,
    )


def _check_labels(labelled: Flags) -> None:
    if labelled.all() or not labelled.any():
        raise InputError(
            "Estimating a propensity needs both labelled and unlabelled rows; give some of each."
        )
    if (count := int(labelled.sum())) < FEW_LABELLED:
        warnings.warn(
            f"The propensity is estimated from only {count} labelled row{'s' * (count > 1)}, so it is "
            "unreliable. A sensitivity sweep shows how much it matters.",
            PUWarning,
            stacklevel=5,
        )


def _positions(features: Any, names: tuple[str, ...], encoding: Encoding | None) -> list[int]:
    """A column that was encoded stands for all its features, and positions count the columns as given."""
    if features is None:
        return list(range(len(names)))
    wanted = [features] if isinstance(features, str) or not np.iterable(features) else features
    if encoding is None or encoding.one_hot is not None:
        encoding = Encoding.of_one_hot(names, {})
    columns = {code.name: code.features for code in encoding.codes}
    return sorted({names.index(name) for feature in wanted for name in _features(feature, names, columns)})


def _features(feature: Any, names: tuple[str, ...], columns: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    if isinstance(feature, str) and (feature in columns or feature in names):
        return columns.get(feature, (feature,))
    if is_whole(feature) and 0 <= feature < len(columns):
        return list(columns.values())[feature]
    raise InputError(
        f"The propensity feature {feature!r} is not a feature; choose from {', '.join(columns)}."
        f"{nearest(str(feature), columns)}"
    )
