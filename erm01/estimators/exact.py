"""`solve` as a scikit-learn classifier."""

import warnings
from collections.abc import Mapping
from typing import Any, Literal

from sklearn.exceptions import ConvergenceWarning

from ..disk.outputs import FilePath
from ..families.classifier import Classifier
from ..families.registry import family_named
from ..problem.checked import Problem
from ..solving.options import SearchOptions
from ..solving.pipeline import solve_problem
from ..solving.result import Status
from ..wording import bound_in_words
from .rule import RuleClassifier


class ExactPUClassifier(RuleClassifier):
    """The classifier of provably least unbiased 0-1 risk.

    The parameters are the options of `erm01.solve`, but per-row propensities go to `fit`.
    With `lenient`, it scores rows that have far more gaps or unseen values than the training rows had.
    A fit that ends unproved gives a `ConvergenceWarning`.

    Attributes:
        result_: The `Result`, with the risk, the bound and the status.
        classifier_: Its classifier, of the chosen family.
        coef_, intercept_: The same rule, of shapes (1, d) and (1,), as the score of `classes_[1]`.
            Trees and scorecards with `bins` have none.
        feature_names_in_: The names of a data frame's columns.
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
        budget: float | None = None,
        min_recall: float | None = None,
        objective: str = "risk",
        pos_label: Any = None,
        encode: bool = False,
        missing: Any = None,
        lenient: bool = False,
        family: str = "linear",
        max_features: int | str | None = None,
        include: Any = None,
        signs: Mapping[Any, int] | None = None,
        max_depth: int | str | None = None,
        max_points: int | None = None,
        bins: int | Literal["auto"] | None = None,
        solver: str = "auto",
        time_limit: float | None = 60,
        work_limit: float | None = None,
        threads: int | None = None,
        checkpoint: FilePath | None = None,
        scheduler: str | None = None,
        proof: FilePath | None = None,
    ) -> None:
        self.propensity = propensity
        self.propensity_features = propensity_features
        self.prior = prior
        self.sampling = sampling
        self.miss_cost = miss_cost
        self.budget = budget
        self.min_recall = min_recall
        self.objective = objective
        self.pos_label = pos_label
        self.encode = encode
        self.missing = missing
        self.lenient = lenient
        self.family = family
        self.max_features = max_features
        self.include = include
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
        family = family_named(
            self.family,
            max_features=self.max_features,
            include=self.include,
            signs=self.signs,
            max_depth=self.max_depth,
            max_points=self.max_points,
            bins=self.bins,
        )
        limits = self.time_limit, self.work_limit, self.threads
        search = SearchOptions(family, self.solver, *limits, self.checkpoint, self.scheduler, self.proof)
        result = self.result_ = solve_problem(problem, search)
        if result.status != Status.OPTIMAL:
            warnings.warn(
                f"The classifier is not proved optimal ({result.status}): its risk is {result.risk:.6g}; "
                f"lower bound: {bound_in_words(result.risk, result.lower_bound)}. {result.note}",
                ConvergenceWarning,
                stacklevel=3,
            )
        return result.classifier
