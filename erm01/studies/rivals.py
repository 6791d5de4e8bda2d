"""The methods that `compare` sets against each family's exact minimiser."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from erm01_solvers.arrays import Indices

from ..estimators.impurity_stump import impurity_stump
from ..estimators.surrogate import choose_C
from ..families.classifier import Classifier
from ..families.family import Family
from ..families.linear.classifier import LinearClassifier
from ..families.linear.family import Hyperplanes
from ..families.scorecard.family import Scorecards
from ..families.stump import Stumps
from ..families.tree.family import Trees
from ..problem.checked import Problem
from ..problem.fitting.calibrated_logistic import CalibratedLogistic
from ..problem.fitting.design import Design
from ..problem.fitting.folds import DEFAULT_FOLDS, stratified_folds
from ..problem.fitting.losses import LOSSES
from ..problem.fitting.surrogate import Surrogate
from ..problem.propensity.elkan_noto import label_frequency
from .greedy_tree import greedy_tree
from .rounded_logistic import rounded_logistic

DEFAULT_FAMILIES = (Hyperplanes, Stumps)
CONSENSUS = "consensus"  # no rival, since it shares its search with the exact hyperplane


@dataclass(frozen=True)
class Rival:
    family: type[Family]  # which holds the classifiers that it fits
    fit: Callable[[Problem, Any], Classifier]  # given the family, whose options hold it too
    needs_single_sample: bool = False


def _surrogate(loss: str, risk: str, problem: Problem, family: Hyperplanes) -> Surrogate:
    included = family.included_features(problem).tolist()
    return Surrogate(loss, risk, family.max_features, family.feature_signs(problem), included)


def _tuned(loss: str, risk: str, problem: Problem, family: Hyperplanes) -> Classifier:
    surrogate = _surrogate(loss, risk, problem, family)
    C = choose_C(surrogate, problem, DEFAULT_FOLDS)
    return LinearClassifier.of(surrogate.fit(problem.X, problem.terms, C, problem.names))


def _elkan_noto(problem: Problem, family: Hyperplanes) -> Classifier:
    X, terms, signs = problem.X, problem.terms, family.feature_signs(problem)
    if family.max_features:
        naive = _surrogate("logistic", "naive", problem, family)
        X = X * naive.columns(Design(X, terms.weight), terms, C=1.0)

    def fit(rows: Indices) -> CalibratedLogistic:
        return CalibratedLogistic(signs).fit(X[rows], terms.labelled[rows], terms.weight[rows])

    level = label_frequency(X, terms, stratified_folds(terms.labelled), fit) / (1 + terms.options.miss_cost)
    rule = fit(np.arange(len(X))).rule_above(level)
    return LinearClassifier(rule.coef, rule.intercept, problem.names)


def _impurity_stump(problem: Problem, family: Stumps) -> Classifier:
    return impurity_stump(problem, family.feature_signs(problem))


RIVALS = {
    **{
        prefix + loss: Rival(Hyperplanes, partial(_tuned, loss, risk))
        for loss in LOSSES
        for prefix, risk in (("", "unbiased"), ("nn-", "non-negative"))
    },
    "naive": Rival(Hyperplanes, partial(_tuned, "logistic", "naive")),
    "elkan-noto": Rival(Hyperplanes, _elkan_noto, needs_single_sample=True),
    "impurity-stump": Rival(Stumps, _impurity_stump),
    "greedy-tree": Rival(Trees, greedy_tree),
    "rounded-logistic": Rival(Scorecards, rounded_logistic),
}
