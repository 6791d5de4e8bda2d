"""A second search after the solve, which writes the proof."""

import os
from dataclasses import replace
from math import inf

from erm01_checker import ProofError, require
from erm01_checker.claim import OPTIMAL_GAP
from erm01_solvers.exact_data import TOO_FINE

from ...disk.outputs import FilePath, write_bytes
from ...errors import InputError, ProofNotWrittenError, warn
from ...families.family import Provable
from ...problem.checked import Problem
from ...wording import option
from ..controls import OnProgress, started_control
from ..estimating import estimate_cut_short, is_cut_short
from ..options import SearchOptions
from ..result import ProofFile, Result, Status
from .steps import write_proof
from .verifying import verify_problem

LEAST_SECONDS, SOLVES = 1, 5


def with_proof(result: Result, problem: Problem, search: SearchOptions, on_progress: OnProgress) -> Result:
    """The first Ctrl-C ends the search for the proof, and the file then shows what was finished."""
    family, path = search.at_chosen_size(result.size_choice).family, search.proof
    assert isinstance(family, Provable) and path is not None
    if is_cut_short(problem):
        message = f"No proof was written, as verify would get other propensities. {estimate_cut_short()}"
        raise ProofNotWrittenError(message, result)
    reach = result.risk if result.status == Status.OPTIMAL else result.lower_bound
    leeway = OPTIMAL_GAP * max(min(problem.terms.unit, 1), abs(result.risk))
    control = started_control(search, _seconds_for_proof(result, search), problem.terms, on_progress)
    try:
        with control.catching_ctrl_c():
            proofs = family.settled(problem, control).proofs(problem)
            require(not control.is_stopped, "The run stopped before the family's items were known")
            proofs.is_optimal = result.status == Status.OPTIMAL
            content, shown, is_too_fine = write_proof(proofs, result.classifier, result.lower_bound, control)
        is_best = shown >= result.risk - leeway
        earlier = -inf if is_best else _bound_in(path, problem, family, shown, control.time_limit)
        if earlier <= shown:
            write_bytes(path, content)
    except TimeoutError:
        kept = (
            f"{os.fspath(path)} states a higher bound than this run shows, and was kept, though there was no "
            "time to check it."
        )
        return replace(
            result, proof=ProofFile(os.fspath(path), control.interrupted), note=_after(result.note, kept)
        )
    except (OSError, MemoryError, ProofError) as error:
        cause = "There is not enough memory" if isinstance(error, MemoryError) else str(error).rstrip(".")
        message = f"No proof was written: {getattr(error, 'strerror', None) or cause}."
        raise ProofNotWrittenError(message, result) from error
    shown = max(shown, earlier)
    is_short = shown < reach - leeway
    written = ProofFile(os.fspath(path), is_short and control.interrupted)
    result = replace(result, certified_bound=min(shown, result.risk), proof=written)
    if not is_short:
        return result
    short = f"The proof shows only a bound of {shown:.10g}, where the solver's is {result.lower_bound:.10g}."
    if is_too_fine:
        short += f" {TOO_FINE}"
    elif not control.interrupted and control.elapsed > control.remaining:  # else time was not what it lacked
        short += f" A longer {option('time_limit')} gives the proof more time too."
    if result.status == Status.OPTIMAL:
        warn(short)
    return replace(result, note=_after(result.note, short))


def _after(note: str | None, more: str) -> str:
    return f"{note} {more}" if note else more


def _bound_in(path: FilePath, problem: Problem, family: Provable, shown: float, seconds: float) -> float:
    """What a file that is already there proves of this problem. A weaker proof must not replace it."""

    def on_bound(stated: float) -> None:
        require(stated > shown, "it is not worth checking")

    if not os.path.isfile(path):
        return -inf
    try:
        return verify_problem(path, problem, family, seconds, on_bound=on_bound).lower_bound
    except (InputError, ProofError):
        return -inf


def _seconds_for_proof(result: Result, search: SearchOptions) -> float:
    """An optimum is worth the wait. A run that was stopped is not, since its caller has waited enough."""
    if result.status == Status.INTERRUPTED:
        return LEAST_SECONDS
    if result.status != Status.OPTIMAL:
        return max(result.seconds, LEAST_SECONDS)
    return (
        inf if search.time_limit is None else max(search.time_limit, SOLVES * result.seconds + LEAST_SECONDS)
    )
