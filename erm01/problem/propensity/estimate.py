"""Propensities that came from the data."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats

from ..scorer import LinearScorer


@dataclass(frozen=True, eq=False, kw_only=True)
class PropensityEstimate:
    """`values` has one propensity for each row that was fitted, and `features` names what they depend on.

    `method` names the estimator, `converged` says whether it did, and `predict(X)` covers other rows.
    `prior` is the share of positives that they imply, mean(s / values). `prior_range` holds the true share
    with 95% confidence, if every positive has the same chance of a label. An estimate that the time limit
    `cut_short` is rougher, and may differ from run to run.
    """

    method: str
    features: tuple[str, ...]
    converged: bool
    values: Floats = field(repr=False)
    prior: float | None = None
    prior_range: tuple[float, float] | None = None
    cut_short: bool = False
    seconds: float = field(default=0.0, repr=False)
    _log_odds: LinearScorer | None = field(default=None, repr=False)

    def predict(self, X: Any) -> Floats:
        """The propensities of other rows, which have all the columns that were fitted."""
        if self._log_odds is None:
            return np.full(np.shape(X)[0], self.values[0])
        return chances(self._log_odds, X)

    def __str__(self) -> str:
        low, high = self.values.min(), self.values.max()
        found = f"{low:.3g} to {high:.3g}, from {', '.join(self.features)}" if self.features else f"{low:.3g}"
        doubt = "" if self.converged else ", which did not converge"
        doubt = ", which the time limit cut short" if self.cut_short else doubt
        implied = "" if self.prior is None else f", and imply a prior of {self.prior:.3g}"
        if self.prior_range:
            implied += ". With one propensity for all, the labels allow a prior of {:.3g} to {:.3g}".format(
                *self.prior_range
            )
        return (
            f"The propensities were estimated by {self.method}{doubt} ({found}){implied}. "
            "The risk and the proof hold for these estimates."
        )


def chances(log_odds: LinearScorer, X: Any) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds.decision_function(X)))
