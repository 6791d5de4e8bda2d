"""Check a proof against the caller's rows."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from typing import Any

from threadpoolctl import threadpool_limits

from erm01_checker import ProofError
from erm01_checker.claim import check
from erm01_solvers.exact_data import TOO_FINE

from ...disk.outputs import FilePath
from ...errors import InputError
from ...families.classifier import Classifier
from ...families.family import Family, Provable, Scope
from ...families.linear.classifier import LinearClassifier
from ...families.registry import family_classes, family_named
from ...problem.checked import Problem
from ...problem.options import RiskOptions
from ...problem.propensity.estimate import PropensityEstimate
from ...wording import option, shown
from .risk import checkers_risk


@dataclass(frozen=True, kw_only=True)
class Verification:
    """No classifier of `family`, within `max_features` and `signs`, has a risk below `lower_bound`.

    `classifier` is one of them, as a hyperplane, and has that `risk`. `claim` says it all in words.
    `optimal` says that the two differ by at most 1e-9. If `too_fine` is set, the rows hold exact data with
    more digits than a proof reaches, and the bound is a trivial one. If `verify` estimated the propensities,
    the claim holds for its `estimated_propensity`, and not for the true ones.
    """

    classifier: Classifier
    risk: float
    lower_bound: float
    optimal: bool
    family: str
    max_features: int | None
    signs: dict[str, int]
    estimated_propensity: PropensityEstimate | None
    too_fine: bool = False

    @property
    def claim(self) -> str:
        rivals = _provable(self.family, self.max_features, None).covered
        held = ", ".join(f"{shown(name)} {'>=' if sign > 0 else '<='} 0" for name, sign in self.signs.items())
        sentences = [
            f"On these rows the classifier has a risk of {self.risk:.8g}.",
            f"No {rivals} has a risk below {Context(8, ROUND_FLOOR).create_decimal(self.lower_bound):g}.",
            f"That is among those with the coefficients {held}." * bool(held),
            "So the classifier is optimal."
            if self.optimal
            else "That does not show that the classifier is optimal.",
            TOO_FINE * (self.too_fine and not self.optimal),
            "The propensities are estimates: all this holds for the values used, and not for the true ones."
            * bool(self.estimated_propensity),
        ]
        return " ".join(filter(None, sentences))

    def __str__(self) -> str:
        return self.claim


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
    pos_label: Any = None,
    cost: Any = None,
    encode: bool = False,
    missing: Any = None,
    family: str = "linear",
    max_features: int | None = None,
    signs: Mapping[Any, int] | None = None,
) -> Verification:
    """Check a proof that `solve` wrote, with these rows and options. None come from the proof.

    Args:
        cost: In place of `s` and its options, for a proof from `solve_costs`.
        family, max_features, signs: The classifiers that the proof must cover, as `solve` takes them.

    Raises:
        ProofError: The proof is damaged, is for other classifiers, or does not hold on these rows.
        InputError: The data or an option cannot be used.
    """
    risk = RiskOptions(propensity, propensity_features, prior, sampling, sample_weight, miss_cost, pos_label)
    if (s is None) == (cost is None):
        raise InputError("Give the labels s, or the cost of each row, as the solve had; not both.")
    if cost is None:
        problem = Problem.checked(X, s, risk, encode, missing)
    else:
        risk.check_beside_cost()
        problem = Problem.of_costs(X, cost, sample_weight, encode, missing)
    return verify_problem(proof, problem, _provable(family, max_features, signs))


def _provable(family: str, max_features: int | None, signs: Mapping[Any, int] | None) -> Provable:
    return require_provable(family_named(family, max_features=max_features, signs=signs))


def require_provable(family: Family) -> Provable:
    if not isinstance(family, Provable):
        raise InputError(f"The {family.name} family has no proofs; use hyperplanes or stumps.")
    return family


def verify_problem(proof: FilePath, problem: Problem, family: Provable) -> Verification:
    wanted = family.scope(problem)
    if not isinstance(proof, str | os.PathLike):
        raise InputError(f"The proof is {type(proof).__name__}; give the path of its file.")
    try:
        with open(proof, "rb") as file, threadpool_limits(1):  # its products are too small to share
            verdict = check(file, problem.X, checkers_risk(problem.terms))
    except OSError as error:
        raise InputError(f"The proof {os.fspath(proof)} cannot be read: {error.strerror}.") from None
    scope = Scope(verdict.stumps_only, verdict.max_features, tuple(verdict.signs.tolist()))
    signs = {name: sign for name, sign in zip(problem.features, scope.signs, strict=True) if sign}
    kinds = (kind for kind in family_classes() if issubclass(kind, Provable))
    covered = next(filter(None, (kind.with_scope(scope, signs) for kind in kinds)))
    if scope != wanted:
        raise ProofError(_mismatch(family, covered, scope, problem))
    return Verification(
        classifier=problem.for_raw_rows(LinearClassifier.along(verdict.direction, problem.names)),
        risk=verdict.risk,
        lower_bound=verdict.lower_bound,
        optimal=verdict.optimal,
        family=covered.name,
        max_features=covered.options.get("max_features"),
        signs=signs,
        estimated_propensity=problem.estimate,
        too_fine=verdict.too_fine,
    )


def _mismatch(asked: Provable, covered: Provable, scope: Scope, problem: Problem) -> str:
    """Names the options with which the proof would be checked for what it does cover."""
    try:
        can_be_asked = covered.scope(problem) == scope
    except InputError:
        can_be_asked = False
    if not can_be_asked:
        return (
            "The proof holds a category to a sign, but not against the other values of its column; "
            "solve again for a new proof."
        )
    given, needed = ({"family": family.name} | family.options for family in (asked, covered))
    to_give = " and ".join(option(name, value) for name, value in needed.items() if given.get(name) != value)
    to_drop = " and ".join(option(name) for name in given if name not in needed)
    steps = filter(None, (to_give and f"give {to_give}", to_drop and f"leave out {to_drop}"))
    return (
        "The proof is for other classifiers than those asked about. "
        f"To check what it does cover, {', and '.join(steps)}."
    )
