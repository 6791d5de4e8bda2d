"""The risk, recall, precision and F1 of fixed predictions, from PU rows, with their standard errors.

Each is a function of three shares of the population: the positives, the rows called positive, and the
rows that are both. A row's influence on those shares gives its influence on each metric (the delta method).
"""

from math import nan
from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from .risk import RiskTerms


class Shares(NamedTuple):
    positive: float
    called: float
    found: float  # positive, and called so

    @classmethod
    def estimated(cls, terms: RiskTerms, called: Flags) -> "Shares":
        found = float((terms.positive * called).sum() / terms.total)
        return cls(terms.total_positive / terms.total, terms.share(called), found)

    @property
    def recall(self) -> float:
        return self.found / self.positive if self.positive else nan

    @property
    def precision(self) -> float:
        return self.found / self.called if self.called else nan


def standard_error(terms: RiskTerms, called: Flags) -> float:
    """Of the risk."""
    rows, influence = len(called), _influences(terms, called, terms.positive, terms.marginal, called)
    return float(np.hypot.reduce(influence["risk"]) * np.sqrt(rows / (rows - 1)))


def _influences(
    terms: RiskTerms, called: Flags, positive: Floats, marginal: Floats, side: Flags
) -> dict[str, Floats]:
    """How far rows of these weights, called as `side` says, move each metric of `called`."""
    shares, miss_cost = Shares.estimated(terms, called), terms.options.miss_cost
    positive, marginal = positive / terms.total, marginal / terms.total
    on_called = marginal * (side - shares.called)
    if terms.options.prior is None:
        on_positive, on_found = (
            positive - marginal * shares.positive,
            positive * side - marginal * shares.found,
        )
    else:  # the prior fixes the positives' total weight
        on_positive, on_found = np.zeros(len(side)), positive * (side - shares.recall)
    return {"risk": miss_cost * (on_positive - on_found) + on_called - on_found}
