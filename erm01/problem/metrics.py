"""The risk, recall, precision and F1 of fixed predictions, from PU rows, with their intervals.

Each is a function of three shares of the population: the positives, the rows called positive, and the
rows that are both. A row's influence on those shares gives its influence on each metric (the delta method).
"""

from collections.abc import Callable
from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..wording import option
from .risk import RiskTerms

Z = 1.959963984540054  # a normal variable lies within so many standard errors, 95 times in 100
FEW = 3  # labelled rows for each parameter, and standard errors, that may explain a negative risk


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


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

    @property
    def f1(self) -> float:
        return 2 * self.found / (self.positive + self.called) if self.positive or self.called else nan

    def metrics(self, risk: float) -> dict[str, float]:
        return {
            "risk": risk,
            "recall": self.recall,
            "precision": self.precision,
            "f1": self.f1,
            "positive_share": self.called,
        }


def true_metrics(terms: RiskTerms, called: Flags, truth: Flags) -> dict[str, float]:
    shares = Shares(terms.share(truth), terms.share(called), terms.share(called & truth))
    return shares.metrics(terms.true_risk(called, truth))


def intervals(terms: RiskTerms, called: Flags) -> dict[str, Interval]:
    """At 95%. Some row must be labelled."""
    estimates = Shares.estimated(terms, called).metrics(terms.risk(called))
    # A few labelled rows may all fall on one side, and show no spread. So the heaviest is added to each.
    heaviest = [int(terms.positive.argmax())] * 2
    positive, marginal = (
        np.append(weights, weights[heaviest]) for weights in (terms.positive, terms.marginal)
    )
    influences = _influences(terms, called, positive, marginal, np.append(called, [False, True]))
    found = {}
    for name, estimate in estimates.items():
        if name in ("recall", "positive_share"):
            weights = terms.positive if name == "recall" else terms.marginal
            low, high = _wilson(estimate, float(np.hypot.reduce(influences[name][:-2])), weights)
        else:
            reach = Z * float(np.hypot.reduce(influences[name]))
            low, high = estimate - reach, estimate + reach
        if name != "risk":  # only the estimate of a share can leave [0, 1]
            low, high = np.clip([low, high], 0, max(1, estimate)).tolist()
        found[name] = Interval(estimate, low, high)
    return found


def _wilson(share: float, error: float, weights: Floats) -> tuple[float, float]:
    """Wilson's interval, on as many rows of equal weight as would tell as much."""
    # The rows that are scarce, and so unseen, tend to be heavy: one more of the heaviest is counted.
    spread, heaviest = max(share * (1 - share), 0), float(weights.max() / weights.sum())
    rows = (spread + heaviest) / (error**2 + heaviest**2)
    centre = (rows * share + Z**2 / 2) / (rows + Z**2)
    reach = Z * sqrt(rows * spread + Z**2 / 4) / (rows + Z**2)
    return min(share, centre - reach), max(share, centre + reach)


def standard_error(terms: RiskTerms, called: Flags) -> float:
    """Of the risk."""
    rows, influence = len(called), _influences(terms, called, terms.positive, terms.marginal, called)
    return float(np.hypot.reduce(influence["risk"]) * np.sqrt(rows / (rows - 1)))


def doubt_of_negative(
    risk: float, terms: RiskTerms, called: Callable[[], Flags], parameters: int
) -> str | None:
    """Where a risk lies further below 0 than chance, or the fitting of so many parameters, can put it."""
    if risk >= 0 or not terms.total_positive or len(terms.labelled) < 2:
        return None
    labelled_row = terms.total_positive / terms.total / int(np.count_nonzero(terms.labelled))
    unexplained = -risk - FEW * max(parameters, 1) * labelled_row
    if unexplained <= 0 or unexplained <= FEW * standard_error(terms, called()):
        return None
    prior = terms.total_positive / terms.total
    if terms.options.prior is None:
        suspect = f"The propensities, which imply a prior of {prior:.3g}, are probably too small"
    else:
        suspect = f"{option('prior', terms.options.prior)} is probably too large"
    return (
        f"The risk is {risk:.3g}, too far below 0 for chance or overfitting on {len(terms.labelled):,} rows. "
        f"{suspect}; a sensitivity sweep shows how the rule depends on that."
    )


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
    return {
        "risk": miss_cost * (on_positive - on_found) + on_called - on_found,
        "recall": (on_found - shares.recall * on_positive) / (shares.positive or nan),
        "precision": (on_found - shares.precision * on_called) / (shares.called or nan),
        "f1": (2 * on_found - shares.f1 * (on_positive + on_called))
        / (shares.positive + shares.called or nan),
        "positive_share": on_called,
    }
