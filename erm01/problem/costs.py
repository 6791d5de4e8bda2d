"""Signed costs that the caller gives, in place of labels and a PU risk."""

from dataclasses import dataclass, replace
from math import fsum
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats, Indices

from ..columns.inputs import as_column, as_floats, require_length
from ..errors import InputError
from .options import RiskOptions
from .risk import LARGE_MEAN_COST, RiskTerms, checked_weights

MOST_EXPONENT = 900  # leaves room for the weights and their sum


@dataclass(frozen=True, eq=False)
class CostTerms(RiskTerms):
    """risk(g) = sum(cost * g) / total. No row is labelled."""

    given: Floats  # the costs in the caller's units, without the weights
    rounded_off: Floats  # by weighting and netting the costs

    @property
    def unit(self) -> float:
        return float(np.abs(self.cost).sum() / self.total)

    @property
    def has_large_costs(self) -> bool:
        return self.unit > LARGE_MEAN_COST

    @property
    def remainder(self) -> Floats:
        return self.rounded_off

    def netted(self, X: Floats) -> "CostTerms":
        """Equal rows get one class. Where their costs cancel, the first of them takes the exact sum."""
        if not self.has_large_costs:
            return self
        keys = np.ascontiguousarray(X + 0.0).view(f"V{X.itemsize * X.shape[1]}").ravel()
        group = np.unique(keys, return_inverse=True)[1]
        net, gross = np.bincount(group, self.cost), np.bincount(group, np.abs(self.cost))
        rows = np.flatnonzero((LARGE_MEAN_COST * np.abs(net) < gross)[group])
        if not len(rows):
            return self
        rows, cost, rest = rows[group[rows].argsort(kind="stable")], self.cost.copy(), self.remainder.copy()
        for equal in np.split(rows, np.flatnonzero(np.diff(group[rows])) + 1):
            parts = [*cost[equal], *rest[equal]]
            cost[equal] = rest[equal] = 0
            cost[equal[0]] = fsum(parts)
            rest[equal[0]] = fsum([*parts, -cost[equal[0]]])
        return replace(self, cost=cost, rounded_off=rest)

    def risk(self, predictions: Flags) -> float:
        parts = np.append(self.cost[predictions], self.remainder[predictions])
        return fsum(parts[parts != 0].tolist()) / self.total

    def doubts(self) -> list[str]:
        return []

    def subset(self, rows: Indices | Flags, times: Floats | float = 1) -> "CostTerms":
        return _terms(self.given[rows], self.weight[rows] * times)


def cost_terms(cost: Any, sample_weight: Any) -> CostTerms:
    values = as_floats(as_column(cost, "cost"))
    if (bad := ~np.isfinite(values)).any():
        raise InputError(f"cost, row {bad.argmax()} is not a finite number; replace it or drop the row.")
    if np.ndim(sample_weight):
        require_length(len(sample_weight), len(values), "sample_weight", "cost")
    return _terms(values, checked_weights(sample_weight, len(values)))


def _terms(cost: Floats, weight: Floats) -> CostTerms:
    # A power of two changes no risk, and gives the solvers costs near 1 whatever the caller's units.
    # The exponents are added apart, since a weighted cost may lie beyond the range of floats.
    (cost_part, cost_power), (weight_part, weight_power) = np.frexp(cost), np.frexp(weight)
    part, power = np.frexp(cost_part * weight_part)
    power += cost_power + weight_power
    exponent = np.clip(power[part != 0].max(), -MOST_EXPONENT, MOST_EXPONENT) if part.any() else 0
    marginal, rows = np.ldexp(weight, -exponent), len(cost)
    return CostTerms(
        options=RiskOptions(sample_weight=weight),
        labelled=np.zeros(rows, dtype=bool),
        positive=np.zeros(rows),
        marginal=marginal,
        cost=np.ldexp(part, power - exponent),
        total=float(marginal.sum()),
        total_positive=0.0,
        given=cost,
        rounded_off=np.ldexp(_product_error(cost_part, weight_part), cost_power + weight_power - exponent),
    )


def _product_error(a: Floats, b: Floats) -> Floats:
    """Dekker's: exactly what the rounded product lacks, for factors under 1 in size."""
    high_a, high_b = np.rint(a * 2**26) / 2**26, np.rint(b * 2**26) / 2**26
    low_a, low_b = a - high_a, b - high_b
    return ((high_a * high_b - a * b) + high_a * low_b + low_a * high_b) + low_a * low_b
