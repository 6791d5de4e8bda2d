"""The unbiased 0-1 risks of PU learning, as one signed cost per row."""

import warnings
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from .errors import InputError, PUWarning
from .inputs import as_labels, as_row_values, require_length

SAMPLINGS = ("single", "case-control")
HEAVY_ROWS = 3


@dataclass(frozen=True)
class RiskTerms:
    """risk(g) = sum(positive * (1 - 2 g) + marginal * g) / total.

    Equations 7, 9 and 10 of Coudray et al. (2023) and the case-control risk all have this form.
    """

    labelled: Flags
    positive: Floats  # how many positives each row stands for
    marginal: Floats  # its weight as a draw from the whole population

    @property
    def total(self) -> float:
        return float(self.marginal.sum())

    @property
    def cost(self) -> Floats:
        """What calling each row positive adds to total * risk."""
        return self.marginal - 2 * self.positive

    def risk(self, predictions: Flags) -> float:
        return float(np.where(predictions, self.marginal - self.positive, self.positive).sum() / self.total)

    def risk_at_cost(self, cost: float) -> float:
        return float((self.positive.sum() + cost) / self.total)


def sar_risk(
    predictions: Any,
    s: Any,
    *,
    propensity: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
) -> float:
    """The unbiased estimate of the predictions' true error. It may be negative.

    The options are those of `solve`.
    """
    terms = risk_terms(s, propensity=propensity, prior=prior, sampling=sampling, sample_weight=sample_weight)
    called_positive = as_labels(predictions, "predictions")
    require_length(len(called_positive), len(terms.labelled), "predictions", "s")
    return terms.risk(called_positive)


def risk_terms(
    s: Any,
    *,
    propensity: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
) -> RiskTerms:
    if sampling not in SAMPLINGS:
        raise InputError(f"sampling is {sampling!r}; use 'single' or 'case-control'.")
    if propensity is None and prior is None:
        raise InputError(
            "Give a propensity (the chance that a positive is labelled; 1 for fully labelled data) "
            "or a prior (the share of positives)."
        )
    if propensity is not None and prior is not None:
        raise InputError("Both a propensity and a prior were given; give only one.")
    labelled = as_labels(s)
    weight = _weights(sample_weight, len(labelled))
    if prior is not None:
        return _terms_from_prior(labelled, weight, prior, sampling)
    if sampling == "case-control":
        raise InputError("Case-control sampling has no propensity; give a prior in its place.")
    return _terms_from_propensity(labelled, weight, propensity)


def warn_of_doubts(terms: RiskTerms, prior: float | None, sampling: str) -> None:
    for doubt in _doubts(terms, prior, sampling):
        warnings.warn(doubt, PUWarning, stacklevel=3)


def _weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    weight = as_row_values(sample_weight, rows, "sample_weight")
    bad = ~(np.isfinite(weight) & (weight >= 0))
    if bad.any():
        row = bad.argmax()
        raise InputError(f"sample_weight, row {row} is {weight[row]}; use a finite number, 0 or more.")
    if not weight.any():
        raise InputError("Every sample_weight is zero; give at least one row a positive weight.")
    # A power of two changes no risk, and keeps sums of extreme weights finite.
    exponent = np.frexp(weight.max())[1]
    return np.ldexp(weight, -exponent) if abs(exponent) > 64 else weight


def _terms_from_propensity(labelled: Flags, weight: Floats, propensity: Any) -> RiskTerms:
    chance = as_row_values(propensity, len(labelled), "propensity")
    valid = (chance > 0) & (chance <= 1)
    if np.ndim(propensity) == 0 and not valid[0]:
        raise InputError(f"propensity is {propensity!r}; use a number in (0, 1], or one for each row.")
    if (bad := labelled & ~valid).any():
        row = bad.argmax()
        shown = "missing" if np.isnan(chance[row]) else chance[row]
        raise InputError(f"propensity, row {row} is {shown}, and the row is labelled; give it one in (0, 1].")
    if (tiny := labelled & (chance < 1e-200)).any():
        row = tiny.argmax()
        raise InputError(f"propensity, row {row} is {chance[row]}, too small to weigh by; drop the row.")
    return RiskTerms(labelled, np.divide(weight, chance, out=np.zeros(len(weight)), where=labelled), weight)


def _terms_from_prior(labelled: Flags, weight: Floats, prior: float, sampling: str) -> RiskTerms:
    if not (isinstance(prior, Real) and 0 < prior <= 1):
        raise InputError(f"prior is {prior!r}; use the share of positives, a number in (0, 1].")
    labelled_weight = weight * labelled
    if not labelled_weight.any():
        raise InputError("A prior needs a labelled row to show where positives lie; label at least one in s.")
    marginal = weight if sampling == "single" else weight - labelled_weight
    if not marginal.any():
        raise InputError("Case-control sampling needs unlabelled rows; add a sample of the whole population.")
    positive = labelled_weight * (float(prior) * marginal.sum() / labelled_weight.sum())
    return RiskTerms(labelled, positive, marginal)


def _doubts(terms: RiskTerms, prior: float | None, sampling: str) -> list[str]:
    mass = terms.positive[terms.positive > 0]
    if not len(mass):
        return ["No row is labelled, so the best classifier calls every row negative."]
    doubts = []
    implied_prior = mass.sum() / terms.total
    labelled_share = terms.marginal[terms.labelled].sum() / terms.total
    if prior is None and implied_prior > 1 + 1e-9:
        doubts.append(
            f"mean(s / propensity) is {implied_prior:.4g}, but it estimates the share of positives, "
            "which is at most 1. The propensities may be too small."
        )
    if prior is not None and sampling == "single" and prior < labelled_share - 1e-9:
        doubts.append(
            f"The prior {prior:.4g} is below the labelled share {labelled_share:.4g}, though every labelled "
            "row is positive. Raise it, or use case-control sampling if the labelled rows were drawn apart."
        )
    for kind, weights in (("labelled weight", mass), ("sample weight", terms.marginal[terms.marginal > 0])):
        if len(weights) and (share := _share_of_heavy_rows(weights)) > 0.5:
            return [*doubts, f"A few weights dominate: {HEAVY_ROWS} rows or fewer hold {share:.0%} of the "
                    f"{kind}, so the risk is a noisy estimate."]  # fmt: skip
    return doubts


def _share_of_heavy_rows(weights: Floats) -> float:
    """The share of the few largest weights, counting those ten times the rest's mean or more."""
    few = min(HEAVY_ROWS, len(weights) // 2)
    if not few:
        return 0.0
    ordered = np.partition(weights, -few)
    largest = ordered[-few:]
    return float(largest[largest >= 10 * ordered[:-few].mean()].sum() / weights.sum())
