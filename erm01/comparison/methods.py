"""The methods that are compared. Each fits a sample and returns a hyperplane or a stump."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ..classifiers import Classifier
from ..errors import InputError
from ..estimators.elkan_noto import ElkanNotoClassifier
from ..estimators.impurity_stump import impurity_stump
from ..estimators.losses import LOSSES
from ..estimators.sample import Sample
from ..estimators.surrogate import Surrogate
from ..options import check_family

Rival = Callable[[Sample], Classifier]
PENALTY_FOLDS = 5


def _tuned(surrogate: Surrogate, sample: Sample) -> Classifier:
    return surrogate.fit(sample, surrogate.choose_C(sample, PENALTY_FOLDS))


def _elkan_noto(sample: Sample) -> Classifier:
    fitted = ElkanNotoClassifier().fit(sample.X, sample.labelled, sample.weight)
    return replace(fitted.estimator_.rule_above(fitted.label_frequency_ / 2), feature_names=sample.names)


RIVALS: dict[str, dict[str, Rival]] = {
    "linear": {
        **{
            prefix + loss: partial(_tuned, Surrogate(loss, risk))
            for loss in LOSSES
            for prefix, risk in (("", "unbiased"), ("nn-", "non-negative"))
        },
        "naive": partial(_tuned, Surrogate("logistic", "naive")),
        "elkan-noto": _elkan_noto,
    },
    "stump": {"impurity-stump": impurity_stump},
}
METHODS = {name: family for family, rivals in RIVALS.items() for name in (f"exact-{family}", *rivals)}


def chosen_rivals(methods: Any, family: str | None, sampling: str) -> dict[str, dict[str, Rival]]:
    """The rivals in each family that is wanted. A family's exact minimiser always takes part."""
    if family is not None:
        check_family(family)
    allowed = [name for name in METHODS if family in (None, METHODS[name])]
    if sampling == "case-control":  # Elkan and Noto's method assumes a single sample
        allowed = [name for name in allowed if name != "elkan-noto"]
    wanted = allowed if methods is None else [methods] if isinstance(methods, str) else list(methods)
    if unknown := [name for name in wanted if name not in allowed]:
        raise InputError(f"The method {unknown[0]!r} is not one of {', '.join(allowed)}; choose from those.")
    if not wanted:
        raise InputError(f"methods is empty; choose from {', '.join(allowed)}.")
    families = {METHODS[name] for name in wanted}
    return {
        family: {name: rival for name, rival in rivals.items() if name in wanted}
        for family, rivals in RIVALS.items()
        if family in families
    }
