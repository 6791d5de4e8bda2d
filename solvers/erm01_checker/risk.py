"""The risk that a proof is about, from the caller's labels and options."""

from math import fsum
from typing import NamedTuple

import numpy as np

from . import ROUNDOFF, Flags, Floats


class Risk(NamedTuple):
    """risk(g) = (constant + sum(cost * g)) / total, for predictions g of 0 or 1."""

    cost: Floats
    constant: float
    total: float
    error: float  # bounds the rounding in that numerator, but for a roundoff of each lost row's weight


def risk_of_labels(
    labelled: Flags,
    weight: Floats,
    propensity: Floats | None,
    prior: float | None,
    case_control: bool,
    miss_cost: float,
) -> Risk:
    """A row stands for `marginal` draws from the population, and for `positive` positives."""
    marginal = weight * ~labelled if case_control else weight
    marginal = np.ldexp(marginal, -np.frexp(marginal.max())[1])  # so any underflow is far below the error
    total, positive = fsum(marginal), marginal * labelled
    if propensity is not None:
        positive[labelled] /= propensity[labelled]
    elif prior is not None:
        positive = np.ldexp(weight * labelled, -np.frexp(weight[labelled].max())[1])
        positive *= prior * total / fsum(positive)
    positives = fsum(positive[labelled])
    error = 32 * ROUNDOFF * (total + (2 * miss_cost + 1) * positives)  # no term takes 20 operations
    return Risk(marginal - (miss_cost + 1) * positive, miss_cost * positives, total, error)


def risk_of_costs(cost: Floats, weight: Floats) -> Risk:
    underflow = np.count_nonzero(cost) * 1e-323 * max(np.abs(cost).max(), 1)  # in a weight, or in its product
    return Risk(cost * weight, 0.0, fsum(weight), underflow - 32 * ROUNDOFF * fsum(cost.clip(max=0) * weight))
