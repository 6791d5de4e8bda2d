"""The hyperplane of least penalised surrogate risk."""

import warnings
from dataclasses import dataclass

from sklearn.exceptions import ConvergenceWarning

from erm01_solvers.arrays import Floats

from ..checks import check_choice
from ..classifiers import LinearClassifier
from ..risk import RiskTerms
from .design import Design
from .losses import LOSSES
from .objective import SurrogateRisk, best_direction, ridge_penalty

RISKS = ("unbiased", "non-negative", "naive")


@dataclass(frozen=True)
class Surrogate:
    loss: str
    risk: str

    def __post_init__(self) -> None:
        check_choice("loss", self.loss, LOSSES)
        check_choice("risk", self.risk, RISKS)

    def fit(
        self, X: Floats, terms: RiskTerms, C: float, names: tuple[str, ...] | None = None
    ) -> LinearClassifier:
        design = Design(X, terms.weight)
        direction, converged = best_direction(self.objective(design, terms, C))
        if not converged:
            warnings.warn(
                f"The {self.risk} {self.loss} risk did not converge at C = {C:g}; try a smaller C.",
                ConvergenceWarning,
                stacklevel=4,
            )
        return design.classifier(direction, names)

    def objective(self, design: Design, terms: RiskTerms, C: float) -> SurrogateRisk:
        positive, marginal = terms.positive, terms.marginal
        if self.risk == "naive":
            positive, marginal = terms.weight * terms.labelled, terms.weight
        penalty, non_negative = ridge_penalty(design.rows, C), self.risk == "non-negative"
        missed = terms.options.miss_cost * positive
        return SurrogateRisk(
            design.rows, missed, marginal - positive, penalty, LOSSES[self.loss], non_negative
        )
