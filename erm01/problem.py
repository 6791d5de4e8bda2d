"""The caller's rows and risk options, checked once. Everything below the public functions takes this."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats, Indices

from .classifiers import Classifier, called_positive
from .errors import PUWarning
from .inputs import as_features, require_length
from .options import RiskOptions
from .propensity.estimate import PropensityEstimate
from .propensity.estimation import MAX_ROUNDS, estimated
from .risk import RiskTerms, doubts, risk_terms


class GivenRows(NamedTuple):
    """The rows as the caller counts them, those of weight 0 included."""

    X: Floats
    labelled: Flags
    kept: Flags | slice  # picks the problem's rows from these


@dataclass(frozen=True, eq=False)
class Problem:
    """Only rows of positive weight are in it, so no other can move a threshold, a margin or a fold.

    X may be the caller's own array. Nothing writes to it, or to any other array here.
    """

    X: Floats
    names: tuple[str, ...] | None
    terms: RiskTerms  # the labels, the weights and the signed costs
    given: GivenRows
    estimate: PropensityEstimate | None = None

    @classmethod
    def checked(cls, X: Any, s: Any, risk: RiskOptions) -> "Problem":
        """Propensities are estimated here, where `risk` names a method."""
        if risk.estimator:
            counted = cls.checked(X, s, replace(risk, propensity=1, propensity_features=None))
            estimate = counted.estimated_propensity(risk.estimator, risk.propensity_features)
            return replace(counted.under(propensity=estimate.values[counted.given.kept]), estimate=estimate)
        matrix, names = as_features(X)
        terms = risk_terms(s, risk)
        require_length(len(terms.labelled), len(matrix), "s", "X")
        if risk.sample_weight is None or terms.weight.all():
            return cls(matrix, names, terms, GivenRows(matrix, terms.labelled, slice(None)))
        kept = terms.weight > 0
        return cls(matrix[kept], names, terms.subset(kept), GivenRows(matrix, terms.labelled, kept))

    @property
    def rarer_count(self) -> int:
        """The number of labelled rows or of unlabelled ones, whichever is less."""
        return int(np.bincount(self.terms.labelled, minlength=2).min())

    def risk_of(self, classifier: Classifier) -> float:
        return self.terms.risk(called_positive(classifier, self.X))

    def subset(self, rows: Indices) -> "Problem":
        """Some rows as a problem of their own, such as a fold."""
        X, terms = self.X[rows], self.terms.subset(rows)
        return Problem(X, self.names, terms, GivenRows(X, terms.labelled, slice(None)))

    def under(self, **changes: Any) -> "Problem":
        """The same rows with other risk options."""
        terms = risk_terms(self.terms.labelled, replace(self.terms.options, **changes))
        return replace(self, terms=terms, estimate=None)

    def estimated_propensity(
        self, method: str, features: Any, rounds: int = MAX_ROUNDS
    ) -> PropensityEstimate:
        """Fitted on the problem's rows, with a value for each given row."""
        estimate = estimated(self.X, self.names, self.terms, method, features, rounds)
        return replace(estimate, values=estimate.predict(self.given.X))

    def warn_of_doubts(self) -> None:
        """The warnings point at the caller of the function that calls this."""
        for doubt in doubts(self.terms):
            warnings.warn(doubt, PUWarning, stacklevel=3)
