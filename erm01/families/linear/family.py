"""The search among hyperplanes, and their MILP, proofs and consensus."""

from dataclasses import dataclass

import numpy as np

from erm01_solvers.arrays import Floats
from erm01_solvers.exact_data.change import Change
from erm01_solvers.goals.goal import Goal, Reached
from erm01_solvers.search.control import Control

from ...problem.checked import Problem
from ..classifier import Classifier
from ..family import Averageable, Exportable, Found, Guide, Program, Provable
from ..include import IncludingFamily
from ..signs import SignedFamily
from .classifier import LinearClassifier

OBJECTIVE_SLOWDOWN = 5  # of a proof under a budget or a recall floor, or for F1
NEAREST_CORNERS = 2
# With so many columns in a rule, cones are slow, but an edge of the hull is still soon proved.
HULL_COLUMNS = range(5, 8)


@dataclass(frozen=True, kw_only=True)
class Hyperplanes(SignedFamily, IncludingFamily, Exportable, Provable, Averageable):
    max_features: int | None = None

    name = "linear"
    classifier = LinearClassifier
    solvers = ("bnb", "milp")
    proofs_at = "erm01.families.linear.proofs:HyperplaneProofs"

    def __post_init__(self) -> None:
        self._check_count("max_features")
        super().__post_init__()

    def search(
        self, problem: Problem, control: Control, solver: str, start: Classifier | None = None
    ) -> Found:
        with control.off_the_clock():  # numba is slow to load
            from erm01_solvers.linear.driver import best_hyperplane
        signs, cost = self.feature_signs(problem) if self.signs else None, problem.terms.capped_cost
        first = start.direction if isinstance(start, LinearClassifier) else None
        included = self.included_features(problem)
        solution = best_hyperplane(
            problem.X, cost, control, solver, self.max_features, signs, start=first, included=included
        )
        return Found(LinearClassifier.along(solution.classifier, problem.names), solution)

    def favours_hull(self, problem: Problem) -> bool:
        columns = problem.X.shape[1]
        return min(self.max_features or columns, columns) in HULL_COLUMNS

    def search_for(self, problem: Problem, goal: Goal, control: Control, guide: Guide) -> Reached[Classifier]:
        with control.off_the_clock():
            from erm01_solvers.linear.cones.driver import best_hyperplane_for
            from erm01_solvers.linear.cones.hints import Hints
        latest = guide.latest or (lambda: guide)
        seen = latest()

        def directions(corners: tuple[Classifier, ...]) -> list[Floats]:
            return [corner.direction for corner in corners if isinstance(corner, LinearClassifier)]

        def news() -> list[Floats]:
            nonlocal seen
            before, seen = seen, latest()
            return [] if seen is before else directions(seen.corners[:NEAREST_CORNERS])

        hints = Hints(directions(guide.corners), lambda: (latest().price or 0.0, latest().least_cost), news)
        signs, included = self.feature_signs(problem), self.included_features(problem)
        reached = best_hyperplane_for(
            problem.X, goal, control, self.max_features, signs, hints, included=included
        )
        classifier = LinearClassifier.along(reached.classifier, problem.names)
        return Reached(classifier, reached.bound, reached.solver, reached.obstacle)

    def has_fine_data(self, problem: Problem) -> bool:
        return bool(Change.of(problem.X))

    def size_within(self, problem: Problem, seconds: float, excess: float | None) -> int | None:
        """By measured times. Only the forecast of a single search of subsets tells more."""
        from erm01_solvers.linear.advice import feasible_columns

        width, included = problem.X.shape[1], len(self.included_features(problem))
        size, is_plain = min(self.max_features or width, width), problem.terms.options.is_plain
        usual = feasible_columns(problem.X, size, seconds / (1 if is_plain else OBJECTIVE_SLOWDOWN), included)
        foreseen = super().size_within(problem, seconds, excess) if is_plain and size < width else None
        return max(usual or 0, foreseen or 0) or None

    def _growth(self, problem: Problem, size: int) -> float:
        """There are more subsets, and each takes about three times as long."""
        return 3 * (problem.X.shape[1] - size + 1) / size

    def constant(self, problem: Problem, positive: bool) -> LinearClassifier:
        return LinearClassifier(np.zeros(problem.X.shape[1]), 1.0 if positive else -1.0, problem.names)

    def near_optima(self, problem: Problem, best: Floats, seed: int, control: Control) -> Floats:
        from .near_optima import drawn_near

        width, columns = (
            problem.X.shape[1],
            np.union1d(best[:-1].nonzero()[0], self.included_features(problem)),
        )
        columns = columns if (self.max_features or width) < width else np.arange(width)
        return drawn_near(problem, best, columns, self.feature_signs(problem), seed, control)

    def program(self, X: Floats, cost: Floats, columns: list[str], margin: float) -> Program:
        from erm01_solvers.linear.milp.big_m import big_m_model

        model, centre, spread = big_m_model(X, cost, margin)
        width = len(columns)
        notes = [
            f"Big-M model, not exact: margin {margin:g}, on columns scaled to [-1, 1], with coefficients "
            f"in [-1, 1] and the intercept in [-{width + 1}, {width + 1}].",
            "The objective is the risk. A row is positive where b plus these terms is above 0:",
            *(f"w{j} * ({columns[j]} - {float(centre[j])!r}) / {float(spread[j])!r}" for j in range(width)),
        ]
        variables = [*(f"w{j}" for j in range(width)), "b", *(f"lost{i}" for i in range(len(X)))]
        return Program(model, float(np.minimum(cost, 0).sum()), variables, notes)
