"""`erm01 export`."""

from pathlib import Path
from typing import Annotated

import typer

from ...disk.outputs import check_suffix
from ...disk.source import read_source
from ...files.naming import naming_file
from ...files.options import ReadOptions
from ...problem.options import RiskOptions
from ..flags.checks import check_paths, with_cost, wrong_usage
from ..flags.groups import Without
from ..flags.shared import OBJECTIVE_FLAGS, CostColumn, FamilyName, OneFile
from ..live_line import estimating_aloud


def export(
    file: OneFile,
    *,
    to: Annotated[Path, typer.Option(metavar="MODEL.mps|MODEL.lp", help="The file to write.")],
    family: FamilyName = "linear",
    margin: Annotated[float, typer.Option(help="The margin of the linear family's big-M model.")] = 1e-4,
    cost: CostColumn = None,
    reading: ReadOptions,
    risk: Annotated[RiskOptions, Without(*OBJECTIVE_FLAGS)],
) -> None:
    """Write an instance as a mixed-integer program, for any MILP solver."""
    from ...files.reading import load_problem
    from ...solving.exporting import WRITERS, export_problem, exportable

    reading = with_cost(reading, risk, cost)
    check_paths([file], reading.other_files, to=to)
    with wrong_usage():
        check_suffix("to", to, tuple(WRITERS))
        chosen = exportable(to, family, margin)
    with naming_file(file), estimating_aloud(risk) as allowance:
        _, problem = load_problem(read_source(file), reading, risk, allowance=allowance)
    with naming_file(file):
        print(export_problem(problem, to, chosen, margin))
