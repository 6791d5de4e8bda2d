"""`solve` as a scikit-learn classifier."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from ..classifiers import Classifier
from ..families.search_options import SearchOptions
from ..problem import Problem
from ..result import Status
from ..solving import solve_and_prove
from .base import RuleClassifier


class ExactPUClassifier(RuleClassifier):
    """The classifier of provably least unbiased 0-1 risk.

    The parameters are the options of `erm01.solve`, but per-row propensities go to `fit`.
    A fit that ends unproved gives a `ConvergenceWarning`.

    Attributes:
        result_: The `Result`, with the risk, the bound and the status.
        classifier_: Its classifier, of the chosen family.
        coef_, intercept_: The same rule, of shapes (1, d) and (1,), as the score of `classes_[1]`.
            Only a half-space has them.
        classes_: The two values of y, in sorted order.
        pos_label_: The one that means labelled, and positive.
        estimated_propensity_: A `PropensityEstimate`, or None.
    """

    def __init__(
        self,
        *,
        propensity: float | str | None = None,
        propensity_features: Any = None,
        prior: float | None = None,
        sampling: str = "single",
        miss_cost: float = 1,
        pos_label: Any = None,
        encode: bool = False,
        family: str = "linear",
        max_features: int | None = None,
        signs: Mapping[Any, int] | None = None,
        max_depth: int | None = None,
        max_points: int | None = None,
        bins: int | None = None,
        solver: str = "auto",
        time_limit: float | None = 60,
        work_limit: float | None = None,
        threads: int | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        scheduler: str | None = None,
        proof: str | os.PathLike[str] | None = None,
    ) -> None:
        self.propensity = propensity
        self.propensity_features = propensity_features
        self.prior = prior
        self.sampling = sampling
        self.miss_cost = miss_cost
        self.pos_label = pos_label
        self.encode = encode
        self.family = family
        self.max_features = max_features
        self.signs = signs
        self.max_depth = max_depth
        self.max_points = max_points
        self.bins = bins
        self.solver = solver
        self.time_limit = time_limit
        self.work_limit = work_limit
        self.threads = threads
        self.checkpoint = checkpoint
        self.scheduler = scheduler
        self.proof = proof

    def _fit_rule(self, problem: Problem) -> Classifier:
        result = self.result_ = solve_and_prove(problem, SearchOptions.among(vars(self)), self.proof)
        if result.status != Status.OPTIMAL:
            warnings.warn(
                f"The classifier is not proved optimal ({result.status}): its risk is {result.risk:.6g} and "
                f"the lower bound is {result.lower_bound:.6g}. {result.note}",
                ConvergenceWarning,
                stacklevel=3,
            )
        return result.classifier
