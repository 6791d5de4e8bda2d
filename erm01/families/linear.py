"""Hyperplanes."""

from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats
from erm01_solvers.runtime.control import Control
from erm01_solvers.solution import Solution

from ..checks import check_count
from ..classifiers import LinearClassifier
from ..problem import Problem
from .family import Family, Program
from .fields import Fields, are_numbers, is_number
from .signs import Signs, check_signs, column_signs


def _search(
    problem: Problem,
    control: Control,
    solver: str,
    max_features: int | None = None,
    signs: Signs | None = None,
) -> tuple[LinearClassifier, Solution[Floats]]:
    with control.off_the_clock():  # numba is slow to load
        from erm01_solvers.linear.driver import best_hyperplane
    held = column_signs(problem, signs) if signs else None
    solution = best_hyperplane(problem.X, problem.terms.capped_cost, control, solver, max_features, held)
    direction = solution.classifier
    return LinearClassifier(direction[:-1], float(direction[-1]), problem.names), solution


def _to_fields(classifier: LinearClassifier) -> dict[str, Any]:
    return {"coef": classifier.coef.tolist(), "intercept": float(classifier.intercept)}


def _from_fields(fields: Fields, columns: int, names: tuple[str, ...] | None) -> LinearClassifier:
    coef = fields.take("coef", lambda value: are_numbers(value, columns))
    return LinearClassifier(np.array(coef, float), float(fields.take("intercept", is_number)), names)


def _big_m(X: Floats, cost: Floats, columns: list[str], margin: float) -> Program:
    from erm01_solvers.milp.big_m import big_m_model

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


FAMILY = Family(
    name="linear",
    classifier=LinearClassifier,
    solvers=("bnb", "milp"),
    options={"max_features": check_count, "signs": check_signs},
    search=_search,
    used_columns=lambda classifier: np.flatnonzero(classifier.coef).tolist(),
    to_fields=_to_fields,
    from_fields=_from_fields,
    direction=lambda classifier: np.append(classifier.coef, classifier.intercept),
    program=_big_m,
    proof_covers="hyperplanes",
)
