"""The way in to the propensity estimators. They load only when asked for, as they need scikit-learn."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ...checks import is_whole
from ...columns.encoding import Encoding
from ...columns.inputs import default_names
from ...errors import InputError, PUWarning
from ...wording import nearest
from ..risk import RiskTerms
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
) -> PropensityEstimate:
    """Of the terms, only the labels and the weights count."""
    _check_labels(terms.labelled)
    if method == "elkan-noto":
        from .elkan_noto import default_label_frequency

        values = np.full(len(X), default_label_frequency(X, terms))
        return PropensityEstimate(method=method, features=(), converged=True, values=values)
    from .sar_em import fit_log_odds

    shown = names or default_names(X.shape[1])
    columns = _positions(features, shown, encoding)
    log_odds, converged = fit_log_odds(X, names, terms, columns, rounds)
    return PropensityEstimate(
        method=method,
        features=tuple(shown[j] for j in columns),
        converged=converged,
        values=chances(log_odds, X),
        _log_odds=replace(log_odds, encoding=encoding),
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
