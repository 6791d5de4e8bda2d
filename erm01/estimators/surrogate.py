"""Linear classifiers that minimise a penalised surrogate of the PU risk."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.utils.metaestimators import available_if

from erm01_solvers.arrays import Floats

from ..errors import InputError, PUWarning
from ..families.classifier import Classifier, held_to_objective
from ..families.include import checked_include, included_features
from ..families.linear.classifier import LinearClassifier
from ..families.signs import checked_signs, feature_signs
from ..problem.checked import Problem
from ..problem.fitting.design import Design
from ..problem.fitting.surrogate import Surrogate
from .rule import RuleClassifier
from .splits import splits_of

C_GRID = (1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e2, 1e3)
FALLBACK_C = 1.0


class SurrogatePUClassifier(RuleClassifier):
    """A linear classifier fitted with a surrogate in place of the 0-1 loss.

    At a propensity of 1, the logistic, hinge and squared losses equal `LogisticRegression`,
    `SVC(kernel="linear")` and `RidgeClassifier(alpha=1 / (2 * C))`. Newton's method runs to a stationary
    point, or gives a `ConvergenceWarning`. Where mean(s / propensity) is 1 or more, the logistic and hinge
    risks have no least intercept, and the rule is "always positive". For the squared and double-hinge risks,
    that happens where (1 - miss_cost) * mean(s / propensity) is 1 or more.

    With the logistic loss, `predict_proba` gives the chance of being positive, or under the naive risk of
    being labelled. It takes the weight of `miss_cost` out again. A small `C` pulls the chances towards the
    prior, so set `C` yourself where they matter.

    Args:
        loss: "logistic", "hinge", "double-hinge", "squared" or "sigmoid".
        risk: "unbiased"; "non-negative", which counts the negatives' part of the risk only
            where it is above 0; or "naive", which takes every unlabelled row for a negative.
        C: The inverse penalty on the coefficients of the standardised columns.
            None takes the power of ten from 0.001 to 1000 with the least cross-validated 0-1 risk, and the
            smallest on a tie. With one labelled row it warns and takes 1. Under a `miss_cost` below 1, the
            squared risk may fall for ever at a large C; such a C is never chosen, and refused if given.
        cv: The folds for that choice: a number, a splitter or a list of splits, which count all your
            rows, those of weight 0 too. With few labelled rows, fewer folds are used.
        max_features: The most columns to use. They are chosen by the same penalised risk, one at a time
            and then by exchanges, once for each C. The subset is a good one, but not proved best.
        propensity, propensity_features, prior, sampling, miss_cost, pos_label, encode, missing,
        lenient, include, signs:
            As for `ExactPUClassifier`.

    Attributes:
        C_: The value used. The others are those of `ExactPUClassifier`, without `result_`.
    """

    _minimises_risk = False
    _to_log_odds = 0.0  # what to add to the score

    def __init__(
        self,
        *,
        loss: str = "logistic",
        risk: str = "unbiased",
        C: float | None = None,
        cv: Any = 5,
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
        max_features: int | None = None,
        include: Any = None,
        signs: Mapping[Any, int] | None = None,
    ) -> None:
        self.loss = loss
        self.risk = risk
        self.C = C
        self.cv = cv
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
        self.max_features = max_features
        self.include = include
        self.signs = signs

    @available_if(lambda self: self.loss == "logistic" and not self._has_objective)
    def predict_proba(self, X: Any) -> Floats:
        """The chances that each row is negative and positive, in the order of `classes_`.

        They leave `miss_cost` out: a row is called positive where its chance exceeds 1 / (1 + miss_cost).
        """
        log_odds = self._positive_scores(X) + self._to_log_odds
        chances = [expit(-log_odds), expit(log_odds)]
        return np.column_stack(chances if self._labelled_comes_second else chances[::-1])

    def _fit_rule(self, problem: Problem) -> Classifier:
        return held_to_objective(self._ranking(problem.for_ranking()), problem)

    def _ranking(self, problem: Problem) -> LinearClassifier:
        included = included_features(problem, checked_include(self.include), self.max_features)
        surrogate = Surrogate(
            self.loss,
            self.risk,
            self.max_features,
            feature_signs(problem, checked_signs(self.signs)),
            included.tolist(),
        )
        if self.C is not None and not (isinstance(self.C, Real) and 0 < float(self.C) < np.inf):
            raise InputError(f"C is {self.C!r}; use a finite number above 0, or None to cross-validate it.")
        self.C_ = choose_C(surrogate, problem, self.cv) if self.C is None else float(self.C)
        terms = problem.terms
        # Where the positives outweigh all rows, the rule's intercept only stands in for an infinite one.
        is_certain = self.risk != "naive" and terms.total_positive >= terms.total
        self._to_log_odds = np.inf if is_certain else -float(np.log(terms.options.miss_cost))
        return LinearClassifier.of(surrogate.fit(problem.X, terms, self.C_, problem.names))


def choose_C(surrogate: Surrogate, problem: Problem, cv: Any) -> float:
    """The C of least held-out SAR 0-1 risk, or the next below it at which the surrogate has a minimum."""
    C, whole = _cross_validated_C(surrogate, problem, cv), Design(problem.X, problem.terms.weight)
    while surrogate.lacks_minimum(whole, problem.terms, C):
        C /= 10
    return C


def _cross_validated_C(surrogate: Surrogate, problem: Problem, cv: Any) -> float:
    """A tie goes to the strongest penalty."""
    splits = splits_of(problem, cv)
    if not splits:
        warnings.warn(
            "Cross-validation needs two labelled rows and two unlabelled ones, so the penalty "
            f"was not tuned: C = {FALLBACK_C:g}.",
            PUWarning,
            stacklevel=5,
        )
        return FALLBACK_C
    chosen = None
    if surrogate.max_features is not None or np.any(surrogate.signs):
        # Both are about this problem's columns, so the folds keep its encoding. Choosing columns is dear,
        # and is done once for each C.
        problem, whole = replace(problem, raw=None), Design(problem.X, problem.terms.weight)
        chosen = [surrogate.columns(whole, problem.terms, C) for C in C_GRID]
    else:
        surrogate = replace(surrogate, signs=None)
    costs = np.zeros(len(C_GRID))
    for kept, held in splits:
        if not len(held):  # all its rows have weight 0
            continue
        part, rows = problem.fold(kept, held)
        design = Design(part.X, part.terms.weight)
        for index, C in enumerate(C_GRID):
            if surrogate.lacks_minimum(design, part.terms, C):
                costs[index] = np.inf
                continue
            direction, _ = surrogate.direction(
                design, part.terms, C, chosen[index] if chosen else design.varying
            )
            costs[index] += problem.terms.cost[held] @ design.scorer(direction).predict(rows)
    return C_GRID[np.argmax(costs <= costs.min() + 1e-12 * problem.terms.total)]
