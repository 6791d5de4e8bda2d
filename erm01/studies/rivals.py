"""The methods that `compare` sets against each family's exact minimiser."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from ..classifiers import Classifier
from ..estimators.impurity_stump import impurity_stump
from ..estimators.surrogate import choose_C
from ..fitting.calibrated_logistic import CalibratedLogistic
from ..fitting.folds import DEFAULT_FOLDS
from ..fitting.losses import LOSSES
from ..fitting.surrogate import Surrogate
from ..problem import Problem
from ..propensity.elkan_noto import default_label_frequency


@dataclass(frozen=True)
class Rival:
    family: str  # which holds the classifiers that it fits
    fit: Callable[[Problem], Classifier]
    needs_single_sample: bool = False


def _tuned(surrogate: Surrogate, problem: Problem) -> Classifier:
    return surrogate.fit(problem.X, problem.terms, choose_C(surrogate, problem, DEFAULT_FOLDS), problem.names)


def _elkan_noto(problem: Problem) -> Classifier:
    model = CalibratedLogistic().fit(problem.X, problem.terms.labelled, problem.terms.weight)
    level = default_label_frequency(problem.X, problem.terms) / (1 + problem.terms.options.miss_cost)
    return replace(model.rule_above(level), feature_names=problem.names)


RIVALS = {
    **{
        prefix + loss: Rival("linear", partial(_tuned, Surrogate(loss, risk)))
        for loss in LOSSES
        for prefix, risk in (("", "unbiased"), ("nn-", "non-negative"))
    },
    "naive": Rival("linear", partial(_tuned, Surrogate("logistic", "naive"))),
    "elkan-noto": Rival("linear", _elkan_noto, needs_single_sample=True),
    "impurity-stump": Rival("stump", impurity_stump),
}
