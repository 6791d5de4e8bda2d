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
    error: float  # bounds the rounding in that numerator: under 20 operations lie behind any term


def risk_of_labels(
    labelled: Flags,
    weight: Floats,
    propensity: Floats | None,
    prior: float | None,
    case_control: bool,
    miss_cost: float,
) -> Risk:
    """A row stands for `marginal` draws from the population, and for `positive` positives."""
    marginal, positive = weight * ~labelled if case_control else weight, weight * labelled
    total = fsum(marginal)
    if propensity is not None:
        positive[labelled] /= propensity[labelled]
    elif prior is not None:
        positive *= prior * total / fsum(positive)
    positives = fsum(positive[labelled])
    error = 32 * ROUNDOFF * (total + (2 * miss_cost + 1) * positives)
    return Risk(marginal - (miss_cost + 1) * positive, miss_cost * positives, total, error)


def risk_of_costs(cost: Floats, weight: Floats) -> Risk:
    return Risk(cost * weight, 0.0, fsum(weight), 32 * ROUNDOFF * fsum(np.abs(cost * weight)))
