"""The consensus of the near-optimal hyperplanes as a scikit-learn classifier."""

import warnings
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from erm01_solvers.arrays import Floats

from ..checks import check_count
from ..disk.outputs import FilePath
from ..families.classifier import Classifier
from ..families.linear.family import Hyperplanes
from ..families.registry import family_named
from ..problem.checked import Problem
from ..solving.consensus import Consensus
from ..solving.options import SearchOptions
from ..solving.pipeline import solve_problem
from ..solving.result import Status
from .rule import RuleClassifier


class ConsensusPUClassifier(RuleClassifier):
    """The mean of the near-optimal hyperplanes: one linear rule, which errs less on new rows than the best.

    It does not have the least training risk, and never claims to.

    Args:
        max_features: It then averages over the columns of the best rule that has at most so many.
        solver, time_limit, work_limit, threads, checkpoint, scheduler: For the exact search, which gives
            the bound. The averaging does a fixed amount of work after it.
        random_state: A whole number, a `RandomState`, or None for numpy's own.
        propensity, propensity_features, prior, sampling, miss_cost, pos_label, encode, missing,
        lenient, include, signs:
            As for `ExactPUClassifier`.

    Attributes:
        result_: A `Consensus`, with its `risk`, the `lower_bound` and the `exact` search's `Result`.
        coef_spread_, intercept_spread_: The standard deviations over the near-optima, shaped as `coef_`
            and `intercept_`. The others are those of `ExactPUClassifier`.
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
        max_features: int | str | None = None,
        include: Any = None,
        signs: Mapping[Any, int] | None = None,
        solver: str = "auto",
        time_limit: float | None = 60,
        work_limit: float | None = None,
        threads: int | None = None,
        checkpoint: FilePath | None = None,
        scheduler: str | None = None,
        random_state: int | np.random.RandomState | None = 0,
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
        self.max_features = max_features
        self.include = include
        self.signs = signs
        self.solver = solver
        self.time_limit = time_limit
        self.work_limit = work_limit
        self.threads = threads
        self.checkpoint = checkpoint
        self.scheduler = scheduler
        self.random_state = random_state

    def positive_share(self, X: Any) -> Floats:
        """For each row, the share of the near-optima that call it positive.

        It tells how sure the class is, and is not the chance that the row is positive.
        """
        rows = self._rows(X)
        return self.result_.positive_share(rows)

    def _fit_rule(self, problem: Problem) -> Classifier:
        family = family_named(
            Hyperplanes.name, max_features=self.max_features, include=self.include, signs=self.signs
        )
        limits = self.time_limit, self.work_limit, self.threads
        search = SearchOptions(
            family, self.solver, *limits, self.checkpoint, self.scheduler, consensus_seed=self._seed()
        )
        result = self.result_ = cast(Consensus, solve_problem(problem, search))
        self.coef_spread_, self.intercept_spread_ = result.spread[None, :-1], result.spread[-1:]
        if result.status == Status.INTERRUPTED:
            warnings.warn(
                f"The fit was interrupted; its rule is the mean of {len(result.near_optima)} near-optima.",
                ConvergenceWarning,
                stacklevel=3,
            )
        return result.classifier

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(2**31 - 1))
        check_count("random_state", self.random_state, least=0)
        return int(self.random_state)
