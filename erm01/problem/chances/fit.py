"""Rising chances for a few ordered cells, from each one's share of the positives and of the population.

A cell of chance p holds labelled and unlabelled rows in the ratio of p to 1 - propensity * p, times a known
factor. That likelihood keeps p within (0, 1), which the plain ratio of the two shares does not.
"""

from dataclasses import dataclass
from math import sqrt, tanh

import numpy as np

from erm01_solvers.arrays import Floats

from .rows import Shares

MOST_STEPS, MOST_HALVINGS, SETTLED = 60, 30, 1e-9
MOST_LOG_ODDS = 20.0  # so that a chance never rounds to 0 or 1
LEAST_PRIOR = 1e-8
NOISE_SHARE = 0.55  # of what a search finds in pure noise, the part that it still finds beside a signal
EXPLAINED_ERRORS = 3  # so many standard errors may come from chance
RIDGE = 1e-9  # keeps a step defined where all chances near 0 or 1


@dataclass(frozen=True)
class Evidence:
    """The effective counts of each cell."""

    labelled: Floats
    unlabelled: Floats
    population: Floats  # its share
    prior: float
    propensity: float
    odds: float  # of a row being labelled, for each unit of p / (1 - propensity * p)

    @classmethod
    def of(cls, shares: Shares, positive: Floats, marginal: Floats, freedom: float) -> "Evidence":
        # Under per-row propensities, the rest is what a labelling at their mean would leave unlabelled.
        labelled_share = min(shares.propensity * shares.prior, 1 - LEAST_PRIOR)
        rest = (marginal - labelled_share * positive) / (1 - labelled_share)
        labelled, unlabelled = shares.labelled_count, max(shares.unlabelled_count, LEAST_PRIOR)
        odds = labelled / unlabelled * (1 - labelled_share) / max(shares.prior, LEAST_PRIOR)
        prior = min(max(_possible_prior(shares, positive, marginal, freedom), LEAST_PRIOR), 1 - LEAST_PRIOR)
        return cls(labelled * positive, unlabelled * rest, marginal, prior, shares.propensity, odds)

    def log_likelihood(self, log_odds: Floats) -> float:
        odds = self._odds_of_label(log_odds)
        return float(self.labelled @ np.log(odds) - (self.labelled + self.unlabelled) @ np.log1p(odds))

    def slope_and_information(self, log_odds: Floats) -> tuple[Floats, Floats]:
        odds, rows = self._odds_of_label(log_odds), self.labelled + self.unlabelled
        share, rate = odds / (1 + odds), 1 / (1 + (1 - self.propensity) * np.exp(log_odds))
        information = np.maximum(rows, self.labelled) * share / (1 + odds) * rate**2
        return (self.labelled - rows * share) * rate, information

    def _odds_of_label(self, log_odds: Floats) -> Floats:
        return self.odds / (np.exp(-log_odds) + (1 - self.propensity))


def _possible_prior(shares: Shares, positive: Floats, marginal: Floats, freedom: float) -> float:
    """Too small a propensity puts more positives than rows into the top cells. No other cell gets those."""
    above, rows = positive[::-1].cumsum(), marginal[::-1].cumsum()
    excess = shares.prior * above - rows
    error = shares.prior * np.sqrt(above * (1 - shares.propensity) / shares.labelled_count)
    overfitted = (
        shares.prior * freedom / shares.labelled_count
    )  # a search gathers so many labels from elsewhere
    if (excess <= EXPLAINED_ERRORS * error + overfitted).all():
        return shares.prior
    return float(np.min(rows + shares.prior * (above[-1] - above), initial=shares.prior))


def rising_chances(evidence: Evidence, penalty: Floats, freedom: float) -> Floats:
    """They average to the prior. `penalty` is the precision matrix of a prior belief about the log odds.

    A search finds some contrast even in noise: about `freedom`, as a likelihood ratio statistic. So the
    log odds shrink, the more the nearer that comes to the contrast found.
    """
    flat = np.full(len(penalty), np.log(evidence.prior / (1 - evidence.prior)))
    log_odds = _most_likely(evidence, penalty, flat.clip(max=0))
    contrast = 2 * (evidence.log_likelihood(log_odds) - evidence.log_likelihood(flat))
    kept = _kept(contrast, freedom)
    information = evidence.slope_and_information(log_odds)[1] + np.diag(penalty).min() / 1000 + RIDGE
    return _at_prior(kept * _pooled(log_odds, information), evidence)


def _kept(contrast: float, freedom: float) -> float:
    """Little of a contrast that noise could have made, and of a clear one all but the part that it did."""
    if contrast <= SETTLED or not freedom:
        return float(contrast > SETTLED)
    is_real = (1 + tanh((contrast - freedom) / (2 * sqrt(freedom)))) / 2
    return is_real * contrast / (contrast + NOISE_SHARE * freedom)


def _most_likely(evidence: Evidence, penalty: Floats, log_odds: Floats) -> Floats:
    """By Fisher's scoring."""

    def merit(log_odds: Floats) -> float:
        return evidence.log_likelihood(log_odds) - float(log_odds @ penalty @ log_odds) / 2

    best = merit(log_odds)
    for _ in range(MOST_STEPS):
        slope, information = evidence.slope_and_information(log_odds)
        step = np.linalg.solve(penalty + np.diag(information + RIDGE), slope - penalty @ log_odds)
        for halvings in range(MOST_HALVINGS):
            trial = (log_odds + step / 2**halvings).clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)
            if (gain := merit(trial) - best) >= -SETTLED:
                log_odds, best = trial, best + gain
                break
        if gain < SETTLED:
            break
    return log_odds


def _pooled(values: Floats, weights: Floats) -> Floats:
    """Isotonic regression. scipy's would double the time that a command takes to start."""
    blocks: list[tuple[float, float, int]] = []
    for value, weight in zip(values.tolist(), weights.tolist(), strict=True):
        size = 1
        while blocks and blocks[-1][0] > value:
            last, last_weight, last_size = blocks.pop()
            weight, size = weight + last_weight, size + last_size
            value += (last - value) * last_weight / weight
        blocks.append((value, weight, size))
    return np.repeat([block[0] for block in blocks], [block[2] for block in blocks])


def _at_prior(log_odds: Floats, evidence: Evidence) -> Floats:
    """The chances, once one shift of their log odds has made their mean the prior."""
    low, high = -2 * MOST_LOG_ODDS, 2 * MOST_LOG_ODDS
    while high - low > SETTLED:
        shift = (low + high) / 2
        chances = 1 / (1 + np.exp(-log_odds - shift))
        low, high = (shift, high) if chances @ evidence.population < evidence.prior else (low, shift)
    return chances
