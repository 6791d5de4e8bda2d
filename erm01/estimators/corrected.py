"""Any scikit-learn classifier, fitted to the PU risk and not to the labels."""

from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from erm01_solvers.arrays import Floats

from ..checks import check_switch
from ..columns.frames import require_same_order
from ..columns.inputs import as_features, require_length
from ..columns.tables import encoded
from ..errors import InputError
from ..families.classifier import Classifier
from ..problem.checked import Problem
from ..problem.objectives import ObjectiveTerms
from ..problem.propensity.elkan_noto import take_rows
from ..problem.risk import RiskTerms
from .base import ANY_CELLS, RiskClassifier
from .splits import splits_of
from .weighting import fitted_with_weights


class CorrectedPUClassifier(RiskClassifier):
    """Corrects an ordinary classifier for the positives that hide among the unlabelled rows.

    Each row is weighted by what a wrong call on it adds to the PU risk, so that the classifier's weighted
    error is that risk, up to a constant. The threshold on its scores is then the one of least
    cross-validated risk, or that keeps to the `budget` or `min_recall` both there and on the training rows.

    A labelled row weighs (1 + miss_cost) / propensity - 1, and an unlabelled row 1. In a pipeline, the
    weights go to the last step. At a propensity and a miss cost of 1, the estimator is fitted as it is.

    Args:
        estimator: Any scikit-learn classifier or pipeline. If it takes no `sample_weight`, the rows are
            resampled by their weights.
        cv: The folds that choose the threshold: a number, a splitter or a list of splits. With None,
            the estimator is fitted once, and its own `predict` decides.
        propensity, propensity_features, prior, sampling, miss_cost, pos_label, encode, missing, lenient:
            As for `ExactPUClassifier`.

    Attributes:
        estimator_: A copy of the estimator, fitted on all rows, with the labelled ones as class 1.
        threshold_: A row is called positive where the copy's `decision_function`, or else its
            `predict_proba`, exceeds this. It is None where the copy's `predict` decides: with `cv=None`,
            with a single labelled row, or if it gives no scores.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        propensity: float | str | None = None,
        propensity_features: Any = None,
        prior: float | None = None,
        sampling: str = "single",
        miss_cost: float = 1,
        budget: float | None = None,
        min_recall: float | None = None,
        objective: str = "risk",
        cv: Any = 5,
        pos_label: Any = None,
        encode: bool = False,
        missing: Any = None,
        lenient: bool = False,
    ) -> None:
        self.estimator = estimator
        self.propensity = propensity
        self.propensity_features = propensity_features
        self.prior = prior
        self.sampling = sampling
        self.miss_cost = miss_cost
        self.budget = budget
        self.min_recall = min_recall
        self.objective = objective
        self.cv = cv
        self.pos_label = pos_label
        self.encode = encode
        self.missing = missing
        self.lenient = lenient

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.estimator, BaseEstimator) and not self.encode:
            inner = get_tags(self.estimator).input_tags
            tags.input_tags.sparse, tags.input_tags.allow_nan = inner.sparse, inner.allow_nan
        return tags

    def fit(self, X: Any, y: Any, propensity: Any = None, sample_weight: Any = None) -> Self:
        """y holds two values, of which one marks the labelled rows. `propensity` has one value per row."""
        if isinstance(self.estimator, type | RegressorMixin) or not hasattr(self.estimator, "fit"):
            raise InputError(f"{self.estimator!r} cannot be corrected; give a classifier, such as SVC().")
        check_switch("encode", self.encode)
        check_switch("lenient", self.lenient)
        risk = replace(self._risk_options(self._one_propensity(propensity)), sample_weight=sample_weight)
        require_same_order(X=X, y=y, propensity=propensity, sample_weight=sample_weight)
        X, y = self._validated(X, y, **ANY_CELLS)
        # Unless erm01 has to read them, the columns are the estimator's business, and may hold anything.
        is_read = self.encode or self.missing is not None
        columns = X if is_read or risk.estimator else np.zeros((len(y), 1))
        problem = Problem.checked(columns, self._labelled(y), risk, self.encode, self.missing)
        if not problem.rarer_count:
            raise InputError("sample_weight leaves one class only; weigh both labelled and unlabelled rows.")
        problem.warn_of_doubts()
        self.estimated_propensity_, self._encoding = problem.estimate, problem.encoding if is_read else None
        X = problem.given.X if is_read else X
        require_length(len(y), X.shape[0], "y", "X")
        X = take_rows(X, problem.given.kept)
        self._had_propensities = risk.propensity is not None
        self.estimator_ = self._fitted(X, problem.for_ranking().terms)
        self.threshold_ = self._threshold(X, problem)
        return self

    def _fitted(self, X: Any, terms: RiskTerms) -> Any:
        # The floor only binds under a prior below the labelled share, which could leave the labels no weight.
        weight = np.where(terms.labelled, np.maximum(-terms.cost, terms.missed), terms.cost)
        weight *= terms.weight.sum() / weight.sum()  # so that the estimator's penalty keeps its strength
        return fitted_with_weights(self.estimator, X, terms.labelled, weight)

    def _threshold(self, X: Any, problem: Problem) -> float | None:
        """Weights alone do not move every classifier far enough: a deep forest all but ignores them."""
        terms, ranking = problem.terms, problem.for_ranking().terms
        splits = [] if self.cv is None else splits_of(problem, self.cv)
        is_ordinary = np.allclose(np.abs(terms.cost) / terms.weight, 1)  # full labels and equal costs
        has_scores = any(hasattr(self.estimator_, name) for name in ("decision_function", "predict_proba"))
        if terms.options.is_plain and (is_ordinary or not (splits and has_scores)):
            return None
        held_out = [
            (held, scores_of(self._fitted(take_rows(X, kept), ranking.subset(kept)), take_rows(X, held)))
            for kept, held in splits
        ] or [(np.arange(len(problem.X)), scores_of(self.estimator_, X))]
        rows, scores = map(np.concatenate, zip(*held_out, strict=True))
        if isinstance(terms, ObjectiveTerms):
            threshold = cast(ObjectiveTerms, terms.subset(rows)).best_threshold(scores)
            if terms.options.has_limit:  # the fit on all rows may score on another scale than the folds' did
                own = terms.best_threshold(scores_of(self.estimator_, X))
                threshold = max(threshold, own) if terms.goal.caps_load else min(threshold, own)
            return float(np.clip(threshold, -np.finfo(float).max / 2, np.finfo(float).max / 2))
        return _cheapest_threshold(scores, terms.cost[rows])

    def _positive_scores(self, X: Any) -> Floats:
        rows = self._rows(X)
        if self._encoding:
            rows = as_features(encoded(rows, self._encoding, self._encoding.features, self.lenient))[0]
        if self.threshold_ is None:
            return np.where(np.asarray(self.estimator_.predict(rows)) == 1, 1.0, -1.0)
        return scores_of(self.estimator_, rows) - self.threshold_

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self, "threshold_")
        return self._validated_rows(X, **ANY_CELLS)

    def _as_rule(self) -> Classifier:
        raise InputError("A CorrectedPUClassifier cannot be saved as one rule; use pickle.")


def scores_of(model: Any, X: Any) -> Floats:
    if hasattr(model, "decision_function"):
        scores = model.decision_function(X)
    else:
        scores = model.predict_proba(X)[:, 1] if hasattr(model, "predict_proba") else model.predict(X)
    return np.asarray(scores, dtype=float)


def _cheapest_threshold(scores: Floats, cost: Floats) -> float:
    """Midway between two scores, or beyond them all. Of those that tie, the middle one."""
    values, places = np.unique(scores, return_inverse=True)
    totals = np.append(np.bincount(places, cost)[::-1].cumsum()[::-1], 0)  # of the rows from each value up
    ties = np.flatnonzero(totals <= totals.min() + 1e-12 * np.abs(cost).sum())
    cuts = np.concatenate([[values[0] - 1], (values[:-1] + values[1:]) / 2, [values[-1] + 1]])
    return float(cuts[ties[len(ties) // 2]])
