"""The user's own scikit-learn estimators, as methods of a comparison."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from erm01_solvers.arrays import Floats

from ..errors import InputError, warn
from ..estimators.base import PUClassifier, RiskClassifier
from ..estimators.corrected import CorrectedPUClassifier
from ..estimators.rule import RuleClassifier
from ..estimators.scoring import SarScorer
from ..families.classifier import Classifier, held_to_objective
from ..problem.checked import Problem
from ..problem.risk import RiskTerms
from ..wording import option
from .fitted_estimator import FittedEstimator, rows_for_estimator


def one_or_several(given: Any) -> list[Any]:
    """Text and an ensemble can be iterated over, and yet are one."""
    is_several = isinstance(given, Iterable) and not (isinstance(given, str) or hasattr(given, "fit"))
    return list(given) if is_several else [given]


def named_estimators(estimators: Any) -> dict[str, Any]:
    """From a dict, a list or a single one. Without a name, an estimator goes by its class."""
    if estimators is None:
        return {}
    if isinstance(estimators, Mapping):
        named = dict(estimators)
    else:
        several = one_or_several(estimators)
        named = {type(estimator).__name__: estimator for estimator in several}
        if len(named) < len(several):
            raise InputError(f"{option('estimators')} has two of one class; name them, in a dict.")
    for name, estimator in named.items():
        if not (isinstance(name, str) and name):
            raise InputError(f"{option('estimators')} has the name {name!r}; use text.")
        if isinstance(estimator, type) or not all(
            hasattr(estimator, m) for m in ("fit", "predict", "get_params")
        ):
            raise InputError(
                f"{estimator!r} is not an estimator; give a scikit-learn classifier, such as LinearSVC()."
            )
    return named


def is_one_rule(estimator: Any) -> bool:
    return isinstance(estimator, RuleClassifier)


def fit_own(name: str, estimator: Any, problem: Problem, seed: int) -> Classifier:
    """A copy, fitted to the labels as 1 and 0, with all that the comparison knows of the risk."""
    is_plain = not _is_pu_aware(estimator)
    terms, model = problem.terms, clone(CorrectedPUClassifier(estimator) if is_plain else estimator)
    parameters = model.get_params()
    unseeded = [key for key, value in parameters.items() if key.endswith("random_state") and value is None]
    model.set_params(**dict.fromkeys(unseeded, seed))
    ours = [part for part in (model, *parameters.values()) if isinstance(part, PUClassifier)]
    for part in ours:
        _tell_of_risk(part, terms)
    given = {} if np.all(terms.weight == 1) else {"sample_weight": terms.weight}
    takers = [part for part in ours if isinstance(part, RiskClassifier)]
    requested = _is_requested(model, "propensity")
    is_wanted = not takers or (any(map(_lacks_risk, takers)) and not terms.options.lacks_labelling)
    if (requested or _keyword(model, "propensity")) and is_wanted:
        given["propensity"] = _propensities(name, terms)
    # Only routing brings them to a search's scorer, or into an ensemble. But weights would need requests.
    routed = list(given) == ["propensity"] and requested
    with config_context(enable_metadata_routing=routed or _is_routing()):
        keywords = {what: _keyword(model, what) for what in given}
        if "sample_weight" in given and not keywords["sample_weight"]:
            warn(
                f"{name!r} takes no sample_weight, so it is fitted without the weights, and judged with them."
            )
        passed = {keyword: given[what] for what, keyword in keywords.items() if keyword}
        try:
            model.fit(rows_for_estimator(problem.X, problem.names), terms.labelled.astype(int), **passed)
        except Exception as error:
            raise InputError(f"{name!r} could not be fitted: {type(error).__name__}: {error}") from error
    if is_one_rule(model):
        return model.classifier_
    if is_plain:
        return FittedEstimator(model.estimator_, problem.X.shape[1], problem.names, corrected=model)
    fitted = FittedEstimator(model, problem.X.shape[1], problem.names)
    return (
        fitted
        if ours or terms.options.is_plain
        else held_to_objective(replace(fitted, threshold=0.0), problem)
    )


def _is_pu_aware(estimator: Any) -> bool:
    """Whether it, or a part of it, already allows for positives among the unlabelled rows."""
    return any(
        isinstance(part, PUClassifier | SarScorer)
        or has_fit_parameter(part, "propensity")
        or type(part).__module__.partition(".")[0] == "pulearn"
        for part in (estimator, *estimator.get_params().values())
    )


def _tell_of_risk(estimator: Any, terms: RiskTerms) -> None:
    """One of erm01's takes from the comparison what it was not given itself."""
    estimator.set_params(pos_label=None, encode=False, missing=None)  # its rows and labels come encoded
    if estimator.miss_cost == 1:
        estimator.set_params(miss_cost=terms.options.miss_cost)
    if not terms.options.is_plain:  # every method is held to the comparison's own
        estimator.set_params(budget=None, min_recall=None, objective="risk", miss_cost=1)
        estimator.set_params(**terms.options.objective_options)
    if isinstance(estimator, RiskClassifier) and _lacks_risk(estimator) and terms.options.propensity is None:
        estimator.set_params(prior=terms.options.prior, sampling=terms.options.sampling)


def _lacks_risk(estimator: Any) -> bool:
    return estimator.propensity is None and estimator.prior is None


def _propensities(name: str, terms: RiskTerms) -> Floats:
    if terms.options.lacks_labelling:
        raise InputError(
            f"{name!r} takes propensities, and none are known; give {option('propensity', 'auto')}."
        )
    if terms.options.prior is None:
        return terms.options.propensity.copy()
    if terms.options.sampling != "single":
        raise InputError(f"{name!r} takes propensities, and case-control sampling has none; leave it out.")
    return np.full(len(terms.labelled), terms.weight[terms.labelled].sum() / terms.total_positive)


def _keyword(estimator: Any, what: str) -> str | None:
    """By which `fit` takes it, perhaps for an estimator inside."""
    if has_fit_parameter(estimator, what):
        return what
    if _is_routing():
        return what if _is_requested(estimator, what) else None
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        inner = _keyword(last, what)
        return inner and f"{step}__{inner}"
    passes_on = hasattr(estimator, "fit") and any(
        parameter.kind == parameter.VAR_KEYWORD
        for parameter in inspect.signature(estimator.fit).parameters.values()
    )
    return _keyword(estimator.estimator, what) if passes_on and hasattr(estimator, "estimator") else None


def _is_routing() -> bool:
    return bool(get_config()["enable_metadata_routing"])


def _is_requested(estimator: Any, what: str) -> bool:
    try:
        return bool(get_routing_for_object(estimator).consumes("fit", [what]))
    except NotImplementedError:  # a few of scikit-learn's own cannot route
        return False
