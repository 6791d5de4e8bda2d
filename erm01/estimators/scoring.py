"""One minus the held-out SAR risk. Accuracy against the labels would reward missing unlabelled positives."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.validation import column_or_1d

from erm01_solvers.arrays import Flags

from ..columns.frames import require_same_order
from ..columns.inputs import require_length, unmasked
from ..errors import InputError, PUWarning
from ..problem.objectives import ObjectiveTerms
from ..problem.options import RiskOptions
from ..problem.risk import RiskTerms
from ..problem.terms import risk_terms
from .classes import fitted_label, labelled_class

HOW_TO_ROUTE = (
    "Pass propensity= to this call. Inside a Pipeline, GridSearchCV or cross_validate, first call "
    "sklearn.set_config(enable_metadata_routing=True), then use fit(X, y, propensity=e) "
    "or cross_validate(..., params={'propensity': e})."
)


def sar_scorer(
    *,
    propensity: float | None = None,
    prior: float | None = None,
    sampling: str = "single",
    miss_cost: float = 1,
    budget: float | None = None,
    min_recall: float | None = None,
    objective: str = "risk",
    pos_label: Any = None,
) -> Any:
    """A `scoring=` for any binary classifier: one minus the PU risk on the held-out rows.

    Give a constant propensity or a prior, or neither for per-row propensities, which come
    through metadata routing. So does `sample_weight`. `pos_label` is y's value on labelled rows.
    With `budget`, `min_recall` or `objective`, the score is the recall, one minus the share of rows called
    positive, or F1. The first two need no propensity. A classifier that breaks the limit is scored as if
    rows drawn at random were dropped from its positives, or added to them, until it kept the limit.
    `miss_cost` is the scorer's own, so that candidates with different ones are measured alike.
    """
    require_constant(propensity)
    risk = RiskOptions(
        propensity, None, prior, sampling, None, miss_cost, None, budget, min_recall, objective
    )
    if not risk.lacks_labelling or sampling != "single":
        risk_terms([0, 1], risk)  # searches turn a scorer's errors into NaN, so refuse bad options now
    return SarScorer(propensity, prior, sampling, pos_label, risk.miss_cost, budget, min_recall, objective)


@dataclass(frozen=True)
class SarScorer:
    propensity: float | None
    prior: float | None
    sampling: str
    pos_label: Any = None
    miss_cost: float = 1
    budget: float | None = None
    min_recall: float | None = None
    objective: str = "risk"

    def __call__(
        self, estimator: Any, X: Any, y: Any, sample_weight: Any = None, propensity: Any = None
    ) -> float:
        return sar_score(estimator, X, y, self._risk_options(sample_weight, propensity), enforce_limit=True)

    def _risk_options(self, sample_weight: Any, per_row: Any) -> RiskOptions:
        risk = RiskOptions(sample_weight=sample_weight, miss_cost=self.miss_cost, pos_label=self.pos_label)
        risk = replace(risk, budget=self.budget, min_recall=self.min_recall, objective=self.objective)
        if per_row is not None:
            return replace(risk, propensity=per_row)
        if self.propensity is None and self.prior is None and not risk.has_limit:
            raise InputError(
                f"No propensities reached the scorer. {HOW_TO_ROUTE} "
                "A constant propensity or a prior goes in sar_scorer()."
            )
        return replace(risk, propensity=self.propensity, prior=self.prior, sampling=self.sampling)

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner="sar_scorer")
        request.score.add_request(param="propensity", alias=self.propensity is None and self.prior is None)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def _accept_sample_weight(self) -> bool:
        """Without routing, a search with several scorers asks each of them this."""
        return True

    # TunedThresholdClassifierCV reads these three, and then scores the predictions of each threshold.
    _sign: ClassVar = 1

    @property
    def _kwargs(self) -> dict[str, Any]:
        return {"pos_label": self.pos_label}

    def _score_func(
        self,
        y: Any,
        predictions: Any,
        pos_label: Any = None,
        sample_weight: Any = None,
        propensity: Any = None,
    ) -> float:
        labels, risk = column_or_1d(unmasked(y)), self._risk_options(sample_weight, propensity)
        if len(classes := np.unique(labels).tolist()) != 2:
            raise InputError(
                "To tune a threshold, each fold needs labelled and unlabelled rows; "
                "use stratified folds, or fewer of them."
            )
        terms, called = _held_out(labels, predictions, labelled_class(classes, pos_label), risk)
        # Among equally good rows, dropping some at random costs nothing, so a looser threshold would tie.
        breaks_limit = isinstance(terms, ObjectiveTerms) and not terms.goal.allows(terms.goal.sums(called))
        return -1 if breaks_limit else 1 - terms.risk(called)


def sar_score(estimator: Any, X: Any, y: Any, risk: RiskOptions, enforce_limit: bool = False) -> float:
    require_same_order(X=X, y=y, propensity=risk.propensity, sample_weight=risk.sample_weight)
    predictions, labels, classes = estimator.predict(X), column_or_1d(unmasked(y)), estimator.classes_
    if len(classes) != 2:
        raise InputError(
            f"The classifier has {len(classes)} classes; fit it on labelled and unlabelled rows."
        )
    if (unknown := ~np.isin(labels, classes)).any():
        row = unknown.argmax()
        raise InputError(
            f"y, row {row} holds {labels[row]}; use the values that fit saw, {classes.tolist()}."
        )
    require_length(len(labels), len(predictions), "y", "X")
    named = fitted_label(estimator) if risk.pos_label is None else risk.pos_label
    terms, called = _held_out(labels, predictions, labelled_class(np.asarray(classes).tolist(), named), risk)
    if enforce_limit and isinstance(terms, ObjectiveTerms):
        return 1 - terms.risk_within_limit(called)
    return 1 - terms.risk(called)


def _held_out(
    labels: np.ndarray, predictions: np.ndarray, positive: Any, risk: RiskOptions
) -> tuple[RiskTerms, Flags]:
    terms = risk_terms(labels == positive, replace(risk, pos_label=None))
    if not terms.total_positive:
        warnings.warn(
            "No held-out row is labelled, so this score only rewards calling rows negative. "
            "Use stratified folds, or fewer of them.",
            PUWarning,
            stacklevel=4,
        )
    return terms, predictions == positive


def require_constant(propensity: Any) -> None:
    if np.ndim(propensity):
        raise InputError(
            "Per-row propensities must be split with their rows, so they cannot be set in advance: "
            "give them to fit(X, y, propensity=e)."
        )
