"""The risk, recall, precision and F1 of fixed predictions, from PU rows, with their intervals.

Each is a function of three shares of the population: the positives, the rows called positive, and the
rows that are both.
"""

from collections.abc import Callable
from math import nan
from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..wording import option
from .intervals import Interval, limits
from .risk import RiskTerms

TAIL = 0.025  # on each side of a 95% interval
FEW = 3  # labelled rows for each parameter, and standard errors, that may explain a negative risk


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
    miss_cost = terms.options.miss_cost

    def figures(positive: Floats, marginal: Floats) -> list[Floats]:
        (missed, found), share = positive, marginal[1]
        risk, f1 = miss_cost * missed + share - found, 2 * found / (missed + found + share)
        with np.errstate(divide="ignore", invalid="ignore"):  # where no row is called positive
            return [risk, found / (missed + found), found / share, f1, share]

    estimates = Shares.estimated(terms, called).metrics(terms.risk(called))
    ends = limits(terms, [~called, called], figures, TAIL)
    found = {}
    for (name, estimate), pair in zip(estimates.items(), ends, strict=True):
        # Only an estimate can leave the range of its figure. Where it is NaN, so are its limits.
        low, high = np.clip(pair, 0, max(1, miss_cost) if name == "risk" else 1)
        found[name] = Interval(estimate, float(np.minimum(low, estimate)), float(np.maximum(high, estimate)))
    return found


def risk_difference(terms: RiskTerms, called: Flags, other: Flags, tail: float = TAIL) -> Interval:
    """The risk of `called` less that of `other`, on the same rows."""

    def figures(positive: Floats, marginal: Floats) -> list[Floats]:
        own, others = (
            (positive.sum(axis=0), positive[k] + positive[2], marginal[k] + marginal[2]) for k in (0, 1)
        )
        return [terms.risk_of_shares(*own) - terms.risk_of_shares(*others)]

    estimate = terms.risk(called) - terms.risk(other)
    regions = [called & ~other, other & ~called, called & other, ~(called | other)]
    ((low, high),) = limits(terms.plain, regions, figures, tail)
    return Interval(estimate, min(float(low), estimate), max(float(high), estimate))


def standard_error(terms: RiskTerms, called: Flags) -> float:
    """Of the risk, by the delta method."""
    shares, rows = Shares.estimated(terms, called), len(called)
    positive, marginal = terms.positive / terms.total, terms.marginal / terms.total
    if terms.plain.options.prior is None:
        on_found = positive * called - marginal * shares.found
        on_missed = positive - marginal * shares.positive - on_found
    else:  # the prior fixes the positives' total weight
        on_found = positive * (called - shares.recall)
        on_missed = -on_found
    # The risk is a ratio of polynomials in the shares, so a tiny imaginary step gives its derivatives.
    at = np.array([[shares.positive], [shares.found], [shares.called]]) + 1e-100j * np.eye(3)
    slopes = terms.risk_of_shares(*at).imag * 1e100
    influence = slopes @ [on_found + on_missed, on_found, marginal * (called - shares.called)]
    return float(np.hypot.reduce(influence) * np.sqrt(rows / (rows - 1)))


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
