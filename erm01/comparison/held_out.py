"""Rows that a method has not seen: the folds of a cross-validation, or a test set."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags

from ..classifiers import Classifier
from ..errors import InputError, PUWarning
from ..estimators.sample import Sample, Split
from ..inputs import as_features, as_labels, column_names, require_length

TEST_KEYS = ("X", "s", "propensity", "sample_weight", "truth")


@dataclass(frozen=True)
class HeldOut:
    """With `splits`, each row of the sample is held out once. Without, the sample is a test set."""

    sample: Sample
    truth: Flags | None
    splits: list[Split] | None = None

    def measure(self, fitted: Classifier, refit: Callable[[Sample], Classifier]) -> dict[str, float]:
        called = self._predictions(fitted, refit)
        return {
            "heldout_risk": self.sample.terms.risk(called),
            "heldout_se": standard_error(self.sample, called),
            "true_error": np.nan if self.truth is None else self._true_error(called),
        }

    def _predictions(self, fitted: Classifier, refit: Callable[[Sample], Classifier]) -> Flags:
        if self.splits is None:
            return fitted.predict(self.sample.X) == 1
        called = np.zeros(len(self.sample.X), dtype=bool)
        for kept, held in self.splits:
            called[held] = refit(self.sample.subset(kept)).predict(self.sample.X[held])
        return called

    def _true_error(self, called: Flags) -> float:
        """Over the draws from the whole population, which a case-control study's labelled rows are not."""
        return float(np.average(called != self.truth, weights=self.sample.terms.marginal))


def standard_error(sample: Sample, called: Flags) -> float:
    """Of the risk of fixed predictions, by the delta method: the root of the rows' squared influences."""
    terms, sign = sample.terms, np.where(called, -1.0, 1.0)
    if sample.prior is None:
        influence = terms.positive * sign + terms.marginal * (called - terms.risk(called))
    else:  # the prior fixes the positives' total weight, so each of the two means varies about its own centre
        influence = terms.positive * (sign - np.average(sign, weights=terms.positive))
        influence += terms.marginal * (called - np.average(called, weights=terms.marginal))
    rows = np.count_nonzero(sample.weight)
    return float(np.hypot.reduce(influence / terms.total) * np.sqrt(rows / (rows - 1)))


def cross_validation(sample: Sample, truth: Any, folds: int, seed: int) -> HeldOut:
    if not (isinstance(folds, Integral) and folds >= 2):
        raise InputError(f"folds is {folds!r}; use a whole number, 2 or more.")
    if not (isinstance(seed, Integral) and 0 <= seed < 2**32):
        raise InputError(f"seed is {seed!r}; use a whole number from 0 to {2**32 - 1}.")
    splits = sample.splits(folds, seed)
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
    return HeldOut(sample, _checked_truth(truth, sample), splits)


def separate_rows(test: Any, train: Sample, propensity_of: Callable[[Any], Any]) -> HeldOut:
    """`propensity_of` gives the propensity of test rows that bring none of their own."""
    if not (isinstance(test, Mapping) and {"X", "s"} <= set(test) <= set(TEST_KEYS)):
        raise InputError(
            "test must be a dict with 'X' and 's', and perhaps 'propensity', 'sample_weight', 'truth'."
        )
    try:
        X, propensity = _training_columns(test["X"], train), test.get("propensity")
        sample = Sample.checked(
            X,
            test["s"],
            propensity=propensity_of(X) if propensity is None else propensity,
            prior=train.prior,
            sampling=train.sampling,
            sample_weight=test.get("sample_weight"),
        )
        if not sample.rarer_count:
            raise InputError("A risk needs both labelled and unlabelled rows; give some of each.")
        return HeldOut(sample, _checked_truth(test.get("truth"), sample))
    except InputError as error:
        raise InputError(f"In the test set: {error}") from None


def _training_columns(X: Any, train: Sample) -> Any:
    given = column_names(X)
    if given and train.names:
        if missing := [name for name in train.names if name not in given]:
            raise InputError(f"X lacks the training column {missing[0]!r}; add it.")
        return X[[X.columns[given.index(name)] for name in train.names]]
    if (columns := as_features(X)[0].shape[1]) != train.X.shape[1]:
        raise InputError(
            f"X has {columns} columns, not the {train.X.shape[1]} of training; give the same ones."
        )
    return X


def _checked_truth(truth: Any, sample: Sample) -> Flags | None:
    if truth is None:
        return None
    positive = as_labels(truth, "truth")
    require_length(len(positive), len(sample.X), "truth", "X")
    return positive
