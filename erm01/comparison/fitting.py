"""Each method as a function from a sample to a hyperplane or a stump."""

import warnings
from dataclasses import replace

from sklearn.exceptions import ConvergenceWarning

from ..classifiers import Classifier
from ..estimators.elkan_noto import ElkanNotoClassifier
from ..estimators.exact import solve_sample
from ..estimators.impurity_stump import impurity_stump
from ..estimators.sample import Sample
from ..estimators.surrogate import Surrogate
from ..result import Result, Status
from .plan import SURROGATES, Contest

PENALTY_FOLDS = 5


def fit_rival(method: str, sample: Sample) -> Classifier:
    if method == "impurity-stump":
        return impurity_stump(sample)
    if method == "elkan-noto":
        fitted = ElkanNotoClassifier().fit(sample.X, sample.labelled, sample.weight)
        return replace(fitted.estimator_.rule_above(fitted.label_frequency_ / 2), feature_names=sample.names)
    surrogate = Surrogate(*SURROGATES[method])
    return surrogate.fit(sample, surrogate.choose_C(sample, PENALTY_FOLDS))


def fit_exact(contest: Contest, sample: Sample) -> Result:
    result = solve_sample(sample, contest.family, contest.solver, contest.time_limit, contest.threads)
    if result.status == Status.INTERRUPTED:
        raise KeyboardInterrupt  # Ctrl-C means the whole comparison, not this one fit
    return result


def fit_exact_in_fold(contest: Contest, sample: Sample) -> Classifier:
    result = fit_exact(contest, sample)
    if result.status != Status.OPTIMAL:
        warnings.warn(
            f"exact-{contest.family} ended unproved in a fold, so its held-out figures are those of the "
            "best classifier found. Raise the time limit, or use fewer columns.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return result.classifier
