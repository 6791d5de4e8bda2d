"""The unbiased 0-1 risks of PU learning, as one signed cost per row."""

from dataclasses import dataclass, replace
from math import fsum, ulp
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats, Indices
from erm01_solvers.tolerances import COST_ROUNDING

from ..columns.inputs import as_row_values
from ..errors import InputError
from ..wording import option
from .options import RiskOptions

HEAVY_ROWS = 3
LARGE_MEAN_COST = 1000  # under this, plain sums err by far less than the gap that `optimal` allows


@dataclass(frozen=True, eq=False)
class RiskTerms:
    """risk(g) = sum(miss_cost * positive * (1 - g) + (marginal - positive) * g) / total.

    At a miss cost of 1, it is equation 7, 9 or 10 of Coudray et al. (2023), or the case-control risk.
    """

    options: RiskOptions  # with the weights, and any propensities, as one checked float for each row
    labelled: Flags
    positive: Floats  # how many positives each row stands for
    marginal: Floats  # its weight as a draw from the whole population
    cost: Floats  # what calling it positive adds to total * risk
    total: float  # the sum of marginal
    total_positive: float

    @classmethod
    def of(cls, labelled: Flags, risk: RiskOptions) -> "RiskTerms":
        weight = risk.sample_weight
        if risk.prior is None:
            positive = np.divide(weight, risk.propensity, out=np.zeros(len(weight)), where=labelled)
            marginal = weight
        else:
            positive, marginal = _spread_prior(labelled, weight, risk.prior, risk.sampling)
        cost = marginal - (risk.miss_cost + 1) * positive
        return cls(risk, labelled, positive, marginal, cost, float(marginal.sum()), float(positive.sum()))

    @property
    def weight(self) -> Floats:
        return self.options.sample_weight

    @property
    def plain(self) -> "RiskTerms":
        """The terms whose risk is a sum of costs."""
        return self

    @property
    def unit(self) -> float:
        """The size of a risk that a gap is measured against."""
        return 1.0

    @property
    def missed(self) -> Floats:
        """What calling each row negative adds to total * risk."""
        return self.positive if self.options.miss_cost == 1 else self.options.miss_cost * self.positive

    @property
    def capped_cost(self) -> Floats:
        """For a search: the same optima, and no classifier dearer, so its bounds hold.

        A row that costs more than all the gains is never worth calling positive. Uncapped, its rounding
        would blur the other rows.
        """
        cap = -2 * float(np.minimum(self.cost, 0).sum())
        return np.minimum(self.cost, cap) if 0 < cap < self.cost.max() else self.cost

    @property
    def has_large_costs(self) -> bool:
        return (self.options.miss_cost + 1) * self.total_positive > LARGE_MEAN_COST * self.total

    @property
    def remainder(self) -> Floats:
        """What rounding took off each cost."""
        net, first = _two_sum(self.marginal, -self.positive)
        cost, second = _two_sum(net, -self.missed)
        return (cost - self.cost) + first + second

    def netted(self, X: Floats) -> "RiskTerms":
        """Terms that give every classifier of these rows the same risk, and may be easier to search."""
        return self

    def risk(self, predictions: Flags) -> float:
        if self.has_large_costs:
            parts = self.marginal[predictions], -self.positive[predictions], self.missed[~predictions]
            return fsum(np.concatenate(parts)) / self.total
        return float(np.where(predictions, self.marginal - self.positive, self.missed).sum()) / self.total

    def risk_within_limit(self, predictions: Flags) -> float:
        """For rows that the rule has not seen. Only a budget or a recall floor makes it differ."""
        return self.risk(predictions)

    def risk_of_shares(self, positive: Any, found: Any, called: Any) -> Any:
        """From the shares of the population that are positive, that are called so, and that are both."""
        return self.options.miss_cost * (positive - found) + called - found

    def true_risk(self, predictions: Flags, truth: Flags) -> float:
        return self.share(predictions & ~truth) + self.options.miss_cost * self.share(truth & ~predictions)

    def risk_at_cost(self, cost: float) -> float:
        return float((self.options.miss_cost * self.total_positive + cost) / self.total)

    def bound_at(self, cost: float) -> float:
        """The least risk that a solver's bound on the cost allows, however large costs cancel."""
        if not self.has_large_costs:
            return self.risk_at_cost(cost)
        if cost <= np.minimum(self.cost, 0).sum() * (1 - COST_ROUNDING):  # it may be just that sum, rounded
            return self.risk(self.cost < 0)
        parts = self.missed, np.minimum(self.remainder, 0), [cost, -2 * ulp(cost)]
        return fsum(np.concatenate(parts)) / self.total

    def share(self, flags: Flags) -> float:
        """Of the draws from the whole population, which a case-control study's labelled rows are not."""
        return float((self.marginal * flags).sum() / self.total)

    def doubts(self) -> list[str]:
        """Reasons to distrust a risk that can be computed."""
        if not self.total_positive:
            return ["No row is labelled, so the best classifier calls every row negative."]
        return [*filter(None, [_doubt_of_prior(self)]), *self.doubts_of_weights()]

    def doubts_of_weights(self) -> list[str]:
        return list(filter(None, [_doubt_of_weights(self)]))

    def subset(self, rows: Indices | Flags, times: Floats | float = 1) -> "RiskTerms":
        """Worked out afresh, since a prior is spread over the labelled rows. `times` scales the weights."""
        chance = None if self.options.propensity is None else self.options.propensity[rows]
        return self.of(
            self.labelled[rows],
            replace(self.options, propensity=chance, sample_weight=self.weight[rows] * times),
        )


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Knuth's: the rounded sums, and exactly what they lack."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def checked_weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    weight = as_row_values(sample_weight, rows, "sample_weight")
    bad = ~(np.isfinite(weight) & (weight >= 0))
    if bad.any():
        row = bad.argmax()
        raise InputError(f"sample_weight, row {row} is {weight[row]}; use a finite number, 0 or more.")
    if not weight.any():
        raise InputError(f"Every {option('sample_weight')} is zero; give at least one row a positive weight.")
    return _in_range(weight)


def _in_range(weight: Floats) -> Floats:
    """A power of two changes no risk, and keeps sums and shares of extreme weights within floats."""
    exponent = np.frexp(weight.max())[1]
    return np.ldexp(weight, -exponent) if abs(exponent) > 64 else weight


def _spread_prior(labelled: Flags, weight: Floats, prior: float, sampling: str) -> tuple[Floats, Floats]:
    labelled_weight = weight * labelled
    if not labelled_weight.any():
        raise InputError("A prior needs a labelled row to show where positives lie; label at least one.")
    marginal = weight if sampling == "single" else weight - labelled_weight
    if not marginal.any():
        raise InputError("Case-control sampling needs unlabelled rows; add a sample of the whole population.")
    marginal, labelled_weight = _in_range(marginal), _in_range(labelled_weight)
    return labelled_weight * (float(prior) * marginal.sum() / labelled_weight.sum()), marginal


def _doubt_of_prior(terms: RiskTerms) -> str | None:
    prior = terms.options.prior
    if prior is None:
        if (implied := terms.total_positive / terms.total) > 1 + 1e-9:
            return (
                f"mean(s / propensity) is {implied:.4g}, but it estimates the share of positives, "
                "which is at most 1. The propensities may be too small."
            )
    elif prior < (share := terms.marginal[terms.labelled].sum() / terms.total) - 1e-9:
        return (
            f"The prior {prior:.4g} is below the labelled share {share:.4g}, though every labelled "
            "row is positive. Raise it, or use case-control sampling if the labelled rows were drawn apart."
        )
    return None


def _doubt_of_weights(terms: RiskTerms) -> str | None:
    for kind, weights, total in (
        ("labelled weight", terms.positive, terms.total_positive),
        ("sample weight", terms.marginal, terms.total),
    ):
        could_dominate = (
            HEAVY_ROWS * weights[weights.argmax()] > total / 2
        )  # argmax costs less to call than max
        if could_dominate and (share := _share_of_heavy_rows(weights[weights > 0])) > 0.5:
            return (
                f"A few weights dominate: {HEAVY_ROWS} rows or fewer hold {share:.0%} of the {kind}, "
                "so the risk is a noisy estimate."
            )
    return None


def _share_of_heavy_rows(weights: Floats) -> float:
    """The share of the few largest weights, counting those ten times the rest's mean or more."""
    few = min(HEAVY_ROWS, len(weights) // 2)
    if not few:
        return 0.0
    ordered = np.partition(weights, -few)
    largest = ordered[-few:]
    return float(largest[largest >= 10 * ordered[:-few].mean()].sum() / weights.sum())
