"""Elkan and Noto's label frequency: the mean chance of a label over held-out labelled rows."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats, Indices
from erm01_solvers.search.control import Stopped

from ...columns.frames import as_frame
from ...columns.inputs import is_frame
from ...errors import PUWarning
from ..fitting.calibrated_logistic import CalibratedLogistic
from ..fitting.folds import Split, stratified_folds
from ..risk import RiskTerms
from .clock import Clock


def default_label_frequency(X: Floats, terms: RiskTerms, clock: Clock) -> float:
    """At a stop, it comes from the folds that were done. With none it is 1."""
    splits, number = stratified_folds(terms.labelled), count(1)

    def fit(rows: Indices) -> CalibratedLogistic:
        return clock.step(
            f"fold {next(number)} of {len(splits) or 1}",
            lambda: CalibratedLogistic().fit(X[rows], terms.labelled[rows], terms.weight[rows]),
            work=100 * X.size,
        )

    return label_frequency(X, terms, splits, fit)


def label_frequency(X: Any, terms: RiskTerms, splits: list[Split], fit: Callable[[Indices], Any]) -> float:
    """`fit` gives a model of the chance of a label, from some of the rows."""
    splits = [(kept, held[terms.labelled[held]]) for kept, held in splits if terms.labelled[held].any()]
    if not splits:
        warnings.warn(
            "No labelled row could be held out, so the label frequency comes from the rows that were "
            "fitted, and is unreliable. It needs two labelled rows and two unlabelled ones.",
            PUWarning,
            stacklevel=3,
        )
        splits = [(np.arange(len(terms.labelled)), np.flatnonzero(terms.labelled))]
    chances, weights = [], []
    with suppress(Stopped):
        for kept, held in splits:
            chances.append(fit(kept).predict_proba(take_rows(X, held))[:, 1])
            weights.append(terms.weight[held])
    mean = np.average(np.concatenate(chances), weights=np.concatenate(weights)) if chances else 1
    return _at_least_labelled_share(float(mean), terms)


def take_rows(X: Any, rows: Any) -> Any:
    return as_frame(X)[np.arange(X.shape[0])[rows]].to_native() if is_frame(X) else X[rows]


def _at_least_labelled_share(frequency: float, terms: RiskTerms) -> float:
    """c = p(s = 1) / p(y = 1) cannot be less than p(s = 1)."""
    share = float(np.average(terms.labelled, weights=terms.weight))
    if frequency < share:
        warnings.warn(
            "Elkan and Noto's label frequency fell below the labelled share, which was used in its place: "
            "their model does not predict which rows are labelled.",
            PUWarning,
            stacklevel=4,
        )
    return min(1.0, max(frequency, share))
