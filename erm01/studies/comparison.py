"""One row for each method: what it achieves on the training rows, and on rows it has not seen."""

from collections.abc import Iterable, Mapping
from functools import partial
from math import nan
from typing import Any, Literal

import pandas as pd

from ..columns.frames import require_same_order
from ..columns.inputs import as_classes
from ..errors import InputError, warn
from ..families.chances import with_chances_now
from ..families.classifier import Classifier
from ..problem.checked import Problem
from ..problem.options import RiskOptions
from ..problem.scorer import called_positive
from ..solving.estimating import allowance_to_estimate
from ..solving.result import Result, Status
from ..solving.status import OPTIMAL_GAP
from .fits import Fit, fit_all, fit_in_fold
from .held_out import HeldOut, check_repeats, cross_validation, separate_rows
from .paired import differences, held_out_figures, recall_and_precision
from .plan import Limits, Plan, planned


def compare(
    X: Any,
    s: Any,
    *,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    miss_cost: float = 1,
    budget: float | None = None,
    min_recall: float | None = None,
    objective: str = "risk",
    pos_label: Any = None,
    encode: bool = False,
    missing: Any = None,
    truth: Any = None,
    test: Mapping[str, Any] | None = None,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
    methods: Any = None,
    estimators: Any = None,
    family: str | None = None,
    max_features: int | str | Iterable[int | str | None] | None = None,
    include: Any = None,
    signs: Mapping[Any, int] | None = None,
    max_depth: int | str | None = None,
    max_points: int | None = None,
    bins: int | Literal["auto"] | None = None,
    solver: str = "auto",
    time_limit: float | None = 60,
    work_limit: float | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Set the exact minimisers against surrogate losses and other rivals, one row to a method.

    Args:
        truth: The true classes, used only for `true_error`.
        test: Held-out rows in place of cross-validation: a dict with "X" and "s", and perhaps
            "propensity", "sample_weight" and "truth".
        folds, repeats, seed: The number of stratified folds, how often they are shuffled, and the first
            shuffle's seed. It also seeds the consensus and your estimators.
        methods: Their names; a family's exact minimiser is always added. "default" stands for those of the
            linear and stump families, but "consensus".
        estimators: Your own scikit-learn classifiers, in a list or in a dict by name. A copy of each is
            fitted on the encoded rows, inside a `CorrectedPUClassifier` unless it is made for PU data.
            One that takes propensities gets those that a prior implies. erm01's own estimators get the
            comparison's prior and miss cost, unless they have their own.
        family: Keeps to that family.
        max_features: One number or several, where None is the family's default. With several, a method
            has a row for each, named as "logistic@3". With "auto", the exact fit chooses again in every fold,
            and its rivals get the same size.
        time_limit, work_limit: For each exact fit. The other options are those of `solve`, and hold
            a family's rivals as they hold its exact minimiser.

    Returns:
        A table with these columns. Its `attrs` hold the `estimated_propensity`, `folds` and `repeats`.

        method, family, max_features: What was fitted. Your own estimators have no family, bound or gap.
        train_risk: The risk on the training rows.
        lower_bound, status: Those of the family's exact fit, on a rival's row too.
        proved: Whether this row is an exact fit that was proved.
        gap: The training risk minus the family's proved optimum, or else minus its lower bound.
        heldout_risk, heldout_se: The risk on the test rows, or of the folds' pooled predictions, with its
            standard error over rows. That leaves out how the fits and any estimated propensities vary.
        heldout_recall, heldout_precision, heldout_positive_share: As `evaluate` estimates them.
        difference, difference_low, difference_high: The held-out risk minus the best method's, with a 95%
            interval.
        true_error, true_risk: By the held-out rows' true classes. The second comes with a miss cost, a
            budget, a recall floor or F1.
        chosen: The share of the folds that used each feature.
        seconds, rule, classifier: One fit on all training rows: its time, its words, and an object that
            predicts raw rows. For your own estimator, that object has the fitted copy as `estimator`, and
            any `CorrectedPUClassifier` around it as `corrected`.
    """
    risk = RiskOptions(
        propensity,
        propensity_features,
        prior,
        sampling,
        sample_weight,
        miss_cost,
        pos_label,
        budget,
        min_recall,
        objective,
    )
    own = {"include": include, "signs": signs, "max_depth": max_depth, "max_points": max_points, "bins": bins}
    limits = Limits(solver, time_limit, work_limit, threads)
    plan = planned(methods, estimators, sampling, family, max_features, own, limits, seed)
    for contest in plan.contests:
        contest.search.check_beside(risk)
    check_repeats(repeats, test)
    problem = Problem.checked(X, s, risk, encode, missing, allowance_to_estimate(time_limit))
    require_both_kinds(problem)
    problem.warn_of_doubts()
    if test is None:
        require_same_order(X=X, s=s, truth=truth)
        classes = None if truth is None else as_classes(truth, "truth", s, pos_label)
        held_out = cross_validation(problem, classes, folds, plan.seed, repeats)
    else:
        held_out = separate_rows(test, problem, risk)
    if problem.estimate:
        warn(f"{problem.estimate} heldout_se and the intervals leave out their error, which can be larger.")
    return comparison_table(problem, plan, held_out)


def require_both_kinds(problem: Problem) -> None:
    if not problem.rarer_count:
        raise InputError("A comparison needs both labelled and unlabelled rows; give some of each.")


def comparison_table(problem: Problem, plan: Plan, held_out: HeldOut) -> pd.DataFrame:
    for exemption in plan.exemptions():
        warn(exemption)
    fits = fit_all(plan, problem)
    for contest in plan.contests:
        optimum = fits[contest.exact].classifier
        problem.warn_if_too_good(optimum, problem.risk_of(optimum))
    fitted = {method: fit.classifier for method, fit in fits.items()}
    trials, terms = held_out.trials(fitted, partial(fit_in_fold, plan, problem)), held_out.problem.terms
    behind = differences(terms, {method: trial.called for method, trial in trials.items()})
    rows = []
    for method, fit in fits.items():
        classifier, (called, chosen) = _for_new_rows(fit, problem), trials[method]
        row = {
            "method": method,
            **_training_figures(fit, problem),
            **held_out_figures(terms, called, held_out.truth),
            "seconds": fit.seconds,
            "rule": classifier.rule(problem.X),
            "classifier": classifier,
            "proved": _is_proved(method, fit),
            **recall_and_precision(terms, called),
            **behind[method],
            "chosen": chosen,
        }
        rows.append(row)
    table = pd.DataFrame(rows)
    if plan.max_features:
        sizes = [fit.max_features for fit in fits.values()]
        table["max_features"] = pd.array(sizes, dtype="Int64")
    table.attrs = {"estimated_propensity": problem.estimate, **held_out.sizes}
    return table


def _for_new_rows(fit: Fit, problem: Problem) -> Classifier:
    if fit.contest is None:  # the user's own estimator, whose scores may be mere signs
        return problem.for_raw_rows(fit.classifier)
    return with_chances_now(fit.classifier, problem, minimises_risk=False)


def _training_figures(fit: Fit, problem: Problem) -> dict[str, Any]:
    called, exact = called_positive(fit.classifier, problem.X), fit.exact
    risk = problem.terms.risk(called)
    return {
        "family": fit.contest and fit.contest.search.family.name,
        "train_risk": risk,
        "lower_bound": exact.lower_bound if exact else nan,
        "gap": _gap(risk, exact) if exact else nan,
        "status": exact and str(exact.status),
        "predicted_positive": int(called.sum()),
        "caught": int((called & problem.terms.labelled).sum()),
    }


def _is_proved(method: str, fit: Fit) -> bool:
    return bool(
        fit.contest and fit.exact and method == fit.contest.exact and fit.exact.status == Status.OPTIMAL
    )


def _gap(risk: float, exact: Result) -> float:
    """From the proved optimum, or else from the bound. Tied optima differ by the rounding of their sums."""
    gap = risk - (exact.risk if exact.status == Status.OPTIMAL else exact.lower_bound)
    return 0.0 if abs(gap) <= OPTIMAL_GAP * max(1, abs(risk)) else gap
