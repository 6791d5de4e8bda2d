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
    terms: tuple[Floats, ...]  # what each row adds to it if negative, and then its parts if positive

    def numerator(self, positive: Flags) -> float:
        """Rounded once, however the terms cancel."""
        return fsum(np.concatenate([self.terms[0][~positive], *(part[positive] for part in self.terms[1:])]))


class Population(NamedTuple):
    """A row stands for `marginal` draws from the population, and for `positive` positives."""

    marginal: Floats
    positive: Floats


def population_of(
    labelled: Flags, weight: Floats, propensity: Floats | None, prior: float | None, case_control: bool
) -> Population:
    marginal = weight * ~labelled if case_control else weight
    marginal = np.ldexp(marginal, -np.frexp(marginal.max())[1])  # so any underflow is far below the error
    positive = marginal * labelled
    if propensity is not None:
        positive[labelled] /= propensity[labelled]
    elif prior is not None:
        positive = np.ldexp(weight * labelled, -np.frexp(weight[labelled].max())[1])
        positive *= prior * fsum(marginal) / fsum(positive)
    return Population(marginal, positive)


def risk_of_labels(population: Population, miss_cost: float) -> Risk:
    marginal, positive = population
    total, positives = fsum(marginal), fsum(positive[positive > 0])
    error = 32 * ROUNDOFF * (total + (2 * miss_cost + 1) * positives)  # no term takes 20 operations
    terms = miss_cost * positive, marginal, -positive
    return Risk(marginal - (miss_cost + 1) * positive, miss_cost * positives, total, error, terms)


def risk_of_costs(cost: Floats, weight: Floats) -> Risk:
    underflow = np.count_nonzero(cost) * 1e-323 * max(np.abs(cost).max(), 1)  # in a weight, or in its product
    error = underflow - 32 * ROUNDOFF * fsum(cost.clip(max=0) * weight)
    terms = 0 * cost, *(a * b for a in _halves(cost) for b in _halves(weight))
    return Risk(cost * weight, 0.0, fsum(weight), error, terms)


def _halves(values: Floats) -> tuple[Floats, Floats]:
    """Of 26 bits each, so that their products are exact."""
    fraction, exponent = np.frexp(values)
    high = np.ldexp(np.rint(np.ldexp(fraction, 26)), exponent - 26)
    high = np.where(np.isfinite(high), high, values)
    return high, values - high
