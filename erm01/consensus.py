"""The consensus of the near-optimal hyperplanes, as one linear rule."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from erm01_solvers.runtime.control import Control

from .classifiers import Classifier
from .errors import InputError
from .families.search_options import SearchOptions
from .families.signs import column_signs
from .families.table import family_of
from .fitting.design import Design
from .problem import Problem
from .result import Progress, Result
from .solving import solve_problem
from .wording import option


@dataclass(frozen=True, kw_only=True)
class Consensus:
    """The mean of the near-optima. It is not optimal: `exact` has the least risk found, and the bound."""

    classifier: Classifier
    risk: float
    exact: Result


def consensus_of(
    problem: Problem,
    search: SearchOptions,
    seed: int = 0,
    on_progress: Callable[[Progress], None] | None = None,
) -> Consensus:
    from erm01_solvers.geometry.sampling import seeded
    from erm01_solvers.near_optima.population import near_optima

    if search.family != "linear":
        raise InputError(f"The consensus averages hyperplanes; leave out {option('family', search.family)}.")
    exact, terms = solve_problem(problem, search, on_progress), problem.terms
    used = np.ptp(problem.X, axis=0) > 0
    if search.max_features:
        used &= np.isin(np.arange(len(used)), family_of(exact.classifier).used_columns(exact.classifier))
    design = Design(problem.X * used, terms.weight)
    beta = 0.8 * terms.total_positive / max(float(np.sum(terms.positive**2 / terms.weight)), 1e-300)
    signs = np.append(column_signs(problem, search.signs)[used], 0)
    draws = near_optima(design.rows, beta * terms.cost, signs, seeded(seed), Control())
    classifier = design.classifier(draws.mean(axis=0), problem.names)
    risk = problem.risk_of(classifier)
    return Consensus(classifier=problem.for_raw_rows(classifier), risk=risk, exact=exact)
