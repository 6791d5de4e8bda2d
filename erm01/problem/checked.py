"""The caller's rows and risk options, checked once. Everything below the public functions takes this."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from erm01_solvers.arrays import Flags, Floats, Indices

from ..checks import check_switch
from ..columns.encoding import EncodedMatrix, Encoding, RawTable
from ..columns.frames import require_same_order
from ..columns.inputs import as_features, default_names, is_frame, require_length
from ..columns.label import PositiveLabel
from ..columns.learning import learnt
from ..columns.tables import encoded_to_fit
from ..errors import warn
from .objectives import ObjectiveTerms
from .options import UNSTATED_PROPENSITY, RiskOptions
from .propensity.clock import UNLIMITED, Allowance
from .propensity.estimate import PropensityEstimate
from .propensity.estimation import MAX_ROUNDS, estimated
from .risk import RiskTerms
from .scorer import Scorer, called_positive
from .terms import risk_terms

Fitted = TypeVar("Fitted", bound=Scorer)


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
    encoding: Encoding | None = None
    raw: RawTable | None = None  # the rows that the encoding made X from
    label: PositiveLabel | None = None

    @classmethod
    def checked(
        cls,
        X: Any,
        s: Any,
        risk: RiskOptions,
        encode: bool = False,
        missing: Any = None,
        allowance: Allowance = UNLIMITED,
    ) -> "Problem":
        """Propensities are estimated here, where `risk` names a method."""
        if risk.estimator:
            counted = cls.checked(
                X, s, replace(risk, propensity=UNSTATED_PROPENSITY, propensity_features=None), encode, missing
            )
            estimate = counted.estimated_propensity(risk.estimator, risk.propensity_features, allowance)
            return replace(counted.under(propensity=estimate.values[counted.given.kept]), estimate=estimate)
        if type(X) is not np.ndarray or type(s) is not np.ndarray:
            require_same_order(X=X, s=s, propensity=risk.propensity, sample_weight=risk.sample_weight)
        problem = cls._of_terms(X, risk_terms(s, risk), "s", risk.sample_weight is not None, encode, missing)
        if risk.pos_label is not None:
            return replace(problem, label=PositiveLabel(str(risk.pos_label)))
        return replace(problem, label=X.label) if isinstance(X, EncodedMatrix) else problem

    @classmethod
    def of_costs(
        cls, X: Any, cost: Any, sample_weight: Any = None, encode: bool = False, missing: Any = None
    ) -> "Problem":
        from .costs import cost_terms  # here, to keep it out of every start-up

        require_same_order(X=X, cost=cost, sample_weight=sample_weight)
        return cls._of_terms(
            X, cost_terms(cost, sample_weight), "cost", sample_weight is not None, encode, missing
        )

    @classmethod
    def _of_terms(
        cls, X: Any, terms: RiskTerms, source: str, weighted: bool, encode: bool, missing: Any
    ) -> "Problem":
        """`source` names the argument that the terms came from."""
        if encode is not False:
            check_switch("encode", encode)
        if encode or missing is not None or (is_frame(X) and len(X.columns)):
            X = encoded_to_fit(X, terms.weight, encode, missing, source)
        matrix, names = as_features(X, to_fit=True)
        require_length(len(terms.labelled), len(matrix), source, "X")
        encoding, raw = (X.encoding, X.raw) if isinstance(X, EncodedMatrix) else (None, None)
        raw = raw if encoding and encoding.fills_gaps else None  # only then does a fold learn again
        if not weighted or terms.weight.all():
            given = GivenRows(matrix, terms.labelled, slice(None))
            return cls(matrix, names, terms.netted(matrix), given, None, encoding, raw)
        kept = terms.weight > 0
        given, raw = GivenRows(matrix, terms.labelled, kept), None if raw is None else raw[kept]
        matrix = matrix[kept]
        return cls(matrix, names, terms.subset(kept).netted(matrix), given, None, encoding, raw)

    @property
    def features(self) -> tuple[str, ...]:
        """The names of X's columns, made up where the caller gave none."""
        return self.names or default_names(self.X.shape[1])

    @property
    def rarer_count(self) -> int:
        """The number of labelled rows or of unlabelled ones, whichever is less."""
        return int(np.bincount(self.terms.labelled, minlength=2).min())

    def risk_of(self, classifier: Scorer) -> float:
        return self.terms.risk(called_positive(classifier, self.X))

    def fold(self, kept: Indices, held: Indices) -> tuple["Problem", Floats]:
        """Some rows as a problem of their own, and the features of others. It learns its own encoding."""
        terms = self.terms.subset(kept)
        if self.raw is None or self.encoding is None or not self.encoding.fills_gaps:
            X, names, encoding, held_out = self.X[kept], self.names, self.encoding, self.X[held]
        else:
            own = learnt(self.raw[kept], terms.weight)
            X, names, encoding, held_out = (
                own.values,
                own.columns,
                own.encoding,
                own.encoding.apply(self.raw[held]),
            )
        given, raw = GivenRows(X, terms.labelled, slice(None)), None if self.raw is None else self.raw[kept]
        return Problem(X, names, terms, given, encoding=encoding, raw=raw), held_out

    def for_raw_rows(self, classifier: Fitted) -> Fitted:
        """A classifier that was fitted on X, made to take rows as the caller gave them."""
        return replace(classifier, encoding=self.encoding or classifier.encoding, label=self.label)

    def under(self, **changes: Any) -> "Problem":
        """The same rows with other risk options."""
        terms = risk_terms(self.terms.labelled, replace(self.terms.options, **changes))
        return replace(self, terms=terms, estimate=None)

    def for_ranking(self) -> "Problem":
        """For a method that minimises a sum of costs. This problem's objective then sets its threshold."""
        return self.under(**self.terms.ranking_options()) if isinstance(self.terms, ObjectiveTerms) else self

    def estimated_propensity(
        self, method: str, features: Any, allowance: Allowance, rounds: int = MAX_ROUNDS
    ) -> PropensityEstimate:
        """Fitted on the problem's rows, with a value for each given row."""
        estimate = estimated(
            self.X, self.names, self.terms.plain, method, features, rounds, self.encoding, allowance
        )
        return replace(estimate, values=estimate.predict(self.given.X))

    def warn_of_doubts(self) -> None:
        for doubt in self.terms.doubts():
            warn(doubt)

    def warn_if_too_good(self, classifier: Scorer, risk: float) -> None:
        """Of a classifier that was fitted on these rows, and has that risk."""
        if risk >= 0 or not self.terms.options.is_plain:
            return
        from .metrics import doubt_of_negative  # here, to keep it out of every start-up

        if doubt := doubt_of_negative(
            risk, self.terms, lambda: called_positive(classifier, self.X), self.X.shape[1] + 1
        ):
            warn(doubt)
