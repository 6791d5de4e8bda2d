"""Linear classifiers that minimise a penalised surrogate of the PU risk."""

import warnings
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..classifiers import Classifier, LinearClassifier
from ..errors import InputError, PUWarning
from .base import RuleClassifier
from .design import Design
from .losses import LOSSES
from .objective import SurrogateRisk, best_direction, ridge_penalty
from .sample import Sample

RISKS = ("unbiased", "non-negative", "naive")
C_GRID = (1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e2, 1e3)
FALLBACK_C = 1.0


class SurrogatePUClassifier(RuleClassifier):
    """A linear classifier fitted with a surrogate in place of the 0-1 loss.

    Args:
        loss: "logistic", "hinge", "double-hinge", "squared" or "sigmoid".
        risk: "unbiased"; "non-negative", which counts the negatives' part of the risk only
            where it is above 0; or "naive", which takes every unlabelled row for a negative.
        C: The inverse penalty on the coefficients of the standardised columns.
            None chooses it by cross-validated SAR risk.
        cv: The folds for that choice: a number, a splitter or a list of splits.
        propensity, propensity_features, prior, sampling: As for `ExactPUClassifier`.

    Attributes:
        C_: The value used. The others are those of `ExactPUClassifier`, without `result_`.
    """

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
    ) -> None:
        self.loss = loss
        self.risk = risk
        self.C = C
        self.cv = cv
        self.propensity = propensity
        self.propensity_features = propensity_features
        self.prior = prior
        self.sampling = sampling

    def _fit_rule(self, sample: Sample) -> Classifier:
        surrogate = Surrogate(self.loss, self.risk)
        if self.C is not None and not (isinstance(self.C, Real) and 0 < float(self.C) < np.inf):
            raise InputError(f"C is {self.C!r}; use a finite number above 0, or None to cross-validate it.")
        self.C_ = surrogate.choose_C(sample, self.cv) if self.C is None else float(self.C)
        return surrogate.fit(sample, self.C_)


@dataclass(frozen=True)
class Surrogate:
    loss: str
    risk: str

    def __post_init__(self) -> None:
        for name, known in (("loss", tuple(LOSSES)), ("risk", RISKS)):
            if getattr(self, name) not in known:
                raise InputError(
                    f"{name} is {getattr(self, name)!r}; use one of {', '.join(map(repr, known))}."
                )

    def fit(self, sample: Sample, C: float) -> LinearClassifier:
        sample = sample.weighed()
        design = Design(sample.X, sample.weight)
        direction, converged = best_direction(self._objective(sample, design, C))
        if not converged:
            warnings.warn(
                f"The {self.risk} {self.loss} risk did not converge at C = {C:g}; try a smaller C.",
                ConvergenceWarning,
                stacklevel=4,
            )
        return design.classifier(direction, sample.names)

    def choose_C(self, sample: Sample, cv: Any) -> float:
        """The C of least held-out SAR 0-1 risk, and of those the strongest penalty."""
        splits = sample.splits(cv)
        if not splits:
            warnings.warn(
                "Cross-validation needs two labelled rows and two unlabelled ones, so the penalty "
                f"was not tuned: C = {FALLBACK_C:g}.",
                PUWarning,
                stacklevel=4,
            )
            return FALLBACK_C
        costs = np.zeros(len(C_GRID))
        for kept, held in splits:
            part = sample.subset(kept).weighed()
            design = Design(part.X, part.weight)
            for index, C in enumerate(C_GRID):
                direction, _ = best_direction(self._objective(part, design, C))
                costs[index] += sample.terms.cost[held] @ design.classifier(direction).predict(sample.X[held])
        return C_GRID[np.argmax(costs <= costs.min() + 1e-12 * sample.terms.total)]

    def _objective(self, sample: Sample, design: Design, C: float) -> SurrogateRisk:
        positive, marginal = sample.terms.positive, sample.terms.marginal
        if self.risk == "naive":
            positive, marginal = sample.weight * sample.labelled, sample.weight
        penalty, non_negative = ridge_penalty(design.rows, C), self.risk == "non-negative"
        return SurrogateRisk(
            design.rows, positive, marginal - positive, penalty, LOSSES[self.loss], non_negative
        )
