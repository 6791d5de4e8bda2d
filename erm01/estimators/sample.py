"""Checked PU rows with their risk options, which can be cut into folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold, check_cv

from erm01_solvers.arrays import Flags, Floats, Indices

from ..errors import InputError
from ..inputs import as_features, as_row_values, require_length
from ..risk import RiskTerms, risk_terms

Split = tuple[Indices, Indices]  # the rows to fit on, and the rows held out


@dataclass(frozen=True)
class Sample:
    X: Floats
    names: tuple[str, ...] | None
    labelled: Flags
    weight: Floats
    propensity: Floats | None
    prior: float | None
    sampling: str

    @classmethod
    def checked(
        cls,
        X: Any,
        s: Any,
        *,
        propensity: Any = None,
        prior: float | None = None,
        sampling: str = "single",
        sample_weight: Any = None,
    ) -> "Sample":
        matrix, names = as_features(X)
        sample_weight = None if sample_weight is None else np.asarray(sample_weight)
        terms = risk_terms(
            s, propensity=propensity, prior=prior, sampling=sampling, sample_weight=sample_weight
        )
        require_length(len(terms.labelled), len(matrix), "s", "X")
        weight = risk_terms(s, propensity=1, sample_weight=sample_weight).marginal
        chance = None if propensity is None else as_row_values(propensity, len(matrix), "propensity")
        return cls(matrix, names, terms.labelled, weight, chance, prior, sampling)

    @property
    def risk_options(self) -> dict[str, Any]:
        return {
            "propensity": self.propensity,
            "prior": self.prior,
            "sampling": self.sampling,
            "sample_weight": self.weight,
        }

    @cached_property
    def terms(self) -> RiskTerms:
        return risk_terms(self.labelled, **self.risk_options)

    @property
    def rarer_count(self) -> int:
        """The number of labelled rows or of unlabelled ones, whichever is less. Weight 0 does not count."""
        return int(np.bincount(self.labelled[self.weight > 0], minlength=2).min())

    def subset(self, rows: Indices | Flags) -> "Sample":
        chance = None if self.propensity is None else self.propensity[rows]
        return replace(
            self, X=self.X[rows], labelled=self.labelled[rows], weight=self.weight[rows], propensity=chance
        )

    def weighed(self) -> "Sample":
        """Without the rows of weight 0, which must not move a threshold or a margin."""
        return self if self.weight.all() else self.subset(self.weight > 0)

    def splits(self, cv: Any, seed: int = 0) -> list[Split]:
        """A number gives that many stratified folds, or as many as leave no fold without a labelled row.

        That may be none. Anything else is a scikit-learn splitter or a list of splits.
        """
        if not isinstance(cv, Integral):
            return self._checked_splits(list(check_cv(cv, classifier=True).split(self.X, self.labelled)))
        if int(cv) < 2:
            raise InputError(f"cv is {cv}; use 2 folds or more.")
        if self.rarer_count < 2:
            return []
        rows = np.flatnonzero(self.weight > 0)
        folds = StratifiedKFold(min(int(cv), self.rarer_count), shuffle=True, random_state=seed)
        return [(rows[kept], rows[held]) for kept, held in folds.split(rows, self.labelled[rows])]

    def _checked_splits(self, splits: list[Split]) -> list[Split]:
        for number, (kept, _) in enumerate(splits):
            if not self.subset(kept).rarer_count:
                raise InputError(
                    f"Split {number} of cv leaves no labelled row to fit on, or no unlabelled one; "
                    "use stratified folds."
                )
        return splits
