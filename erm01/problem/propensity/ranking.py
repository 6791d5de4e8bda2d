"""Ranks rows by their chance of a label, with a model that never saw their own labels."""

from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import rankdata
from sklearn.ensemble import RandomForestClassifier

from erm01_solvers.arrays import Flags, Floats, Indices

from ..fitting.design import Design
from ..fitting.objective import SurrogateRisk, ridge_penalty
from ..risk import RiskTerms
from .clock import Clock

FOLDS = 5
TREES = 30
MOST_ROWS = 100_000
MOST_FITTED = 2_500  # labelled rows, and as many unlabelled ones


class Ranker:
    """A random sample of the rows, in random order. Long tables are cut to `MOST_ROWS`."""

    def __init__(self, X: Floats, terms: RiskTerms) -> None:
        rows = np.random.RandomState(0).permutation(len(X))[:MOST_ROWS]  # a stream that numpy never changes
        self.terms = terms.subset(rows)
        self._rows = Design(X[rows], np.ones(len(rows))).rows
        # Weights may be counts, with a row for each label of one X. Each would give the other's label away.
        self._first_twin = _first_twins(X[rows]) if np.ptp(terms.weight) else np.arange(len(rows))

    def folds(self, stratified: bool) -> Indices:
        """Each row's fold. Unless they are stratified, they do not depend on the labels."""
        leaders, leader = np.unique(self._first_twin, return_inverse=True)
        kind = self.terms.labelled[leaders] & stratified
        return rankdata(kind, method="ordinal").astype(np.intp)[leader] % FOLDS

    def scores(self, fitted: Flags, held: Flags, clock: Clock, words: str) -> Floats:
        """Of the held rows. They rise with the chance of a label."""
        labelled, weight = self.terms.labelled, self.terms.weight
        kinds = [np.flatnonzero(fitted & (labelled == kind))[:MOST_FITTED] for kind in (False, True)]
        if not (held.any() and all(map(len, kinds))):
            return np.zeros(np.count_nonzero(held))
        rows = np.concatenate(kinds)
        # Each kind has a mean weight of 1: its total moves every chance, but hardly their order.
        relative = np.concatenate([weight[kind] / weight[kind].mean() for kind in kinds])
        fit = partial(_chances, self._rows[rows], labelled[rows], relative, self._rows[held])
        return clock.step(words, fit, work=1000 * self._rows.size)

    def ranks(self, scores: Floats, rows: Flags) -> Floats:
        """For each of those rows, the share of their weight that scores higher. Ties stay in random order."""
        order, weight = np.argsort(-scores, kind="stable"), self.terms.weight[rows]
        part = weight[order] / weight.sum()
        return (part.cumsum() - part / 2)[np.argsort(order)]


def _first_twins(X: Floats) -> Indices:
    _, first, twins = np.unique(X, axis=0, return_index=True, return_inverse=True)
    return first[twins]


def _chances(rows: Floats, labelled: Flags, weight: Floats, others: Floats) -> Floats:
    """The mean of a forest, which finds any shape, and a logistic regression, which needs few rows."""
    leaf = max(3, int(np.sqrt(len(rows)) / 4))
    forest = RandomForestClassifier(TREES, min_samples_leaf=leaf, random_state=0).fit(rows, labelled, weight)
    risk = SurrogateRisk(rows, weight * labelled, weight * ~labelled, ridge_penalty(rows, C=0.3))
    direction = minimize(risk.value, np.zeros(rows.shape[1]), jac=risk.gradient, method="L-BFGS-B").x
    return (forest.predict_proba(others)[:, 1] + expit(others @ direction)) / 2
