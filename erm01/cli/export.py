"""`erm01 export`."""

from pathlib import Path
from typing import Annotated

import typer

from ..files.options import ReadOptions
from ..options import RiskOptions
from .options import CostColumn, FamilyName, OneFile, check_destination, with_cost, wrong_usage


def export(
    file: OneFile,
    *,
    to: Annotated[Path, typer.Option(metavar="MODEL.mps|MODEL.lp", help="The file to write.")],
    family: FamilyName = "linear",
    margin: Annotated[float, typer.Option(help="The margin of the linear family's big-M model.")] = 1e-4,
    cost: CostColumn = None,
    reading: ReadOptions,
    risk: RiskOptions,
) -> None:
    """Write an instance as a mixed-integer program, for any MILP solver."""
    from ..disk.source import read_source
    from ..exporting import WRITERS, check_export, export_problem
    from ..files.instance import problem_of
    from ..files.naming import naming_file
    from ..files.reading import load_instance

    reading = with_cost(reading, risk, cost)
    check_destination(to, "--to", [file, *reading.other_files], tuple(WRITERS))
    with wrong_usage():
        check_export(to, family, margin)
    with naming_file(file):
        problem = problem_of(load_instance(read_source(file), reading, risk), risk)
        print(export_problem(problem, to, family, margin))
