"""A second search after the solve, which writes the proof."""

from dataclasses import replace
from math import inf
from typing import IO

from erm01_checker import ProofError
from erm01_checker.claim import OPTIMAL_GAP
from erm01_solvers.proofs.certificate import Statement, write_proof
from erm01_solvers.runtime.control import Control

from ..errors import warn
from ..families.search_options import SearchOptions
from ..families.signs import column_signs
from ..families.table import family_named
from ..problem import Problem
from ..result import Result, Status
from ..wording import option
from .risk import checkers_risk

LEAST_SECONDS, SOLVES = 1, 5
UNWRITABLE = (OSError, ProofError)  # neither may cost the result


def seconds_for_proof(result: Result, search: SearchOptions) -> float:
    """An optimum is worth the wait. A run that was stopped is not, since its caller has waited enough."""
    if result.status == Status.INTERRUPTED:
        return LEAST_SECONDS
    if result.status != Status.OPTIMAL:
        return max(result.seconds, LEAST_SECONDS)
    return (
        inf if search.time_limit is None else max(search.time_limit, SOLVES * result.seconds + LEAST_SECONDS)
    )


def with_proof(
    result: Result, problem: Problem, search: SearchOptions, file: IO[bytes], control: Control
) -> Result:
    family, columns = family_named(search.family), problem.X.shape[1]
    direction, stumps_only = family.direction(result.classifier), family.proof_covers == "stumps"
    assert direction is not None
    size = 1 if stumps_only else min(int(search.max_features or columns), columns)
    statement = Statement(direction, stumps_only, size, column_signs(problem, search.signs))
    shown = write_proof(file, problem.X, checkers_risk(problem.terms), statement, result.lower_bound, control)
    result = replace(result, certified_bound=min(shown, result.risk))
    reach = result.risk if result.status == Status.OPTIMAL else result.lower_bound
    if shown >= reach - OPTIMAL_GAP * max(min(problem.terms.unit, 1), abs(result.risk)):
        return result
    short = f"The proof shows only a bound of {shown:.10g}, where the solver's is {result.lower_bound:.10g}."
    if not control.interrupted:
        short += f" A longer {option('time_limit')} gives the proof more time too."
    if result.status == Status.OPTIMAL:
        warn(short)
    return _noted(result, short)


def without_proof(result: Result, error: Exception) -> Result:
    warn(unwritten := f"No proof was written: {getattr(error, 'strerror', None) or error}.")
    return _noted(result, unwritten)


def _noted(result: Result, note: str) -> Result:
    return replace(result, note=f"{result.note} {note}" if result.note else note)
