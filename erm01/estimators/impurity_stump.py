"""The stump that a decision tree would choose, with the rows weighted for PU data."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats, Indices
from erm01_solvers.sweep import between

from ..families.classifier import Classifier, held_to_objective
from ..families.signs import checked_signs, feature_signs
from ..families.stump import Stump
from ..problem.checked import Problem
from ..problem.risk import RiskTerms
from .rule import RuleClassifier


class ImpurityStumpClassifier(RuleClassifier):
    """The split of least weighted Gini impurity, with each side called by its majority.

    A labelled row stands for 1 / propensity positives, and a positive weighs `miss_cost`. A side's share of
    positives is capped at 1. The parameters and attributes are those of `ExactPUClassifier`, without
    `result_`; its only search option is `signs`.
    """

    def __init__(
        self,
        *,
        propensity: float | str | None = None,
        propensity_features: Any = None,
        prior: float | None = None,
        sampling: str = "single",
        miss_cost: float = 1,
        budget: float | None = None,
        min_recall: float | None = None,
        objective: str = "risk",
        pos_label: Any = None,
        encode: bool = False,
        missing: Any = None,
        lenient: bool = False,
        signs: Mapping[Any, int] | None = None,
    ) -> None:
        self.propensity = propensity
        self.propensity_features = propensity_features
        self.prior = prior
        self.sampling = sampling
        self.miss_cost = miss_cost
        self.budget = budget
        self.min_recall = min_recall
        self.objective = objective
        self.pos_label = pos_label
        self.encode = encode
        self.missing = missing
        self.lenient = lenient
        self.signs = signs

    def _fit_rule(self, problem: Problem) -> Classifier:
        return impurity_stump(problem, feature_signs(problem, checked_signs(self.signs)))


def impurity_stump(problem: Problem, signs: Indices) -> Stump:
    return held_to_objective(_purest_stump(problem.for_ranking(), signs), problem)


def _purest_stump(problem: Problem, signs: Indices) -> Stump:
    splits = [_purest_split(problem.X[:, j], problem.terms, sign) for j, sign in enumerate(signs.tolist())]
    impurities = np.array([impurity for impurity, _ in splits])
    column = _first_least(impurities, problem.terms.total)
    threshold = splits[column][1]
    above, cost = problem.X[:, column] > threshold, problem.terms.cost
    positive_above, positive_below = bool(cost[above].sum() < 0), bool(cost[~above].sum() < 0)
    if positive_above == positive_below:
        column, threshold = 0, -np.inf
    elif threshold == -np.inf or signs[column] == (-1 if positive_above else 1):  # the latter, by rounding
        column, threshold, positive_above = 0, -np.inf, bool(cost.sum() < 0)
    return Stump(column, threshold, positive_above, problem.X.shape[1], problem.names)


def _purest_split(values: Floats, terms: RiskTerms, sign: int) -> tuple[float, float]:
    """The least impurity in one column, and its threshold. The positives' share must follow any sign."""
    order = np.argsort(values)
    weight = terms.marginal + (terms.missed - terms.positive)
    values, positive, mass = values[order], np.cumsum(terms.missed[order]), np.cumsum(weight[order])
    steps = np.flatnonzero(values[:-1] < values[1:])
    below, above = (positive[steps], mass[steps]), (positive[-1] - positive[steps], mass[-1] - mass[steps])
    allowed = sign * (_share(*above) - _share(*below)) >= 0
    if not allowed.any():
        return np.inf, -np.inf
    impurities = np.where(allowed, _gini(*below) + _gini(*above), np.inf)
    best = _first_least(impurities, terms.total)
    return impurities[best], between(values[steps[best]], values[steps[best] + 1])


def _share(positive: Floats, mass: Floats) -> Floats:
    # An estimated share above 1 would give a negative impurity, and so reward cutting off one labelled row.
    return np.divide(positive, mass, out=np.ones(len(mass)), where=positive < mass)


def _gini(positive: Floats, mass: Floats) -> Floats:
    share = _share(positive, mass)
    return mass * share * (1 - share)


def _first_least(impurities: Floats, total: float) -> int:
    """Rounding must not decide a tie, or the order of the rows would."""
    return int(np.argmax(impurities <= impurities.min() + 1e-12 * total))
