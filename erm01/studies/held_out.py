"""Rows that a method has not seen: the folds of a cross-validation, or a test set."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags

from ..checks import check_count
from ..classifiers import Classifier, called_positive
from ..encoding.reading import encoded
from ..errors import InputError, PUWarning
from ..fitting.folds import Split, stratified_folds
from ..frames import column_names, require_same_order, selected
from ..inputs import as_classes, as_features, require_length
from ..metrics import standard_error
from ..options import RiskOptions
from ..problem import Problem

TEST_KEYS = ("X", "s", "propensity", "sample_weight", "truth")


@dataclass(frozen=True)
class HeldOut:
    """With `splits`, each row of the problem is held out once. Without, the problem is a test set."""

    problem: Problem
    truth: Flags | None
    splits: list[Split] | None = None

    def measure(self, fitted: Classifier, refit: Callable[[Problem], Classifier]) -> dict[str, float]:
        called, terms, truth = self._predictions(fitted, refit), self.problem.terms, self.truth
        figures = {
            "heldout_risk": terms.risk(called),
            "heldout_se": standard_error(terms, called),
            "true_error": np.nan if truth is None else terms.share(called != truth),
        }
        if terms.options.miss_cost != 1:
            figures["true_risk"] = np.nan if truth is None else terms.true_risk(called, truth)
        return figures

    def _predictions(self, fitted: Classifier, refit: Callable[[Problem], Classifier]) -> Flags:
        if self.splits is None:
            return called_positive(fitted, self.problem.X)
        called = np.zeros(len(self.problem.X), dtype=bool)
        for kept, held in self.splits:
            part, rows = self.problem.fold(kept, held)
            called[held] = called_positive(refit(part), rows)
        return called


def cross_validation(problem: Problem, truth: Flags | None, folds: int, seed: int) -> HeldOut:
    check_count("folds", folds, least=2)
    check_count("seed", seed, least=0, most=2**32 - 1)
    splits = stratified_folds(problem.terms.labelled, int(folds), int(seed))
    if not splits:
        raise InputError(
            "Cross-validation needs at least two labelled rows and two unlabelled ones, so that each fold "
            "has both; label more rows, or give a test set."
        )
    if len(splits) < folds:
        warnings.warn(
            f"With {folds} folds, one would hold no labelled row or no unlabelled one, "
            f"so {len(splits)} were used.",
            PUWarning,
            stacklevel=3,
        )
    return HeldOut(problem, _checked_truth(truth, problem), splits)


def separate_rows(test: Any, train: Problem, risk: RiskOptions) -> HeldOut:
    """`risk` has the options as they were given for the training rows."""
    if not (isinstance(test, Mapping) and {"X", "s"} <= set(test) <= set(TEST_KEYS)):
        raise InputError(
            "test must be a dict with 'X' and 's', and perhaps 'propensity', 'sample_weight', 'truth'."
        )
    try:
        require_same_order(**{key: test.get(key) for key in TEST_KEYS})
        X, propensity = _training_columns(test["X"], train), test.get("propensity")
        own = replace(
            risk,
            propensity=_training_propensity(X, train, risk) if propensity is None else propensity,
            propensity_features=None,
            sample_weight=test.get("sample_weight"),
        )
        problem = Problem.checked(X, test["s"], own)
        if not problem.rarer_count:
            raise InputError("A risk needs both labelled and unlabelled rows; give some of each.")
        truth = test.get("truth")
        classes = None if truth is None else as_classes(truth, "truth", test["s"], risk.pos_label)
        return HeldOut(problem, _checked_truth(classes, problem))
    except InputError as error:
        raise InputError(f"In the test set: {error}") from None


def _training_propensity(X: Any, train: Problem, risk: RiskOptions) -> Any:
    """For test rows that bring none of their own."""
    if train.estimate:
        return train.estimate.predict(X)
    if np.ndim(risk.propensity):
        raise InputError("The training rows have a propensity each, so the test rows need theirs too.")
    return risk.propensity


def _training_columns(X: Any, train: Problem) -> Any:
    if train.encoding:
        X = encoded(X, train.encoding)
    given = column_names(X)
    if given and train.names:
        if missing := [name for name in train.names if name not in given]:
            raise InputError(f"X lacks the training column {missing[0]!r}; add it.")
        return selected(X, train.names)
    if (columns := as_features(X)[0].shape[1]) != train.X.shape[1]:
        raise InputError(
            f"X has {columns} columns, not the {train.X.shape[1]} of training; give the same ones."
        )
    return X


def _checked_truth(truth: Flags | None, problem: Problem) -> Flags | None:
    if truth is None:
        return None
    require_length(len(truth), len(problem.given.X), "truth", "X")
    return truth[problem.given.kept]
