"""`erm01 export`."""

from pathlib import Path
from typing import Annotated

import typer

import erm01

from ..errors import InputError
from ..files.options import ReadOptions, RiskOptions
from ..options import check_family, check_margin
from .options import Family, OneFile, check_destination


def export(
    file: OneFile,
    *,
    to: Annotated[Path, typer.Option(metavar="MODEL.mps|MODEL.lp", help="The file to write.")],
    family: Family = "linear",
    margin: Annotated[float, typer.Option(help="The margin of the linear family's big-M model.")] = 1e-4,
    reading: ReadOptions,
    risk: RiskOptions,
) -> None:
    """Write an instance as a mixed-integer program, for any MILP solver."""
    from ..files.instance import risk_arguments
    from ..files.reading import load_instance, naming_file
    from ..files.source import read_source

    _check_usage(file, to, family, margin)
    with naming_file(file):
        instance = load_instance(read_source(file), reading, risk)
        options = risk_arguments(instance, risk)
        print(erm01.export(instance.named_X, instance.s, to, **options, family=family, margin=margin))


def _check_usage(file: str, to: Path, family: str, margin: float) -> None:
    check_destination(to, "--to", [file])
    if to.suffix.lower() not in (".mps", ".lp"):
        raise typer.BadParameter(f"--to is {to}; end the name in .mps or .lp.")
    try:
        check_margin(margin, "--margin")
        check_family(family)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None
