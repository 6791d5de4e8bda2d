"""Stumps: one threshold on one column."""

from math import inf
from typing import Any

from erm01_solvers.arrays import Floats
from erm01_solvers.runtime.control import Control
from erm01_solvers.solution import AxisSplit, Solution
from erm01_solvers.stumps import best_stump

from ..checks import check_count, is_whole
from ..classifiers import Stump
from ..problem import Problem
from .family import Family, Program
from .fields import Fields, is_number
from .signs import Signs, check_signs, column_signs


def _search(
    problem: Problem, control: Control, solver: str, max_features: int = 1, signs: Signs | None = None
) -> tuple[Stump, Solution[AxisSplit]]:
    """A stump meets any `max_features`."""
    solution = best_stump(
        problem.X, problem.terms.capped_cost, control, solver, column_signs(problem, signs) if signs else None
    )
    split, columns = solution.classifier, problem.X.shape[1]
    return Stump(split.column, split.threshold, split.positive_above, columns, problem.names), solution


def _to_fields(stump: Stump) -> dict[str, Any]:
    return {
        "feature": int(stump.feature),
        "threshold": None if stump.threshold == -inf else float(stump.threshold),  # JSON has no infinity
        "positive_above": bool(stump.positive_above),
    }


def _from_fields(fields: Fields, columns: int, names: tuple[str, ...] | None) -> Stump:
    feature = fields.take("feature", lambda value: is_whole(value) and 0 <= value < columns)
    threshold = fields.take("threshold", lambda value: value is None or is_number(value))
    above = fields.take("positive_above", lambda value: isinstance(value, bool))
    return Stump(feature, -inf if threshold is None else float(threshold), above, columns, names)


def _direction(stump: Stump) -> Floats:
    return AxisSplit(stump.feature, stump.threshold, stump.positive_above).as_direction(stump.n_features)


def _exact_program(X: Floats, cost: Floats, columns: list[str], margin: float) -> Program:
    """It needs no margin."""
    from erm01_solvers.milp.stump import stump_model

    model, chains = stump_model(X, cost)
    variables = []
    notes = [
        "Exact model for stumps, with no margin and no box.",
        "The objective is the risk. The first variable at 1 gives the positive rows; none is, if no row is:",
    ]
    for chain in chains:
        side, sign, edges = (
            ("above", ">=", chain.low) if chain.positive_above else ("below", "<=", chain.high[::-1])
        )
        for place, edge in enumerate(edges.tolist()):
            variables.append(f"{side}{chain.column}_{place}")
            notes.append(f"{variables[-1]}: {columns[chain.column]} {sign} {edge!r}")
    return Program(model, 0.0, variables, notes)


FAMILY = Family(
    name="stump",
    classifier=Stump,
    solvers=("sweep", "milp"),
    options={"max_features": check_count, "signs": check_signs},
    search=_search,
    used_columns=lambda stump: [stump.feature] if stump.threshold > -inf else [],
    to_fields=_to_fields,
    from_fields=_from_fields,
    direction=_direction,
    program=_exact_program,
    proof_covers="stumps",
)
