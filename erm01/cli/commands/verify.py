"""`erm01 verify`."""

from math import inf
from pathlib import Path
from typing import Annotated

import typer

from ...disk.source import read_source
from ...families.family import Family
from ...files.naming import naming_file
from ...files.options import ReadOptions
from ...files.records import effect_fields, record_of
from ...problem.options import RiskOptions
from ..console import ExitCode, complain
from ..flags.checks import check_sampling, with_cost, wrong_usage
from ..flags.shared import CostColumn, OneFile, OutputFormat
from ..live_line import LiveLine, estimating_aloud
from ..render import Format
from ..reports.verify import VERIFICATION


def verify(
    proof: Annotated[Path, typer.Argument(help="Written by solve --proof or --proofs.")],
    file: OneFile,
    *,
    output: OutputFormat = Format.TABLE,
    cost: CostColumn = None,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="Give up on the check after this long.")
    ] = inf,
    family: Family,
    reading: ReadOptions,
    risk: RiskOptions,
) -> None:
    """Check a proof against a file's rows. Give the column, risk and family flags that the solve had.

    Exit codes: 0 shown optimal, 1 it fails or time ran out, 2 wrong usage, 3 it shows only a bound.
    """
    from erm01_checker import ProofError

    from ...files.reading import load_problem
    from ...problem.effect import Effect
    from ...problem.scorer import called_positive
    from ...solving.options import checked_limit
    from ...solving.proofs.verifying import require_provable, verify_problem

    reading = with_cost(reading, risk, cost)
    check_sampling(risk)
    with wrong_usage():
        provable, limit = require_provable(family), checked_limit("time_limit", time_limit, "seconds")
    with naming_file(file), estimating_aloud(risk) as allowance:
        instance, problem = load_problem(read_source(file), reading, risk, allowance=allowance)
    line = LiveLine(1)
    try:
        with line:
            verified = verify_problem(proof, problem, provable, limit, line.show)
    except (ProofError, TimeoutError) as error:
        complain(f"{proof}: {error}")
        raise typer.Exit(ExitCode.FAILED) from None
    fields = ("optimal", "risk", "lower_bound", "family", "max_features", "signs", "claim")
    found = {name: getattr(verified, name) for name in fields} | {"rule": verified.classifier.rule(problem.X)}
    called = called_positive(verified.classifier, problem.X)
    found |= effect_fields(Effect.of(problem.terms, called, verified.risk))
    VERIFICATION.render({"instance": file} | record_of(instance, problem, **found), output)
    raise typer.Exit(0 if verified.optimal else ExitCode.UNPROVED)
