"""The consensus of the near-optimal hyperplanes, as one linear rule."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, cast

import numpy as np

from erm01_solvers.arrays import Floats
from erm01_solvers.runtime.control import Control

from .checks import check_count
from .classifiers import LinearClassifier, features_for
from .errors import InputError
from .families.search_options import SearchOptions
from .families.signs import column_signs
from .fitting.evidence import evidence
from .fitting.robust_design import RobustDesign
from .problem import Problem
from .result import Progress, Result, Status
from .solving import solve_problem
from .wording import option

SECONDS_AFTER_CTRL_C = 2
ROWS_AT_ONCE = 256
ROWS_FOR_SCALES = 50_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Consensus:
    """The mean of the near-optimal hyperplanes. It is never proved optimal, and seldom is.

    Attributes:
        classifier: That mean.
        risk: Its risk on the training rows.
        exact: The `Result` of the exact search, with the least risk found and the bound.
            After a Ctrl-C, in the search or later, its status is `interrupted`.
        near_optima: A hyperplane in each row: its coefficients, then its intercept.
        seconds: Of the search and the averaging together.
    """

    classifier: LinearClassifier
    risk: float
    exact: Result
    near_optima: Floats = field(repr=False)
    seconds: float

    @property
    def lower_bound(self) -> float:
        return min(self.risk, self.exact.lower_bound)

    @property
    def gap(self) -> float:
        return self.risk - self.lower_bound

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


def consensus_of(
    problem: Problem,
    search: SearchOptions,
    seed: int = 0,
    on_progress: Callable[[Progress], None] | None = None,
) -> Consensus:
    """The limits in `search` are the exact search's. The averaging does a fixed amount of work."""
    check_count("seed", seed, least=0)
    if search.family != "linear":
        raise InputError(f"The consensus averages hyperplanes; leave out {option('family', search.family)}.")
    exact = solve_problem(problem, search, on_progress)
    control = Control(SECONDS_AFTER_CTRL_C if exact.status == Status.INTERRUPTED else inf)
    if on_progress:
        control.on_compile = lambda: on_progress(
            Progress(risk=inf, lower_bound=-inf, seconds=0, compiling=True)
        )
    best = cast(LinearClassifier, exact.classifier)
    near_optima = _near_optima(problem, search, np.append(best.coef, best.intercept), int(seed), control)
    if control.interrupted:
        exact = replace(exact, status=Status.INTERRUPTED, note="Left to run, it would average more rules.")
    mean = (near_optima / len(near_optima)).sum(axis=0)
    classifier = LinearClassifier(mean[:-1], float(mean[-1]), problem.names)
    return Consensus(
        classifier=replace(classifier, encoding=exact.classifier.encoding),
        risk=problem.risk_of(classifier),
        exact=exact,
        near_optima=near_optima,
        seconds=exact.seconds + control.elapsed,
    )


def _near_optima(
    problem: Problem, search: SearchOptions, best: Floats, seed: int, control: Control
) -> Floats:
    """`best` is the exact search's hyperplane. It stands alone where there is nothing to average."""
    with control.off_the_clock():  # these kernels are compiled only for those who need them
        from erm01_solvers.geometry.sampling import seeded
        from erm01_solvers.near_optima.drawing import near_optima
        from erm01_solvers.runtime.blas import single_threaded_blas

    (count, width), terms = problem.X.shape, problem.terms
    if not terms.cost.min() < 0 < terms.cost.max():
        return best[None]
    columns = np.flatnonzero(best[:-1]) if (search.max_features or width) < width else np.arange(width)
    sample = seeded().integers(count, size=ROWS_FOR_SCALES) if count > ROWS_FOR_SCALES else slice(None)
    with control.catching_ctrl_c(), single_threaded_blas():
        design = RobustDesign(problem.X, terms.weight, columns, sample)
        if not len(design.columns):
            return best[None]
        cost = evidence(terms, design.rows[:, :-1])
        design.lean_to_rare_side(cost)
        signs = np.append(column_signs(problem, search.signs)[design.columns], 0)
        directions = near_optima(design.rows, cost, signs, design.direction_of(best), seed, control)
    if not len(directions):
        return best[None]
    return _readable(design.hyperplanes(directions))


def _readable(hyperplanes: Floats) -> Floats:
    """A largest mean coefficient of 1 reads best, where floats have the range for it."""
    with suppress(FloatingPointError), np.errstate(all="raise"):
        return hyperplanes / np.abs(hyperplanes[:, :-1].mean(axis=0)).max()
    return hyperplanes
