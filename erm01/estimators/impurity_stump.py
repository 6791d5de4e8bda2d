"""The stump that a decision tree would choose, with the rows weighted for PU data."""

from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats
from erm01_solvers.sweep import between

from ..classifiers import Classifier, Stump
from ..problem import Problem
from ..risk import RiskTerms
from .base import RuleClassifier


class ImpurityStumpClassifier(RuleClassifier):
    """The split of least weighted Gini impurity, with each side called by its majority.

    A labelled row stands for 1 / propensity positives, and a positive weighs `miss_cost`. The parameters
    and attributes are those of `ExactPUClassifier`, without the search options and `result_`.
    """

    def __init__(
        self,
        *,
        propensity: float | str | None = None,
        propensity_features: Any = None,
        prior: float | None = None,
        sampling: str = "single",
        miss_cost: float = 1,
        pos_label: Any = None,
        encode: bool = False,
    ) -> None:
        self.propensity = propensity
        self.propensity_features = propensity_features
        self.prior = prior
        self.sampling = sampling
        self.miss_cost = miss_cost
        self.pos_label = pos_label
        self.encode = encode

    def _fit_rule(self, problem: Problem) -> Classifier:
        return impurity_stump(problem)


def impurity_stump(problem: Problem) -> Stump:
    splits = [_purest_split(values, problem.terms) for values in problem.X.T]
    impurities = np.array([impurity for impurity, _ in splits])
    column = _first_least(impurities, problem.terms.total)
    threshold = splits[column][1]
    above, cost = problem.X[:, column] > threshold, problem.terms.cost
    positive_above, positive_below = bool(cost[above].sum() < 0), bool(cost[~above].sum() < 0)
    if positive_above == positive_below:
        column, threshold = 0, -np.inf
    return Stump(column, threshold, positive_above, problem.X.shape[1], problem.names)


def _purest_split(values: Floats, terms: RiskTerms) -> tuple[float, float]:
    """The least impurity in one column, and its threshold."""
    order = np.argsort(values)
    weight = terms.marginal + (terms.missed - terms.positive)
    values, positive, mass = values[order], np.cumsum(terms.missed[order]), np.cumsum(weight[order])
    steps = np.flatnonzero(values[:-1] < values[1:])
    if not len(steps):
        return np.inf, -np.inf
    below = positive[steps], mass[steps]
    impurities = _gini(*below) + _gini(positive[-1] - below[0], mass[-1] - below[1])
    best = _first_least(impurities, terms.total)
    return impurities[best], between(values[steps[best]], values[steps[best] + 1])


def _gini(positive: Floats, mass: Floats) -> Floats:
    # An estimated share above 1 would give a negative impurity, and so reward cutting off one labelled row.
    share = np.divide(positive, mass, out=np.ones(len(mass)), where=positive < mass)
    return mass * share * (1 - share)


def _first_least(impurities: Floats, total: float) -> int:
    """Rounding must not decide a tie, or the order of the rows would."""
    return int(np.argmax(impurities <= impurities.min() + 1e-12 * total))
