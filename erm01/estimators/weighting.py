"""Fitting any scikit-learn classifier to weighted rows, whether or not it takes weights."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from erm01_solvers.arrays import Flags, Floats, Indices

from ..problem.propensity.elkan_noto import take_rows


class WeightedPipeline(Pipeline):
    """Takes its last step's `sample_weight` by that name, the only one that a search also scores by."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Self:
        if sample_weight is not None:
            params[f"{self.steps[-1][0]}__sample_weight"] = sample_weight
        return super().fit(X, y, **params)


def fitted_with_weights(estimator: Any, X: Any, y: Flags, weight: Floats) -> Any:
    """A copy, fitted to the classes as 1 and 0. One that takes no weights gets the rows resampled by them."""
    if np.allclose(weight, 1):
        return clone(estimator).fit(X, y.astype(int))
    if (model := _taking_weights(clone(estimator))) is None:
        rows = _resampled(y, weight)
        return clone(estimator).fit(take_rows(X, rows), y[rows].astype(int))
    with config_context(enable_metadata_routing=False):  # or each part would have to request the weights
        return model.fit(X, y.astype(int), sample_weight=weight)


def _taking_weights(model: Any) -> Any:
    """The model with a `fit` that takes `sample_weight`, or None if some part cannot."""
    if type(model) is Pipeline:
        name, last = model.steps[-1]
        if (last := _taking_weights(last)) is None:
            return None
        return WeightedPipeline(**model.get_params(deep=False) | {"steps": [*model.steps[:-1], (name, last)]})
    takes, parameters = has_fit_parameter(model, "sample_weight"), model.get_params(deep=False)
    if parameters.get("estimator") is not None:
        inner = _taking_weights(model.estimator) if takes or _searches_with_weights(parameters) else None
        return None if inner is None else model.set_params(estimator=inner)
    if members := parameters.get("estimators"):
        takes = all(has_fit_parameter(member, "sample_weight") for _, member in members if member != "drop")
    return model if takes else None


def _searches_with_weights(parameters: dict[str, Any]) -> bool:
    """A search hands the weights on, so any classifier among its candidates must take them too."""
    grids = parameters.get("param_grid") or parameters.get("param_distributions")
    return grids is not None and all(
        has_fit_parameter(candidate, "sample_weight")
        for grid in ([grids] if isinstance(grids, Mapping) else grids)
        for candidates in grid.values()
        if isinstance(candidates, Sequence)
        for candidate in candidates
        if hasattr(candidate, "predict")
    )


def _resampled(y: Flags, weight: Floats) -> Indices:
    """About as many rows, each repeated in proportion to its weight, to within one. Both classes remain."""
    picked = []
    for rows in (np.flatnonzero(y), np.flatnonzero(~y)):
        reach = weight[rows].cumsum()
        count = max(round(len(y) * reach[-1] / weight.sum()), 1)
        picked.append(rows[np.searchsorted(reach, (np.arange(count) + 0.5) * reach[-1] / count)])
    return np.sort(np.concatenate(picked))
