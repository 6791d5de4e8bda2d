"""Check a proof against the caller's rows."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import Any

from threadpoolctl import threadpool_limits

from erm01_checker import ProofError
from erm01_checker.claim import FAMILIES, check
from erm01_checker.fields import OnProgress as OnStep
from erm01_checker.rules import Rules
from erm01_solvers.search.control import SECONDS_BETWEEN_REPORTS, Control

from ...disk.outputs import FilePath
from ...errors import InputError
from ...families.classifier import Classifier
from ...families.family import Family, Provable
from ...families.proofs import Proofs
from ...families.registry import family_classes, family_named
from ...problem.checked import Problem
from ...problem.options import RiskOptions
from ...wording import option
from ..controls import OnProgress
from ..options import checked_limit
from ..result import Progress
from .claims import Claim, Measure, on_encoded_columns
from .objective import checkers_objective


@dataclass(frozen=True, kw_only=True)
class Verification(Claim):
    """No classifier of `family`, within its options and any budget or floor, has a risk below `lower_bound`.

    `classifier` is one of them, and has that `risk`; a stump comes as a hyperplane. `claim` says it all in
    words: first as `plain_claim`, and then as `exact_claim`.
    `optimal` says that the two differ by at most 1e-9, or by that share of a risk whose size is above 1.
    If `too_fine` is set, the rows hold exact data with more digits than a proof reaches, and the bound is a
    trivial one. If `verify` estimated the propensities, the claim holds for its `estimated_propensity`, and
    not for the true ones.
    """

    classifier: Classifier
    family: str
    max_features: int | None
    signs: dict[str, int]

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ...files.migrations.pickles import verification_state

        vars(self).update(verification_state(state))


def verify(
    proof: FilePath,
    X: Any,
    s: Any = None,
    *,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    miss_cost: float = 1,
    budget: float | None = None,
    min_recall: float | None = None,
    objective: str = "risk",
    pos_label: Any = None,
    cost: Any = None,
    encode: bool = False,
    missing: Any = None,
    family: str = "linear",
    max_features: int | None = None,
    include: Any = None,
    signs: Mapping[Any, int] | None = None,
    max_depth: int | None = None,
    max_points: int | None = None,
    bins: Any = None,
    time_limit: float | None = None,
    on_progress: OnProgress = None,
) -> Verification:
    """Check a proof that `solve` wrote, with these rows and options. None come from the proof.

    Args:
        cost: In place of `s` and its options, for a proof from `solve_costs`.
        family, max_features, include, signs, max_depth, max_points, bins: The classifiers that the proof
            must cover, as `solve` takes them.
        time_limit: In seconds, for the check itself. None sets no limit.
        on_progress: Gets a `Progress` a few times a second.

    Raises:
        ProofError: The proof is damaged, is for other classifiers, or does not hold on these rows.
        TimeoutError: The time limit came first, so the proof is neither confirmed nor refuted.
        InputError: The data or an option cannot be used.
    """
    chosen = family_named(
        family,
        max_features=max_features,
        include=include,
        signs=signs,
        max_depth=max_depth,
        max_points=max_points,
        bins=bins,
    )
    labelling = propensity, propensity_features, prior, sampling, sample_weight
    risk = RiskOptions(*labelling, miss_cost, pos_label, budget, min_recall, objective)
    provable, time_limit = require_provable(chosen), checked_limit("time_limit", time_limit, "seconds")
    if (s is None) == (cost is None):
        raise InputError("Give the labels s, or the cost of each row, as the solve had; not both.")
    if cost is None:
        problem = Problem.checked(X, s, risk, encode, missing)
    else:
        risk.check_beside_cost()
        problem = Problem.of_costs(X, cost, sample_weight, encode, missing)
    return verify_problem(proof, problem, provable, time_limit, on_progress)


def require_provable(family: Family) -> Provable:
    if not isinstance(family, Provable):
        raise InputError(f"The {family.name} family has no proofs.")
    if family.chooses_size:
        raise InputError(
            f"A proof is for one size; give the {option(family.size_option)} that the solve chose."
        )
    return family


def verify_problem(
    proof: FilePath,
    problem: Problem,
    family: Provable,
    time_limit: float | None = None,
    on_progress: OnProgress = None,
    on_bound: Callable[[float], None] | None = None,
) -> Verification:
    """`on_bound` sees the bound that the proof states, before its steps are checked."""
    if not isinstance(proof, str | os.PathLike):
        raise InputError(f"The proof is {type(proof).__name__}; give the path of its file.")
    watch = _watch(time_limit, on_progress)
    asked = _settled(family, problem, time_limit, watch).proofs(problem)

    def on_claim(rules: Rules, bound: float) -> None:
        if type(rules) is not FAMILIES[asked.code] or not asked.covers(rules):
            raise ProofError(_mismatch(asked, rules))
        if on_bound:
            on_bound(bound)

    try:
        with open(proof, "rb") as file, threadpool_limits(1):  # its products are too small to share
            verdict = check(file, problem.X, checkers_objective(problem.terms), watch, on_claim)
    except TimeoutError:
        raise
    except OSError as error:
        raise InputError(f"The proof {os.fspath(proof)} cannot be read: {error.strerror}.") from None
    covered = asked.family_of(verdict.rules, problem).options
    return Verification(
        classifier=problem.for_raw_rows(asked.classifier(verdict.rules)),
        risk=verdict.risk,
        lower_bound=verdict.lower_bound,
        optimal=verdict.optimal,
        family=family.name,
        max_features=covered.get("max_features"),
        signs=covered.get("signs", {}),
        estimated_propensity=problem.estimate,
        too_fine=verdict.rules.too_fine,
        rivals=on_encoded_columns(asked.words(verdict.rules), problem.encoding),
        measure=Measure.of(problem.terms),
    )


def _settled(family: Provable, problem: Problem, time_limit: float | None, watch: OnStep) -> Provable:
    """Cutting a long table's columns takes a while. A stop must not pass for a proof of other items."""
    settled = family.settled(problem, control := Control(inf if time_limit is None else time_limit))
    if control.interrupted or control.out_of_memory:
        raise KeyboardInterrupt if control.interrupted else MemoryError
    watch(0, None)
    return settled


def _watch(time_limit: float | None, on_progress: OnProgress) -> OnStep:
    began, reported = perf_counter(), 0.0

    def watch(steps: int, done: float | None) -> None:
        nonlocal reported
        seconds = perf_counter() - began
        if time_limit is not None and seconds >= time_limit:
            raise TimeoutError(
                f"The check stopped after {time_limit:g} s, so the proof is neither confirmed nor refuted; "
                f"give a longer {option('time_limit')}."
            )
        if on_progress and seconds > reported + SECONDS_BETWEEN_REPORTS:
            reported = seconds
            on_progress(
                Progress(risk=inf, lower_bound=-inf, seconds=seconds, steps_checked=steps, checked=done)
            )

    return watch


def _mismatch(asked: Proofs[Any, Any], rules: Rules) -> str:
    """Names the options with which the proof would be checked for what it does cover."""
    problem = asked.problem
    kinds = (kind().proofs(problem) for kind in family_classes() if issubclass(kind, Provable))
    own = next(proofs for proofs in kinds if type(rules) is FAMILIES[proofs.code])
    try:
        covered = own.family_of(rules, problem)
        if not covered.proofs(problem).covers(rules):
            return own.why_not_covered()
    except InputError:
        return own.why_not_covered()
    given, needed = ({"family": family.name} | family.options for family in (asked.family, covered))
    to_give = " and ".join(option(name, value) for name, value in needed.items() if given.get(name) != value)
    to_drop = " and ".join(option(name) for name in given if name not in needed)
    steps = filter(None, (to_give and f"give {to_give}", to_drop and f"leave out {to_drop}"))
    return (
        "The proof is for other classifiers than those asked about. "
        f"To check what it does cover, {', and '.join(steps)}."
    )
