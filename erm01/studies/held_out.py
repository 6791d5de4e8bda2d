"""Rows that a method has not seen: the folds of a cross-validation, or a test set."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..checks import check_count
from ..columns.frames import column_names, require_same_order, selected
from ..columns.inputs import as_classes, as_features, require_length
from ..columns.tables import encoded
from ..errors import InputError, PUWarning
from ..families.classifier import Classifier
from ..problem.checked import Problem
from ..problem.fitting.folds import Split, stratified_folds
from ..problem.options import RiskOptions
from ..problem.scorer import called_positive, names_of
from ..wording import option
from .fitted_estimator import FittedEstimator

TEST_KEYS = ("X", "s", "propensity", "sample_weight", "truth")

Classifiers = Mapping[str, Classifier]  # by method


class Trial(NamedTuple):
    """What one method did with the rows held out."""

    called: Flags  # a row of predictions for each repeat
    chosen: dict[str, float] | None  # the share of its fits that used each feature, the commonest first


@dataclass(frozen=True)
class HeldOut:
    """Each of the `repeats` holds every row of the problem out once. With none, the problem is a test set."""

    problem: Problem
    truth: Flags | None
    repeats: Sequence[list[Split]] = ()

    @property
    def sizes(self) -> dict[str, int | None]:
        if not self.repeats:
            return {"folds": None, "repeats": None}
        return {"folds": len(self.repeats[0]), "repeats": len(self.repeats)}

    def trials(self, fitted: Classifiers, refit: Callable[[Problem], Classifiers]) -> dict[str, Trial]:
        shape = max(len(self.repeats), 1), len(self.problem.X)
        called = {method: np.zeros(shape, dtype=bool) for method in fitted}
        used: dict[str, list[list[str] | None]] = {method: [] for method in fitted}
        for place, rows, classifiers in self._fits(fitted, refit):
            for method, classifier in classifiers.items():
                called[method][place] = called_positive(classifier, rows)
                used[method].append(_used_features(classifier))
        return {method: Trial(called[method], _shares(used[method])) for method in fitted}

    def _fits(
        self, fitted: Classifiers, refit: Callable[[Problem], Classifiers]
    ) -> Iterator[tuple[Any, Floats, Classifiers]]:
        """Where the predictions go, the rows to predict, and the classifiers that have not seen them."""
        if not self.repeats:
            yield 0, self.problem.X, fitted
        for repeat, splits in enumerate(self.repeats):
            for kept, held in splits:
                part, rows = self.problem.fold(kept, held)
                yield (repeat, held), rows, refit(part)


def _used_features(classifier: Classifier) -> list[str] | None:
    if isinstance(classifier, FittedEstimator):
        return None
    return [names_of(classifier)[j] for j in classifier.used_features]


def _shares(used: list[list[str] | None]) -> dict[str, float] | None:
    if None in used:
        return None
    counts = Counter(name for names in used for name in dict.fromkeys(names or ()))
    return {name: count / len(used) for name, count in counts.most_common()}


def check_repeats(repeats: int, test: Any) -> None:
    check_count("repeats", repeats)
    if repeats > 1 and test is not None:
        raise InputError(
            f"{option('repeats')} shuffles the folds again, and with {option('test')} there are none; "
            "give only one."
        )


def cross_validation(problem: Problem, truth: Flags | None, folds: int, seed: int, repeats: int) -> HeldOut:
    check_count("folds", folds, least=2)
    shuffles = [
        stratified_folds(problem.terms.labelled, int(folds), (seed + r) % 2**32) for r in range(repeats)
    ]
    splits = shuffles[0]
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
    return HeldOut(problem, _checked_truth(truth, problem), shuffles)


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
