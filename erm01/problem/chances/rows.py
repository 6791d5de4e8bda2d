"""What the chances are estimated from: each training row's place under the rule, and its weights."""

from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..risk import RiskTerms

STAND_IN_PRIOR = 1e-3  # for a lift under case-control sampling, where it caps no lift that rows can show


class PlacedRows(NamedTuple):
    """A place is a score, or the rank of a leaf. The weights are those of `RiskTerms`."""

    places: Floats
    labelled: Flags
    positive: Floats
    weight: Floats
    is_single: bool  # whether the labelled rows are draws from the whole population too
    has_prior: bool  # otherwise `positive` is known only up to a factor

    @classmethod
    def of(cls, places: Floats, terms: RiskTerms) -> "PlacedRows":
        """With copies of the arrays that may be the caller's own, since it may change them later."""
        options = terms.options
        is_single, has_prior = options.sampling == "single", not options.lacks_labelling
        return cls(places, terms.labelled.copy(), terms.positive, terms.weight.copy(), is_single, has_prior)


class Shares(NamedTuple):
    """Each row's share of the positives and of the population, and what those say as counts of rows.

    Weights make a sample as noisy as a smaller one, so each count is Kish's effective one.
    """

    positive: Floats
    marginal: Floats
    draws: Floats  # how many rows each one stands for
    prior: float
    propensity: float  # of the positives in the population's rows, the share that is labelled
    labelled_count: float
    unlabelled_count: float

    @classmethod
    def of(cls, rows: PlacedRows) -> "Shares":
        labelled, draws = rows.labelled, _draws(rows.weight)
        marginal = rows.weight if rows.is_single else rows.weight * ~labelled
        prior = float(rows.positive.sum() / marginal.sum())
        if not (rows.is_single or rows.has_prior):
            prior = STAND_IN_PRIOR
        positive, marginal = rows.positive / rows.positive.sum(), marginal / marginal.sum()
        labelled_share = float(marginal @ labelled)
        return cls(
            positive,
            marginal,
            draws,
            prior,
            min(labelled_share / prior, 1),
            _effective_count(positive, draws),
            _effective_count(marginal * ~labelled, draws),
        )


def _draws(weight: Floats) -> Floats:
    """Weights that are whole multiples of the least count as repeated rows, as scikit-learn expects."""
    with np.errstate(over="ignore"):
        multiples = weight / weight.min()
    are_counts = multiples.max() < 2**32 and (multiples == np.rint(multiples)).all()
    return multiples if are_counts else np.ones(len(weight))


def _effective_count(shares: Floats, draws: Floats) -> float:
    squares = float(shares @ (shares / draws))
    return float(shares.sum()) ** 2 / squares if squares else 0.0
