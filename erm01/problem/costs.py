"""Signed costs that the caller gives, in place of labels and a PU risk."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats, Indices

from ..columns.inputs import as_column, as_floats, require_length
from ..errors import InputError
from .options import RiskOptions
from .risk import RiskTerms, checked_weights

MOST_EXPONENT = 900  # leaves room for the weights and their sum


@dataclass(frozen=True, eq=False)
class CostTerms(RiskTerms):
    """risk(g) = sum(cost * g) / total. No row is labelled."""

    given: Floats  # the costs in the caller's units, without the weights

    @property
    def unit(self) -> float:
        return float(np.abs(self.cost).sum() / self.total)

    def risk(self, predictions: Flags) -> float:
        return float(self.cost[predictions].sum() / self.total)

    def doubts(self) -> list[str]:
        return []

    def subset(self, rows: Indices | Flags) -> "CostTerms":
        return _terms(self.given[rows], self.weight[rows])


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
    )
