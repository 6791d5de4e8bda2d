"""The files that `erm01 solve` writes for one instance, checked before a search that may be long."""

from itertools import combinations
from pathlib import Path

import typer

from ..files.options import ReadOptions
from .options import check_destination

FOR_SEVERAL = {
    "save": "--out DIR stores a model for each of several",
    "shares": "run it for each file",
    "checkpoint": "--out DIR keeps one for each of several",
    "proof": "--proofs with --out DIR writes one beside each result",
}


def check_outputs(outputs: dict[str, Path | None], files: list[str], reading: ReadOptions) -> None:
    """`outputs` has each of those flags, without its dashes."""
    named = {flag: path for flag, path in outputs.items() if path}
    for flag, path in named.items():
        if len(files) > 1:
            raise typer.BadParameter(f"--{flag} takes one instance; {FOR_SEVERAL[flag]}.")
        check_destination(path, f"--{flag}", [*files, *reading.other_files])
    for earlier, later in combinations(named, 2):
        if named[earlier].resolve() == named[later].resolve():
            raise typer.BadParameter(f"--{later} and --{earlier} are both {named[later]}; name two files.")
    if "shares" in named and reading.drop_missing:
        raise typer.BadParameter(
            "--shares writes a line for every row, and --drop-missing leaves some out; use --encode for gaps."
        )
