"""`erm01 verify`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..disk.writing import write_csv
from ..files.options import ReadOptions
from ..options import RiskOptions
from ..wording import printable
from .console import ExitCode, complain
from .estimation import estimate_record
from .options import CostColumn, Format, OneFile, OutputFormat, check_sampling, with_cost, wrong_usage
from .signs import typed_signs

CSV_FIELDS = ("instance", "optimal", "risk", "lower_bound", "rule", "claim")


def _expected(metavar: str) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help="Fail unless the proof says the same.", rich_help_panel="Claim")


def verify(
    proof: Annotated[Path, typer.Argument(help="Written by solve --proof or --proofs.")],
    file: OneFile,
    *,
    output: OutputFormat = Format.TABLE,
    cost: CostColumn = None,
    family: Annotated[str | None, _expected("linear|stump")] = None,
    max_features: Annotated[int | None, _expected("K")] = None,
    signs: Annotated[list[str] | None, _expected("A=+,B=-")] = None,
    reading: ReadOptions,
    risk: RiskOptions,
) -> None:
    """Check a proof against a file's rows. Give the column and risk flags that the solve had.

    Exit codes: 0 shown optimal, 1 the proof fails, 2 wrong usage, 3 it shows a lower bound only.
    """
    from erm01_checker import ProofError

    from ..disk.source import read_source
    from ..files.instance import problem_of
    from ..files.naming import naming_file
    from ..files.reading import load_instance
    from ..proofs.verifying import verify_problem

    reading = with_cost(reading, risk, cost)
    check_sampling(risk)
    with wrong_usage():
        held = typed_signs(signs)
    with naming_file(file):
        problem = problem_of(load_instance(read_source(file), reading, risk), risk)
    try:
        verified = verify_problem(proof, problem, family, max_features, held)
    except ProofError as error:
        complain(f"{proof}: {error}")
        raise typer.Exit(ExitCode.FAILED) from None
    fields = ("optimal", "risk", "lower_bound", "family", "max_features", "signs", "claim")
    record = {
        "instance": file,
        **{name: getattr(verified, name) for name in fields},
        "rule": verified.classifier.rule(problem.X),
        "estimated_propensity": estimate_record(verified.estimated_propensity),
    }
    if output == Format.JSON:
        print(json.dumps(record))
    elif output == Format.CSV:
        write_csv(sys.stdout, CSV_FIELDS, [[record[name] for name in CSV_FIELDS]])
    else:
        print(
            printable(f"The proof holds, for the rule: {record['rule']}"), printable(verified.claim), sep="\n"
        )
    raise typer.Exit(0 if verified.optimal else ExitCode.UNPROVED)
