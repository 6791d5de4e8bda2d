"""Intervals for any figure of PU rows: Clopper and Pearson's, extended to weighted rows.

Every row's weight is multiplied by an exponential variable (the Bayesian bootstrap), and one more row is
added: of those that the sample might have held, the one that moves the limit furthest. On a plain share that
is Clopper and Pearson's interval, and on a weighted count Fay and Feuer's gamma interval (1997).

The rows fall into regions, such as those that a rule calls negative and those that it calls positive.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats, Indices

from .risk import RiskTerms

DRAWS = 10_000  # which put a 95% limit within about 1% of the interval's width
UNSEEN = 3  # rows that expect so many labels get none, one time in 20
OCTAVES = 6  # rows lighter than the heaviest by more than so many halvings are drawn together


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Row(NamedTuple):
    """Its weights, as in `RiskTerms`."""

    positive: float
    marginal: float


def limits(
    terms: RiskTerms, regions: list[Flags], figures: Callable[[Floats, Floats], list[Floats]], tail: float
) -> Floats:
    """A low and a high limit for each figure, each wrong with a chance of about `tail` at most.

    `figures` takes the shares of the population that are positive and in each region, and that are in each
    region. Both have the shape (regions, draws).
    """
    random = np.random.RandomState(0)  # whose stream no release of numpy changes
    extra = random.standard_exponential(DRAWS)
    drawn = np.stack([_drawn_totals(terms, region, random) for region in regions], axis=1)
    rank = int(tail * DRAWS)
    ends = []
    for place, region in enumerate(regions):
        for row in _unseen_rows(terms, region):
            totals = drawn.copy()
            totals[:, place] += np.outer(row, extra) / terms.total
            positive, marginal = totals / totals[1].sum(axis=0)
            if terms.options.prior is not None:
                positive *= terms.options.prior / positive.sum(axis=0)
            ends.append(np.sort(figures(positive, marginal))[:, [rank, -1 - rank]])
    return spanning(ends)


def spanning(ends: list[Floats]) -> Floats:
    """Of several tables of limits, each figure's lowest and highest."""
    return np.column_stack([np.fmin.reduce(ends)[:, 0], np.fmax.reduce(ends)[:, 1]])


def lacks_propensities(terms: RiskTerms, region: Flags) -> bool:
    """Whether it has rows, and nothing says how seldom a positive among them is labelled."""
    return bool(region.any() and np.isnan(_known_propensities(terms)[region]).all())


def _drawn_totals(terms: RiskTerms, region: Flags, random: np.random.RandomState) -> Floats:
    """Its positive and its marginal weight in each draw. Rows of like weights share one gamma variable."""
    weights = np.stack([terms.positive[region], terms.marginal[region]]) / terms.total
    kinds = _octaves(weights[0]) * (OCTAVES + 2) + _octaves(weights[1])
    totals = np.zeros((2, DRAWS))
    for kind in np.unique(kinds[weights.any(axis=0)]):
        alike = weights[:, kinds == kind]
        size = alike.max(axis=0) / alike.max()
        rows = size.sum() ** 2 / (size @ size)  # as many equal ones would vary as much
        totals += np.outer(alike.sum(axis=1), random.standard_gamma(rows, DRAWS) / rows)
    return totals


def _octaves(weights: Floats) -> Indices:
    """How many halvings each lies below the heaviest. Weights of 0 are a kind of their own."""
    halvings = -np.frexp(weights / (weights.max(initial=0) or 1) / np.sqrt(2))[1]
    return np.where(weights > 0, np.minimum(halvings, OCTAVES), OCTAVES + 1)


def _unseen_rows(terms: RiskTerms, region: Flags) -> Iterator[Row]:
    """The heaviest unlabelled row and the heaviest labelled one that the region might have held."""
    heaviest = float(terms.marginal.max())
    yield Row(0, float(terms.marginal.max(where=~terms.labelled, initial=0)) or heaviest)
    # Seen `UNSEEN` times over, a row of this weight already makes the whole region positive.
    most = heaviest + float(terms.marginal[region].sum()) / UNSEEN
    if terms.options.sampling != "single":
        row = _heaviest_of(terms, terms.labelled)
    elif lacks_propensities(terms, region):
        row = Row(most, heaviest)
    elif hidden := _heaviest_hidden(terms, region):
        row = max(hidden, _heaviest_of(terms, region))
    else:
        row = _heaviest_of(terms, terms.labelled)
    yield row if terms.options.prior is not None else Row(min(row.positive, most), row.marginal)


def _heaviest_of(terms: RiskTerms, rows: Flags) -> Row:
    heaviest = (terms.positive * rows).argmax()
    return Row(terms.positive[heaviest] * rows[heaviest], terms.marginal[heaviest])


def _heaviest_hidden(terms: RiskTerms, region: Flags) -> Row | None:
    """What a label would weigh among the unlabelled rows that could best hide positives.

    It is the mean over as many as could all be positive and yet show no label, so that one row of a tiny
    propensity, which hides one positive at most, does not decide it.
    """
    chance, weight = _known_propensities(terms), terms.weight
    if not (hiding := region & ~terms.labelled & (chance < 1)).any():
        return None
    if (cap := weight[terms.labelled].max()) < weight[~terms.labelled].min():
        weight = np.minimum(weight, cap)  # the weights follow the label, as when unlabelled rows are thinned
    chance, weight = chance[hiding], weight[hiding]
    order = np.argsort(chance / weight)
    worst = order[: np.searchsorted(chance[order].cumsum(), UNSEEN) + 1]
    return Row(float(weight[worst].sum()) / float(chance[worst].sum()), float(weight[worst].mean()))


def _known_propensities(terms: RiskTerms) -> Floats:
    """NaN where an unlabelled row has none, since the risk never reads those."""
    labelled = terms.labelled
    if terms.options.prior is not None:
        return np.full(len(labelled), terms.weight[labelled].sum() / terms.total_positive)
    chance = terms.options.propensity
    known = (chance > 0) & (chance <= 1)
    # Labelled rows of a propensity below 1 have unlabelled twins. Without any, one value is a placeholder.
    values = np.unique(chance[known & ~labelled])
    if len(values) == 1 and (labelled & (chance < 1) & (chance != values[0])).any():
        known = labelled
    return np.where(known, chance, np.nan)
