"""The consensus of the near-optimal hyperplanes, as one linear rule."""

from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats
from erm01_solvers.search.control import Control

from ..families.chances import with_chances
from ..families.classifier import held_to_objective
from ..families.family import Averageable
from ..families.linear.classifier import LinearClassifier
from ..problem.checked import Problem
from ..problem.effect import Effect
from ..problem.propensity.estimate import PropensityEstimate
from ..problem.scorer import called_positive, features_for
from .options import SearchOptions
from .result import Result, Status
from .size_choice import SizeChoice

SECONDS_AFTER_CTRL_C = 2
ROWS_AT_ONCE = 256
CUT_SHORT = Status.INTERRUPTED, Status.OUT_OF_MEMORY


@dataclass(frozen=True, kw_only=True, eq=False)
class Consensus(Result):
    """The mean of the near-optimal hyperplanes. It is never proved optimal, and seldom is.

    Attributes:
        classifier: That mean.
        risk: Its risk on the training rows. `lower_bound` is the exact search's.
        exact: The `Result` of the exact search, with the least risk found and the bound.
            After a Ctrl-C, in the search or later, its status is `interrupted`.
        near_optima: A hyperplane in each row: its coefficients, then its intercept.
        status: `consensus`; or `interrupted` or `out_of_memory`, where it was cut short.
        seconds: Of the search and the averaging together.
    """

    classifier: LinearClassifier
    exact: Result
    near_optima: Floats = field(repr=False)
    lower_bound: float = field(init=False)
    status: Status = field(init=False)
    solver: str = field(init=False)
    estimated_propensity: PropensityEstimate | None = field(init=False)
    note: str | None = field(init=False)
    size_choice: SizeChoice | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        exact = self.exact
        vars(self).update(
            lower_bound=min(self.risk, exact.lower_bound),
            status=exact.status if exact.status in CUT_SHORT else Status.CONSENSUS,
            solver=exact.solver,
            estimated_propensity=exact.estimated_propensity,
            size_choice=exact.size_choice,
            note=None if exact.status == Status.OPTIMAL else f"Of the exact search: {exact.note}",
        )

    @property
    def spread(self) -> Floats:
        """The standard deviation over the near-optima of each coefficient, and then of the intercept."""
        size = np.maximum(np.abs(self.near_optima).max(axis=0), np.finfo(float).tiny)  # squares may overflow
        return (self.near_optima / size).std(axis=0) * size

    def positive_share(self, X: Any) -> Floats:
        """For each row, the share of the near-optima that call it positive."""
        rows, coef = features_for(self.classifier, X), self.near_optima[:, :-1].T
        shares = np.empty(len(rows))
        with np.errstate(over="ignore", invalid="ignore"):
            for first in range(0, len(rows), ROWS_AT_ONCE):
                part = slice(first, first + ROWS_AT_ONCE)
                shares[part] = np.count_nonzero(rows[part] @ coef > -self.near_optima[:, -1], axis=1)
        return shares / len(self.near_optima)


def consensus_around(exact: Result, problem: Problem, search: SearchOptions, searched: Control) -> Consensus:
    """The limits were the exact search's, which ran under `searched`. The averaging does a fixed work."""
    family, best = search.at_chosen_size(exact.size_choice).family, exact.classifier.direction
    assert isinstance(family, Averageable) and best is not None and search.consensus_seed is not None
    seconds = SECONDS_AFTER_CTRL_C if exact.status == Status.INTERRUPTED else inf
    control = Control(seconds, on_compile=searched.on_compile)
    near_optima = family.near_optima(problem.for_ranking(), best, search.consensus_seed, control)
    if control.interrupted:
        exact = replace(exact, status=Status.INTERRUPTED, note="Left to run, it would average more rules.")
    elif control.out_of_memory:
        exact = replace(
            exact, status=Status.OUT_OF_MEMORY, note="Memory ran out, so it averaged fewer rules."
        )
    mean = LinearClassifier.along((near_optima / len(near_optima)).sum(axis=0), problem.names)
    if not problem.terms.options.is_plain:  # every near-optimum's threshold moves with their mean's
        held = held_to_objective(mean, problem)
        near_optima, mean = near_optima + (held.direction - mean.direction), held
    called = called_positive(mean, problem.X)
    return Consensus(
        classifier=with_chances(mean, problem),
        risk=(risk := problem.terms.risk(called)),
        effect=Effect.of(problem.terms, called, risk),
        exact=exact,
        near_optima=near_optima,
        seconds=exact.seconds + control.elapsed,
    )
