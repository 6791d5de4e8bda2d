"""How well a fitted model does on PU rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from erm01_solvers.arrays import Flags

from ..columns.frames import require_same_order
from ..columns.inputs import as_classes, as_column, require_length
from ..columns.spelling import label_value
from ..errors import InputError, warn
from ..estimators.classes import fitted_label, labelled_class
from ..families.classifier import Classifier
from ..problem.checked import Problem
from ..problem.intervals import Interval, lacks_propensities
from ..problem.metrics import (
    doubt_of_negative,
    intervals,
    intervals_with_estimate,
    intervals_without_labelling,
    true_metrics,
)
from ..problem.options import UNSTATED_PROPENSITY, RiskOptions
from ..problem.propensity.estimate import PropensityEstimate
from ..problem.risk import RiskTerms
from ..problem.terms import risk_terms
from ..solving.result import Result

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Sample:
    """The labels that a model is measured against. Every row has a positive weight."""

    terms: RiskTerms
    estimate: PropensityEstimate | None
    is_stand_in: bool  # whether the terms only stand in for an unknown propensity or prior

    def __post_init__(self) -> None:
        if not self.terms.total_positive:
            raise InputError(
                "No row is labelled, so nothing shows where the positives lie; give some that are."
            )

    def intervals(self, called: Flags) -> dict[str, Interval]:
        if self.is_stand_in:
            return intervals_without_labelling(self.terms, called)
        if self.estimate:
            return intervals_with_estimate(self.terms, called, self.estimate)
        return intervals(self.terms, called)

    def warn_of_doubts(self, called: Flags) -> None:
        terms = self.terms
        for doubt in terms.doubts_of_weights() if self.is_stand_in else _doubts(terms, called, self.estimate):
            warn(doubt)


def evaluate(
    model: Any,
    X: Any,
    s: Any,
    *,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    miss_cost: float = 1,
    pos_label: Any = None,
    truth: Any = None,
    lenient: bool = False,
) -> "pd.DataFrame":
    """Estimate a model's recall, workload, lift, precision, F1 and risk from PU rows it was not fitted on.

    Args:
        model: A result, a classifier, a loaded model or any fitted binary scikit-learn classifier.
        X: The rows, as the model's `predict` takes them.
        propensity, prior: With neither, every positive is assumed to have the same chance of a label.
            The risk, precision and F1 then have no estimate, only the range that the labels allow.
        pos_label: As for `solve`. By default the one that the model was fitted with, if `s` holds it.
        truth: The true classes, where they are known.
        lenient: As for `predict`. The other options are those of `solve`, and none is taken from the model.

    Returns:
        The rows `risk`, `recall`, `precision`, `f1`, `positive_share` (the workload) and `lift`. The columns
        are `estimate`, its 95% interval from `low` to `high`, and with `truth` the `true` figure on these
        rows. A ratio with a denominator of 0 is NaN. `attrs` holds the `estimated_propensity`, or None.
    """
    risk = RiskOptions(propensity, propensity_features, prior, sampling, sample_weight, miss_cost, pos_label)
    import pandas as pd  # slow to load, and the command does without

    require_same_order(X=X, s=s, propensity=propensity, sample_weight=sample_weight, truth=truth)
    called = _called_positive(model, X, pos_label, lenient)
    sample, kept, pos_label = checked_sample(model, X, s, risk, len(called))
    classes = None if truth is None else as_classes(truth, "truth", s, pos_label)
    if classes is not None:
        require_length(len(classes), len(called), "truth", "X")
    figures = evaluated(sample, called[kept], None if classes is None else classes[kept])
    table = pd.DataFrame.from_dict(figures, orient="index")
    table.attrs = {"estimated_propensity": sample.estimate}
    return table


def checked_sample(model: Any, X: Any, s: Any, risk: RiskOptions, rows: int) -> tuple[Sample, Flags, Any]:
    """The sample, which of the caller's rows are in it, and the label that means positive."""
    if risk.pos_label is None:
        fitted = fitted_label(model)
        label = fitted if fitted is not None and _spelled_as_fitted(s, model) else _kept_label(model, s)
        risk = replace(risk, pos_label=label)
    estimate = None
    if risk.estimator:
        estimate = Problem.checked(X, s, risk, encode=True).estimate
        assert estimate
        terms = risk_terms(s, replace(risk, propensity=estimate.values, propensity_features=None))
    else:  # X is the model's business, and may hold anything
        terms = risk_terms(s, with_stand_in(risk))
    require_length(len(terms.labelled), rows, "s", "X")
    kept = terms.weight > 0
    return Sample(terms.subset(kept), estimate, risk.lacks_labelling), kept, risk.pos_label


def with_stand_in(risk: RiskOptions) -> RiskOptions:
    """Where it has neither a propensity nor a prior, one that lets the labelled rows be counted."""
    if not risk.lacks_labelling:
        return risk
    is_single = risk.sampling == "single"
    return replace(risk, propensity=UNSTATED_PROPENSITY) if is_single else replace(risk, prior=1)


def evaluated(sample: Sample, called: Flags, truth: Flags | None) -> dict[str, dict[str, float]]:
    """The figures of each metric."""
    sample.warn_of_doubts(called)
    figures = {name: interval._asdict() for name, interval in sample.intervals(called).items()}
    if truth is not None:
        for name, value in true_metrics(sample.terms, called, truth).items():
            figures[name]["true"] = value
    return figures


def _doubts(terms: RiskTerms, called: Flags, estimate: PropensityEstimate | None) -> Iterator[str]:
    yield from terms.doubts()
    if too_good := doubt_of_negative(terms.risk(called), terms, lambda: called, parameters=0):
        yield too_good
    if estimate and estimate.features:
        yield (
            "The intervals allow for propensities that vary as estimated, or not at all. "
            "If they vary otherwise, the true figures can lie outside."
        )
    for side, rows in (("negative", ~called), ("positive", called)):
        if lacks_propensities(terms, rows):
            yield (
                f"No row that the model calls {side} is labelled or has a propensity, so any of them may be "
                "positive. For narrower intervals, give the unlabelled rows their propensities too."
            )


def _kept_label(model: Any, s: Any) -> Any:
    """The value in `s` that a rule was told is positive. Booleans already say which rows are labelled."""
    classifier = model.classifier if isinstance(model, Result) else model
    if not (isinstance(classifier, Classifier) and classifier.label):
        return None
    wanted, values = label_value(classifier.label.value), dict.fromkeys(as_column(s, "s").tolist())
    return next((value for value in values if label_value(str(value)) == wanted), None)


def _called_positive(model: Any, X: Any, pos_label: Any, lenient: bool) -> Flags:
    if isinstance(model, Result):
        model = model.classifier
    if isinstance(model, Classifier):
        return model.predict(X, lenient=lenient) == 1
    if lenient:
        raise InputError("lenient is for a rule; set it on the erm01 estimator itself, with set_params.")
    if not (hasattr(model, "predict") and hasattr(model, "classes_")):
        raise InputError(
            f"This {type(model).__name__} is not a fitted classifier; "
            "give one, a result, or what load_model returns."
        )
    classes = np.asarray(model.classes_).tolist()
    if len(classes) != 2 or np.ndim(classes) != 1:
        raise InputError(f"The classifier has the classes {classes}; give one that has two.")
    # The model may have been fitted on labels that were spelled otherwise than s.
    named = pos_label if pos_label in classes and fitted_label(model) is None else fitted_label(model)
    return np.asarray(model.predict(X)) == labelled_class(classes, named)


def _spelled_as_fitted(s: Any, model: Any) -> bool:
    return set(as_column(s, "s").tolist()) == set(np.asarray(model.classes_).tolist())
