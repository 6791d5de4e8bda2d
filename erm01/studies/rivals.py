"""The methods that `compare` sets against each family's exact minimiser."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from erm01_solvers.arrays import Indices

from ..classifiers import Classifier
from ..estimators.impurity_stump import impurity_stump
from ..estimators.surrogate import choose_C
from ..families.search_options import SearchOptions
from ..families.signs import column_signs
from ..fitting.calibrated_logistic import CalibratedLogistic
from ..fitting.design import Design
from ..fitting.folds import DEFAULT_FOLDS, stratified_folds
from ..fitting.losses import LOSSES
from ..fitting.surrogate import Surrogate
from ..problem import Problem
from ..propensity.elkan_noto import label_frequency
from .greedy_tree import greedy_tree
from .rounded_logistic import rounded_logistic

DEFAULT_FAMILIES = ("linear", "stump")
ONE_COLUMN = ("stump",)  # families that every `max_features` leaves as they are
CONSENSUS = "consensus"  # no rival, since it shares its search with the exact hyperplane


@dataclass(frozen=True)
class Rival:
    family: str  # which holds the classifiers that it fits
    fit: Callable[[Problem, SearchOptions], Classifier]  # within the options' limits on that family
    needs_single_sample: bool = False


def _tuned(loss: str, risk: str, problem: Problem, search: SearchOptions) -> Classifier:
    surrogate = Surrogate(loss, risk, search.max_features, column_signs(problem, search.signs))
    return surrogate.fit(problem.X, problem.terms, choose_C(surrogate, problem, DEFAULT_FOLDS), problem.names)


def _elkan_noto(problem: Problem, search: SearchOptions) -> Classifier:
    X, terms, signs = problem.X, problem.terms, column_signs(problem, search.signs)
    if search.max_features:
        naive = Surrogate("logistic", "naive", search.max_features, signs)
        X = X * naive.columns(Design(X, terms.weight), terms, C=1.0)

    def fit(rows: Indices) -> CalibratedLogistic:
        return CalibratedLogistic(signs).fit(X[rows], terms.labelled[rows], terms.weight[rows])

    level = label_frequency(X, terms, stratified_folds(terms.labelled), fit) / (1 + terms.options.miss_cost)
    return replace(fit(np.arange(len(X))).rule_above(level), feature_names=problem.names)


def _impurity_stump(problem: Problem, search: SearchOptions) -> Classifier:
    return impurity_stump(problem, column_signs(problem, search.signs))


RIVALS = {
    **{
        prefix + loss: Rival("linear", partial(_tuned, loss, risk))
        for loss in LOSSES
        for prefix, risk in (("", "unbiased"), ("nn-", "non-negative"))
    },
    "naive": Rival("linear", partial(_tuned, "logistic", "naive")),
    "elkan-noto": Rival("linear", _elkan_noto, needs_single_sample=True),
    "impurity-stump": Rival("stump", _impurity_stump),
    "greedy-tree": Rival("tree", greedy_tree),
    "rounded-logistic": Rival("scorecard", rounded_logistic),
}
