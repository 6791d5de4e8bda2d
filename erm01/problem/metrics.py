"""The risk, recall, precision, F1 and lift of fixed predictions, from PU rows, with their intervals.

Each is a function of three shares of the population: the positives, the rows called positive, and the
rows that are both.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf, isnan, nan
from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..wording import option
from .intervals import Interval, limits, spanning
from .propensity.estimate import PropensityEstimate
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
            "lift": self.recall / self.called if self.called else nan,
        }


def true_metrics(terms: RiskTerms, called: Flags, truth: Flags) -> dict[str, float]:
    shares = Shares(terms.share(truth), terms.share(called), terms.share(called & truth))
    return shares.metrics(terms.true_risk(called, truth))


def intervals(terms: RiskTerms, called: Flags) -> dict[str, Interval]:
    """At 95%. Some row must be labelled."""
    return _around(_estimates(terms, called), _limits(terms, called))


def intervals_without_labelling(stand_in: RiskTerms, called: Flags) -> dict[str, Interval]:
    """For any one propensity or prior. The figures that depend on its value have limits, but no estimate.

    `stand_in` has a propensity of 1, or under case-control sampling any prior.
    """
    fewest = 1 if stand_in.options.sampling == "single" else 0  # rows that were drawn apart set no floor
    estimates, ends = _estimates(stand_in, called), _limits(stand_in, called, (fewest, inf))
    found = _around(estimates, ends)
    for name, (low, high) in zip(estimates, ends.tolist(), strict=True):
        if name in ("risk", "precision", "f1") and not isnan(estimates[name]):
            found[name] = Interval(nan, low, high)
    return found


def intervals_with_estimate(
    terms: RiskTerms, called: Flags, estimate: PropensityEstimate
) -> dict[str, Interval]:
    """They hold at every prior in the estimate's range. Propensities that vary have no such range."""
    assert estimate.prior_range
    counted = RiskTerms.of(terms.labelled, replace(terms.options, propensity=np.ones(len(called))))
    most = inf if estimate.features else estimate.prior_range[1] * counted.total / counted.total_positive
    ends = _limits(counted, called, (1, most))
    if estimate.features:
        ends = spanning([ends, _limits(terms, called, (1, inf))])
    return _around(_estimates(terms, called), ends)


def _estimates(terms: RiskTerms, called: Flags) -> dict[str, float]:
    return Shares.estimated(terms, called).metrics(terms.risk(called))


def _limits(terms: RiskTerms, called: Flags, factors: tuple[float, float] | None = None) -> Floats:
    """In the order of `Shares.metrics`. With `factors`, the positives are so many times what `terms` say.

    Each figure only rises or only falls with that factor, so its limits lie at the two ends.
    """
    miss_cost = terms.options.miss_cost

    def figures(factor: float | None, positive: Floats, marginal: Floats) -> list[Floats]:
        with np.errstate(divide="ignore", invalid="ignore"):  # where no row is called positive
            recall, share = positive[1] / positive.sum(axis=0), marginal[1]
            if factor is not None:  # neither side of the rule holds more positives than rows
                positive = positive * np.minimum(factor, np.fmin(*(marginal / positive)))
            missed, found = positive
            risk, f1 = miss_cost * missed + share - found, 2 * found / (missed + found + share)
            return [risk, recall, found / share, f1, share, recall / share]

    ends = [limits(terms, [~called, called], partial(figures, factor), TAIL) for factor in factors or [None]]
    return np.clip(spanning(ends), 0, np.array([max(1, miss_cost), 1, 1, 1, 1, inf])[:, None])


def _around(estimates: dict[str, float], ends: Floats) -> dict[str, Interval]:
    """Only an estimate can leave the range of its figure. Where it is NaN, so are its limits."""
    return {
        name: Interval(estimate, float(np.minimum(low, estimate)), float(np.maximum(high, estimate)))
        for (name, estimate), (low, high) in zip(estimates.items(), ends, strict=True)
    }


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
