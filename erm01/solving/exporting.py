"""An instance as a mixed-integer program, in a file that any MILP solver reads."""

import json
import os
from numbers import Real
from pathlib import Path
from typing import Any

from erm01_solvers.linear.milp.writers import lp_lines, mps_lines

from ..disk.outputs import FilePath, atomic_writer
from ..errors import InputError
from ..families.family import Exportable
from ..families.registry import family_named
from ..problem.checked import Problem
from ..problem.options import RiskOptions
from ..wording import option

WRITERS = {".mps": mps_lines, ".lp": lp_lines}


def export(
    X: Any,
    s: Any,
    path: FilePath,
    *,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    miss_cost: float = 1,
    pos_label: Any = None,
    encode: bool = False,
    missing: Any = None,
    family: str = "linear",
    margin: float = 1e-4,
) -> str:
    """Write an .mps or .lp file whose objective is the risk, and return what it holds, in words.

    The model for stumps is exact. The one for linear classifiers is the big-M model, which is not:
    it knows only hyperplanes with the given margin. The other options are those of `solve`.
    """
    chosen = exportable(path, family, margin)
    risk = RiskOptions(propensity, propensity_features, prior, sampling, sample_weight, miss_cost, pos_label)
    return export_problem(Problem.checked(X, s, risk, encode, missing), path, chosen, margin)


def exportable(path: FilePath, family: str, margin: Any) -> Exportable:
    """The family, if it can be exported with these options."""
    if not isinstance(chosen := family_named(family), Exportable):
        raise InputError(f"The {family} family has no MILP model; choose another {option('family')}.")
    if Path(path).suffix.lower() not in WRITERS:
        raise InputError(f"The path is {os.fspath(path)!r}; end it in .mps or .lp.")
    if not (isinstance(margin, Real) and 0 < float(margin) < 1):
        raise InputError(f"{option('margin')} is {margin!r}; use a number between 0 and 1.")
    return chosen


def export_problem(problem: Problem, path: FilePath, family: Exportable, margin: float) -> str:
    terms = problem.terms
    # As JSON, a name is ASCII and on one line, so it cannot end its comment.
    columns = [json.dumps(name[:40]) for name in problem.features]
    program = family.program(problem.X, terms.cost / terms.total, columns, float(margin))
    model = program.model.plus_constant(terms.risk_at_cost(0) + program.offset)
    with atomic_writer(path) as stream:
        lines = WRITERS[Path(path).suffix.lower()](model, [*program.variables, "one"], program.notes)
        stream.writelines(f"{line}\n" for line in lines)
    return program.notes[0]
