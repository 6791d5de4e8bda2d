"""The priors that the labels allow, where every positive has the same chance c of a label.

Every labelled row is positive, so the prior is at least the labelled share. And no row's chance of a label
exceeds c, so the labelled share of the likeliest rows bounds c from below, and the prior from above.

Each fold is ranked by a model of the earlier folds alone. Given those, its labels are still independent
draws, and so the count of labels among the rows picked is at most binomial. Ranking each fold by all the
others would tie the labels together, and void that.
"""

from contextlib import suppress

import numpy as np

from erm01_solvers.arrays import Flags
from erm01_solvers.search.control import Stopped

from ..intervals import limits
from ..risk import RiskTerms
from .clock import Clock
from .ranking import FOLDS, Ranker

# The chances that each bound fails. Together they are one tail of a 95% interval.
PROPENSITY_TAIL, SHARE_TAIL = 0.02, 0.005
FEWEST_ROWS = 10


def highest_prior(ranker: Ranker, terms: RiskTerms, clock: Clock) -> float:
    """At a stop, it comes from the folds that were done. `terms` has all rows, at a propensity of 1."""
    folds = ranker.folds(stratified=False)
    ranks = np.ones(len(folds))
    with suppress(Stopped):
        for fold in range(1, FOLDS):
            held, words = folds == fold, f"the prior's range, fold {fold} of {FOLDS - 1}"
            ranks[held] = ranker.ranks(ranker.scores(folds < fold, held, clock, words), held)
    # The likeliest half, quarter and so on each give a bound, and share the doubt (Bonferroni).
    tops = [ranks < 0.5**halvings for halvings in range(1, int(np.log2(len(ranks) / FEWEST_ROWS)) + 1)]
    bounds = [_labelled_share(ranker.terms, top, PROPENSITY_TAIL / len(tops))[0] for top in tops if top.any()]
    most_labelled = _labelled_share(terms, np.ones_like(terms.labelled), SHARE_TAIL)[1]
    return most_labelled / max([most_labelled, *bounds])


def _labelled_share(terms: RiskTerms, rows: Flags, tail: float) -> list[float]:
    """Its low and its high limit, among those rows."""
    return limits(terms, [rows], lambda labelled, marginal: [labelled[0] / marginal[0]], tail)[0].tolist()
