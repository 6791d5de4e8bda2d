"""The method "auto": the level at which the chance of a label stops rising.

With the rows ranked out of fold, and z the normal score of a rank, that chance is c * sigmoid(a * (z - b)).
The sigmoid is the chance of being positive, and so its mean is the prior. Few rows lie on the plateau, so
the best-fitting c jumps about. So the estimate is the posterior median, over a grid of a and b.
"""

from contextlib import suppress

import numpy as np
from scipy.special import expit, ndtri, xlog1py, xlogy

from erm01_solvers.arrays import Flags, Floats
from erm01_solvers.search.control import Stopped

from .clock import Clock
from .ranking import FOLDS, Ranker

SLOPES = np.geomspace(0.5, 30, 16)
MIDPOINTS = np.linspace(-4, 6, 501)
BINS = 60
STRAYS = 0.01  # the share of the positives that may lie anywhere, so that a few do not flatten the curve


def plateau(ranker: Ranker, clock: Clock) -> float:
    """At a stop, it comes from the folds that were done. With none it is 1."""
    folds = ranker.folds(stratified=True)
    scores = np.full(len(folds), np.nan)
    with suppress(Stopped):
        for fold in range(FOLDS):
            held = folds == fold
            scores[held] = ranker.scores(~held, held, clock, f"fold {fold + 1} of {FOLDS}")
    done = ~np.isnan(scores)
    labelled = ranker.terms.labelled[done]
    if labelled.all() or not labelled.any():
        return 1.0
    z = -ndtri(np.clip(ranker.ranks(scores[done], done), 1e-6, 1 - 1e-6))
    return _posterior_median(z, labelled, _as_counts(ranker.terms.weight[done], labelled))


def _as_counts(weight: Floats, labelled: Flags) -> Floats:
    """Scaled to the number of equal rows that would tell as much of the labelled share."""
    part = weight / weight.sum()
    share = part @ labelled
    return part * share * (1 - share) / (part**2 @ (labelled - share) ** 2)


def _posterior_median(scores: Floats, labelled: Flags, count: Floats) -> float:
    rows, hits, summed = (np.histogram(scores, BINS, weights=count * x)[0] for x in (1, labelled, scores))
    rows, hits, z = rows[rows > 0], hits[rows > 0], summed[rows > 0] / rows[rows > 0]
    positive = expit(SLOPES[:, None, None] * (z - MIDPOINTS[:, None]))
    prior = np.maximum(positive @ rows / rows.sum(), 1e-12)
    propensity = np.minimum(hits.sum() / rows.sum() / prior, 1)
    chance = propensity[..., None] * ((1 - STRAYS) * positive + STRAYS * prior[..., None])
    chance = np.minimum(chance, 1 - 1e-12)
    fit = (xlogy(hits, chance) + xlog1py(rows - hits, -chance)).sum(axis=-1)
    # Beforehand, the prior has the density 2 (1 - prior): positives are more often the minority.
    belief = np.abs(np.gradient((1 - prior) ** 2, axis=1))
    posterior = np.maximum(belief, 1e-300) * np.exp(fit - fit.max())
    return float(np.quantile(propensity, 0.5, weights=posterior, method="inverted_cdf"))
