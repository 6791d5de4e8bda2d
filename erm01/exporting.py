"""An instance as a mixed-integer program, in a file that any MILP solver reads."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats
from erm01_solvers.milp.big_m import big_m_model
from erm01_solvers.milp.model import Model
from erm01_solvers.milp.stump import stump_model
from erm01_solvers.milp.writers import lp_lines, mps_lines

from .errors import InputError
from .files.writing import atomic_writer
from .inputs import as_features, require_length
from .options import check_family, check_margin
from .propensity.estimation import resolve_propensity
from .risk import risk_terms

WRITERS = {".mps": mps_lines, ".lp": lp_lines}


def export(
    X: Any,
    s: Any,
    path: str | os.PathLike[str],
    *,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    family: str = "linear",
    margin: float = 1e-4,
) -> str:
    """Write an .mps or .lp file whose objective is the risk, and return what it holds, in words.

    The model for stumps is exact. The one for linear classifiers is the big-M model, which is not:
    it knows only hyperplanes with the given margin. The other options are those of `solve`.
    """
    check_family(family)
    writer = WRITERS.get(Path(path).suffix.lower())
    if writer is None:
        raise InputError(f"The path is {os.fspath(path)!r}; end it in .mps or .lp.")
    check_margin(margin)
    matrix, names = as_features(X)
    propensity, _ = resolve_propensity(
        X, s, propensity, propensity_features, sample_weight, prior=prior, sampling=sampling
    )
    terms = risk_terms(s, propensity=propensity, prior=prior, sampling=sampling, sample_weight=sample_weight)
    require_length(len(terms.labelled), len(matrix), "s", "X")
    # As JSON, a name is ASCII and on one line, so it cannot end its comment.
    columns = [json.dumps(name[:40]) for name in names or [f"x{j}" for j in range(matrix.shape[1])]]
    cost, constant = terms.cost / terms.total, terms.risk_at_cost(0)
    if family == "stump":
        model, variables, notes = _stump(matrix, cost, columns)
    else:
        model, variables, notes = _big_m(matrix, cost, columns, float(margin))
        constant += np.minimum(cost, 0).sum()
    with atomic_writer(path) as stream:
        lines = writer(model.plus_constant(constant), [*variables, "one"], notes)
        stream.writelines(f"{line}\n" for line in lines)
    return notes[0]


def _big_m(X: Floats, cost: Floats, columns: list[str], margin: float) -> tuple[Model, list[str], list[str]]:
    model, centre, spread = big_m_model(X, cost, margin)
    width = len(columns)
    notes = [
        f"Big-M model, not exact: margin {margin:g}, on columns scaled to [-1, 1], with coefficients "
        f"in [-1, 1] and the intercept in [-{width + 1}, {width + 1}].",
        "The objective is the risk. A row is positive where b plus these terms is above 0:",
        *(f"w{j} * ({columns[j]} - {float(centre[j])!r}) / {float(spread[j])!r}" for j in range(width)),
    ]
    return model, [*(f"w{j}" for j in range(width)), "b", *(f"lost{i}" for i in range(len(X)))], notes


def _stump(X: Floats, cost: Floats, columns: list[str]) -> tuple[Model, list[str], list[str]]:
    model, chains = stump_model(X, cost)
    variables, notes = [], []
    for chain in chains:
        side, sign, edges = (
            ("above", ">=", chain.low) if chain.positive_above else ("below", "<=", chain.high[::-1])
        )
        for place, edge in enumerate(edges.tolist()):
            variables.append(f"{side}{chain.column}_{place}")
            notes.append(f"{variables[-1]}: {columns[chain.column]} {sign} {edge!r}")
    heading = (
        "The objective is the risk. The first variable at 1 gives the positive rows; none is, if no row is:"
    )
    return model, variables, ["Exact model for stumps, with no margin and no box.", heading, *notes]
