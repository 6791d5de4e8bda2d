"""The hyperplane of least penalised surrogate risk."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from erm01_solvers.arrays import Flags, Floats, Indices

from ...checks import check_choice, check_count
from ...errors import InputError
from ..risk import RiskTerms
from ..scorer import LinearScorer
from .design import Design
from .losses import LOSSES
from .objective import SurrogateRisk, ridge_penalty
from .selection import best_columns
from .signed import best_signed_direction

RISKS = ("unbiased", "non-negative", "naive")


@dataclass(frozen=True, eq=False)
class Surrogate:
    loss: str
    risk: str
    max_features: int | None = None
    signs: Indices | None = None  # +1, -1 or 0 for each column
    included: Sequence[int] = ()  # columns that are among the `max_features`

    def __post_init__(self) -> None:
        check_choice("loss", self.loss, LOSSES)
        check_choice("risk", self.risk, RISKS)
        if self.max_features is not None:
            check_count("max_features", self.max_features)

    def fit(
        self, X: Floats, terms: RiskTerms, C: float, names: tuple[str, ...] | None = None
    ) -> LinearScorer:
        design = Design(X, terms.weight)
        if self.lacks_minimum(design, terms, C):
            raise InputError(
                f"With a miss cost of {terms.options.miss_cost:g}, the unbiased squared risk of these rows "
                f"falls for ever at C = {C:g}; use a smaller C, None to choose one, or risk='non-negative'."
            )
        direction, converged = self.direction(design, terms, C, self.columns(design, terms, C))
        if not converged:
            warnings.warn(
                f"The {self.risk} {self.loss} risk did not converge at C = {C:g}; try a smaller C.",
                ConvergenceWarning,
                stacklevel=4,
            )
        return design.scorer(direction, names)

    def lacks_minimum(self, design: Design, terms: RiskTerms, C: float) -> bool:
        """Signs aside. Where columns are chosen, only subsets that have a minimum are."""
        return not self._chooses_columns(design) and self.objective(design, terms, C).is_saddle

    def _chooses_columns(self, design: Design) -> bool:
        counted = int(design.varying.sum() + (~design.varying[list(self.included)]).sum())
        return self.max_features is not None and self.max_features < counted

    def columns(self, design: Design, terms: RiskTerms, C: float) -> Flags:
        """Those of X that a fit at this C may use."""
        chosen = np.ones(len(design.varying), dtype=bool)
        if self.max_features and self._chooses_columns(design):
            risk = self.objective(design, terms, C)
            chosen[:] = False
            kept = np.flatnonzero(np.isin(np.flatnonzero(design.varying), self.included)).tolist()
            count = self.max_features - len(self.included) + len(kept)
            chosen[design.varying] = best_columns(risk, count, self._signs(design), frozenset(kept))[:-1]
        return chosen

    def direction(self, design: Design, terms: RiskTerms, C: float, columns: Flags) -> tuple[Floats, bool]:
        """For `design.rows`, and whether the search converged."""
        allowed = np.append(columns[design.varying], True)
        return best_signed_direction(self.objective(design, terms, C), allowed, self._signs(design))

    def _signs(self, design: Design) -> Indices:
        signs = np.zeros(len(design.varying), np.int64) if self.signs is None else self.signs
        return np.append(signs[design.varying], 0)

    def objective(self, design: Design, terms: RiskTerms, C: float) -> SurrogateRisk:
        positive, marginal = terms.positive, terms.marginal
        if self.risk == "naive":
            positive, marginal = terms.weight * terms.labelled, terms.weight
        penalty, non_negative = ridge_penalty(design.rows, C), self.risk == "non-negative"
        missed = terms.options.miss_cost * positive
        return SurrogateRisk(
            design.rows, missed, marginal - positive, penalty, LOSSES[self.loss], non_negative
        )
