"""The stages of every solve: the search, its recount, and then any consensus or proof."""

from functools import partial

from erm01_solvers.search.control import Control
from erm01_solvers.solution import SolverUnavailableError

from ..errors import InputError
from ..families.chances import with_chances
from ..families.classifier import Classifier
from ..families.family import Family, Found
from ..problem.checked import Problem
from ..problem.effect import Effect
from ..problem.scorer import called_positive
from .controls import OnProgress, forward_progress, shared, started_control
from .estimating import began_with_estimate, estimate_cut_short, is_cut_short, resumable_only
from .options import SearchOptions
from .outlook import Outlook, size_after_stop
from .result import Result, Status
from .size_choice import SizeChoice
from .status import cause_of_stop, status_of, what_would_help


def solve_problem(
    problem: Problem, search: SearchOptions, on_progress: OnProgress = None, began: float | None = None
) -> Result:
    began = began_with_estimate(problem) or began
    control = started_control(search, search.time_limit, problem.terms, on_progress, began)
    result = _solved(problem, search, control, on_progress=on_progress)
    if search.proof is None:
        return result
    from .proofs.writing import with_proof  # the checker loads only for those who need it

    return with_proof(result, problem, search, on_progress)


def solve_and_warn(
    problem: Problem, search: SearchOptions, on_progress: OnProgress = None, began: float | None = None
) -> Result:
    """With a warning for each reason to distrust the risk."""
    problem.warn_of_doubts()
    result = solve_problem(problem, search, on_progress, began)
    problem.warn_if_too_good(result.classifier, result.risk)
    return result


def solve_or_stop(problem: Problem, search: SearchOptions, start: Classifier | None = None) -> Result:
    """For one solve of many, where Ctrl-C means them all. The last one's classifier is a good `start`."""
    control = started_control(search, search.time_limit, problem.terms, None)
    result = _solved(problem, search, control, start)
    # The status alone may not tell: a scorecard is proved before its ties are settled.
    if control.interrupted or result.status == Status.INTERRUPTED:
        raise KeyboardInterrupt
    return result


def _solved(
    problem: Problem,
    search: SearchOptions,
    control: Control,
    start: Classifier | None = None,
    on_progress: OnProgress = None,
) -> Result:
    """The risk is counted again from the classifier, and the status follows from that count."""
    search = resumable_only(problem, search)
    search.check_beside(problem.terms.options)
    family = search.family.settled(problem, control)
    if on_progress and not family.chooses_size:
        outlook = Outlook(problem, family, control)
        forward_progress(control, problem.terms, lambda progress: on_progress(outlook.added_to(progress)))

    def recounted(found: Found, choice: SizeChoice | None = None) -> Result:
        called = called_positive(found.classifier, problem.X)
        risk, bound = problem.terms.risk(called), problem.terms.bound_at(found.solution.bound)
        status = status_of(risk, bound, problem.terms.unit, control)
        is_best = status == Status.OPTIMAL
        if choice and choice.cut_short:  # optimal runs repeat
            status = cause_of_stop(control)
        smaller = "" if choice else size_after_stop(problem, family, control, status)
        note = None
        if status != Status.OPTIMAL:
            note = what_would_help(found.solution, status, search, smaller, is_best)
        if is_cut_short(problem) and status in (
            Status.OPTIMAL,
            Status.TIME_LIMIT,
        ):  # optimal runs repeat
            status, note = Status.TIME_LIMIT, estimate_cut_short()
        return Result(
            classifier=with_chances(found.classifier, problem),
            risk=risk,
            lower_bound=min(risk, bound),
            status=status,
            solver=found.solution.solver,
            seconds=control.elapsed,
            estimated_propensity=problem.estimate,
            effect=Effect.of(problem.terms, called, risk),
            note=" ".join(filter(None, (str(choice or ""), note, family.claim(problem)))) or None,
            size_choice=choice,
        )

    def is_proved(found: Found) -> bool:
        return recounted(found).status == Status.OPTIMAL

    try:
        if search.family.chooses_size:
            with control.off_the_clock():  # scikit-learn is slow to load
                from .sizes.ladder import best_of_chosen_size
            exact = recounted(*best_of_chosen_size(problem, search, family, control, _searched, on_progress))
        else:
            run = shared(partial(_searched, problem, family, search.solver, control, start), search, control)
            if search.checkpoint is not None:
                with control.off_the_clock():
                    from .checkpoint import with_checkpoint
                run = partial(with_checkpoint, run, problem, search, control, is_proved)
            exact = recounted(run())
    except SolverUnavailableError as error:
        raise InputError(str(error)) from None
    if search.consensus_seed is None:
        return exact
    from .consensus import consensus_around

    return consensus_around(exact, problem, search, control)


def _searched(
    problem: Problem, family: Family, solver: str, control: Control, start: Classifier | None
) -> Found:
    risk = problem.terms.options
    if risk.is_plain:
        return family.search(problem, control, solver, start)
    from .objectives import f1, limits

    if risk.has_limit:
        return limits.best_within_limit(problem, family, solver, control, start)
    return f1.best_f1(problem, family, solver, control)
