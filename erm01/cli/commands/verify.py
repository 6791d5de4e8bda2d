"""`erm01 verify`."""

from pathlib import Path
from typing import Annotated

import typer

from ...disk.source import read_source
from ...families.family import Family
from ...files.naming import naming_file
from ...files.options import ReadOptions
from ...files.records import effect_fields, record_of
from ...problem.options import RiskOptions
from ..batches import estimating_aloud
from ..console import ExitCode, complain
from ..flags.checks import check_sampling, with_cost, wrong_usage
from ..flags.groups import Without
from ..flags.shared import OBJECTIVE_FLAGS, CostColumn, OneFile, OutputFormat
from ..render import Format
from ..reports.verify import VERIFICATION


def verify(
    proof: Annotated[Path, typer.Argument(help="Written by solve --proof or --proofs.")],
    file: OneFile,
    *,
    output: OutputFormat = Format.TABLE,
    cost: CostColumn = None,
    family: Annotated[Family, Without("include", "max_depth", "max_points", "bins")],
    reading: ReadOptions,
    risk: Annotated[RiskOptions, Without(*OBJECTIVE_FLAGS)],
) -> None:
    """Check a proof against a file's rows. Give the column, risk and family flags that the solve had.

    Exit codes: 0 shown optimal, 1 the proof fails, 2 wrong usage, 3 it shows a lower bound only.
    """
    from erm01_checker import ProofError

    from ...files.reading import load_problem
    from ...problem.effect import Effect
    from ...problem.scorer import called_positive
    from ...solving.proofs.verifying import require_provable, verify_problem

    reading = with_cost(reading, risk, cost)
    check_sampling(risk)
    with wrong_usage():
        provable = require_provable(family)
    with naming_file(file), estimating_aloud(risk) as allowance:
        instance, problem = load_problem(read_source(file), reading, risk, allowance=allowance)
    try:
        verified = verify_problem(proof, problem, provable)
    except ProofError as error:
        complain(f"{proof}: {error}")
        raise typer.Exit(ExitCode.FAILED) from None
    fields = ("optimal", "risk", "lower_bound", "family", "max_features", "signs", "claim")
    found = {name: getattr(verified, name) for name in fields} | {"rule": verified.classifier.rule(problem.X)}
    called = called_positive(verified.classifier, problem.X)
    found |= effect_fields(Effect.of(problem.terms, called, verified.risk))
    VERIFICATION.render({"instance": file} | record_of(instance, problem, **found), output)
    raise typer.Exit(0 if verified.optimal else ExitCode.UNPROVED)
