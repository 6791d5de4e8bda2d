"""Check a proof against the caller's rows."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from erm01_checker import ProofError
from erm01_checker.claim import check

from ..classifiers import Classifier, LinearClassifier
from ..errors import InputError
from ..families.search_options import SearchOptions
from ..families.signs import column_signs
from ..families.table import FAMILIES, family_named
from ..inputs import default_names
from ..options import RiskOptions
from ..problem import Problem
from ..propensity.estimate import PropensityEstimate
from ..wording import option, shown
from .risk import checkers_risk


@dataclass(frozen=True, kw_only=True)
class Verification:
    """No classifier of `family`, within `max_features` and `signs`, has a risk below `lower_bound`.

    `classifier` is one of them, as a hyperplane, and has that `risk`. `claim` says it all in words.
    """

    classifier: Classifier
    risk: float
    lower_bound: float
    optimal: bool
    family: str
    max_features: int | None
    signs: dict[str, int]
    estimated_propensity: PropensityEstimate | None

    @property
    def claim(self) -> str:
        rivals = "stump"
        if family_named(self.family).proof_covers == "hyperplanes":
            rivals += ", and no hyperplane of clearance above 1e-12"
            rivals += f" on at most {self.max_features} of the columns," if self.max_features else ","
        held = ", ".join(f"{shown(name)} {'>=' if sign > 0 else '<='} 0" for name, sign in self.signs.items())
        sentences = [
            f"On these rows the classifier has a risk of {self.risk:.8g}.",
            f"No {rivals} has a risk below {Context(8, ROUND_FLOOR).create_decimal(self.lower_bound):g}.",
            f"That is among those with the coefficients {held}." * bool(held),
            "So the classifier is optimal."
            if self.optimal
            else "That does not show that the classifier is optimal.",
            "The propensities are estimates: all this holds for the values used, and not for the true ones."
            * bool(self.estimated_propensity),
        ]
        return " ".join(filter(None, sentences))

    def __str__(self) -> str:
        return self.claim


def verify(
    proof: str | os.PathLike[str],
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
    family: str | None = None,
    max_features: int | None = None,
    signs: Mapping[Any, int] | None = None,
) -> Verification:
    """Check a proof that `solve` wrote, on these rows and risk options. None come from the proof.

    Args:
        cost: In place of `s` and its options, for a proof from `solve_costs`.
        family, max_features, signs: The proof says which classifiers it covers. Each of these that is given
            must be what it says.

    Raises:
        ProofError: The proof is damaged, or does not show what it states of these rows.
        InputError: The data or an option cannot be used.
    """
    risk = RiskOptions.among(locals())
    if (s is None) == (cost is None):
        raise InputError("Give the labels s, or the cost of each row, as the solve had; not both.")
    if cost is None:
        problem = Problem.checked(X, s, risk, encode)
    else:
        risk.check_beside_cost()
        problem = Problem.of_costs(X, cost, sample_weight, encode)
    return verify_problem(proof, problem, family, max_features, signs)


def verify_problem(
    proof: str | os.PathLike[str],
    problem: Problem,
    family: str | None,
    max_features: int | None,
    signs: Mapping[Any, int] | None,
) -> Verification:
    SearchOptions(family=family or "linear", max_features=max_features, signs=signs)
    columns, expected_signs = problem.X.shape[1], column_signs(problem, signs)
    if not isinstance(proof, str | os.PathLike):
        raise InputError(f"The proof is {type(proof).__name__}; give the path of its file.")
    try:
        with open(proof, "rb") as file, threadpool_limits(1):  # its products are too small to share
            verdict = check(file, problem.X, checkers_risk(problem.terms))
    except OSError as error:
        raise InputError(f"The proof {os.fspath(proof)} cannot be read: {error.strerror}.") from None
    covers, names = (
        "stumps" if verdict.stumps_only else "hyperplanes",
        problem.names or default_names(columns),
    )
    verified = Verification(
        classifier=problem.for_raw_rows(
            LinearClassifier(verdict.direction[:-1], float(verdict.direction[-1]), problem.names)
        ),
        risk=verdict.risk,
        lower_bound=verdict.lower_bound,
        optimal=verdict.optimal,
        family=next(name for name in FAMILIES if family_named(name).proof_covers == covers),
        max_features=None if verdict.stumps_only or verdict.max_features == columns else verdict.max_features,
        signs={names[j]: int(verdict.signs[j]) for j in np.flatnonzero(verdict.signs)},
        estimated_propensity=problem.estimate,
    )
    agrees = {
        "family": family in (None, verified.family),
        "max_features": not max_features or min(max_features, columns) == verdict.max_features,
        "signs": signs is None or np.array_equal(expected_signs, verdict.signs),
    }
    if other := next((name for name, agreed in agrees.items() if not agreed), None):
        raise ProofError(f"The proof is not for the {option(other)} that was given. {verified.claim}")
    return verified
