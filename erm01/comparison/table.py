"""One row for each method: what it achieves on the training rows, and on rows it has not seen."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..classifiers import Classifier
from ..errors import InputError
from ..estimators.sample import Sample
from ..propensity.estimate import PropensityEstimate
from ..propensity.estimation import resolve_propensity
from ..result import Result, Status
from ..risk import warn_of_doubts
from ..solving import OPTIMAL_GAP
from .fitting import fit_exact, fit_exact_in_fold, fit_rival
from .held_out import HeldOut, cross_validation, separate_rows
from .plan import Contest, planned


def compare(
    X: Any,
    s: Any,
    *,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    truth: Any = None,
    test: Mapping[str, Any] | None = None,
    folds: int = 5,
    seed: int = 0,
    methods: Any = None,
    family: str | None = None,
    solver: str = "auto",
    time_limit: float | None = 60,
    threads: int | None = None,
) -> pd.DataFrame:
    """Set the exact minimisers against surrogate losses and other rivals, one row to a method.

    Args:
        truth: The true classes, used only for `true_error`.
        test: Held-out rows in place of cross-validation: a dict with "X" and "s", and perhaps
            "propensity", "sample_weight" and "truth".
        folds, seed: The number of stratified folds, and the seed that shuffles them.
        methods: The names of the methods. All by default; a family's exact minimiser is always added.
        family: "linear" or "stump" keeps to that family.
        time_limit: For each exact fit. The other options are those of `solve`.

    Returns:
        `method` and `family`; `train_risk`; the family's `lower_bound` and `status`; `gap`, the training
        risk less the proved optimum, or else less that bound; `heldout_risk` with `heldout_se`;
        `true_error` on the held-out rows; the `seconds` of one fit; `rule` in words; and `classifier`.
        `attrs` holds the `estimated_propensity` and the number of `folds` used, each None if there is none.
    """
    contests = planned(
        methods=methods,
        family=family,
        sampling=sampling,
        solver=solver,
        time_limit=time_limit,
        threads=threads,
    )
    options: dict[str, Any] = {"prior": prior, "sampling": sampling}
    propensity, estimate = resolve_propensity(X, s, propensity, propensity_features, sample_weight, **options)
    sample = Sample.checked(X, s, propensity=propensity, sample_weight=sample_weight, **options)
    if not sample.rarer_count:
        raise InputError("A comparison needs both labelled and unlabelled rows; give some of each.")
    warn_of_doubts(sample.terms, **options)
    if test is None:
        held_out = cross_validation(sample, truth, folds, seed)
    else:
        held_out = separate_rows(test, sample, partial(_test_propensity, propensity, estimate))
    table = pd.DataFrame([row for contest in contests for row in _rows(contest, sample, held_out)])
    table.attrs = {"estimated_propensity": estimate, "folds": held_out.splits and len(held_out.splits)}
    return table


def _test_propensity(propensity: Any, estimate: PropensityEstimate | None, X: Any) -> Any:
    if estimate:
        return estimate.predict(X)
    if np.ndim(propensity):
        raise InputError("The training rows have a propensity each, so the test rows need theirs too.")
    return propensity


def _rows(contest: Contest, sample: Sample, held_out: HeldOut) -> Iterator[dict[str, Any]]:
    exact = fit_exact(contest, sample)

    def row(
        method: str, classifier: Classifier, seconds: float, refit: Callable[[Sample], Classifier]
    ) -> dict[str, Any]:
        risk = sample.terms.risk(classifier.predict(sample.X) == 1)
        return {
            "method": method,
            "family": contest.family,
            "train_risk": risk,
            "lower_bound": exact.lower_bound,
            "gap": _gap(risk, exact),
            "status": str(exact.status),
            **held_out.measure(classifier, refit),
            "seconds": seconds,
            "rule": classifier.rule(sample.X),
            "classifier": classifier,
        }

    yield row(f"exact-{contest.family}", exact.classifier, exact.seconds, partial(fit_exact_in_fold, contest))
    for method in contest.rivals:
        began = time.perf_counter()
        classifier = fit_rival(method, sample)
        yield row(method, classifier, time.perf_counter() - began, partial(fit_rival, method))


def _gap(risk: float, exact: Result) -> float:
    """From the proved optimum, or else from the bound. Tied optima differ by the rounding of their sums."""
    gap = risk - (exact.risk if exact.status == Status.OPTIMAL else exact.lower_bound)
    return 0.0 if abs(gap) <= OPTIMAL_GAP * max(1, abs(risk)) else gap
