"""What a command refuses as wrong usage, before it does any work."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import typer

from ...batch.store import make_way_for
from ...disk.outputs import FIGURE_SUFFIXES, check_outputs, check_suffix
from ...disk.source import STANDARD_INPUT, Source, read_source
from ...errors import InputError
from ...files.options import ReadOptions
from ...problem.options import RiskOptions
from ...wording import option

FOR_SEVERAL_FILES = {
    "save": "Run the batch with --out DIR, then save each file's model; nothing is solved twice.",
    "plot": "Run the batch with --out DIR, then plot each file; nothing is solved twice.",
    "shares": "Run the command for each file.",
    "checkpoint": "With --out DIR, each file of a batch keeps its own.",
    "proof": "With --proofs and --out DIR, each result of a batch gets its own.",
}


@contextmanager
def wrong_usage() -> Iterator[None]:
    """Where only flags are read, bad input is wrong usage."""
    try:
        yield
    except InputError as error:
        raise typer.BadParameter(str(error)) from None


def check_sampling(risk: RiskOptions) -> None:
    if risk.sampling == "case-control" and risk.prior is None and not risk.has_limit:
        raise typer.BadParameter(
            "--sampling case-control needs --prior, the share of positives, or --budget."
        )


def refuse_included_and_excluded(include: list[str] | None, exclude: list[str] | None) -> None:
    def names(lists: list[str] | None) -> dict[str, str]:
        return {name.strip().casefold(): name.strip() for listed in lists or () for name in listed.split(",")}

    included, excluded = names(include), names(exclude)
    if both := [name for folded, name in included.items() if name and folded in excluded]:
        raise typer.BadParameter(f"--include and --exclude both name {both[0]!r}; take it out of one.")


def with_cost(reading: ReadOptions, risk: RiskOptions, cost: str | None) -> ReadOptions:
    with wrong_usage():
        reading = replace(reading, cost=cost)
        reading.check_beside(risk)
    return reading


def check_paths(
    files: list[str], others: Iterable[str], out: str | Path | None = None, **outputs: Path | None
) -> None:
    """The outputs of a command on `files`, by their flags. `others` are read beside each file."""
    for name, path in outputs.items():
        if path and len(files) > 1:
            raise typer.BadParameter(f"{option(name)} takes one file. {FOR_SEVERAL_FILES[name]}")
    with wrong_usage():
        if out is not None:
            make_way_for(outputs, out)
        check_outputs(outputs, [*files, *others])
        check_suffix("plot", outputs.get("plot"), FIGURE_SUFFIXES)


def read_flags_file(path: str, flag: str) -> Source:
    """Once, for all the instances of a batch."""
    try:
        return read_source(path)
    except InputError as error:
        raise typer.BadParameter(f"{flag} is {path}: {error}") from None


def read_test_file(test: str, files: list[str]) -> Source:
    if test == STANDARD_INPUT and STANDARD_INPUT in files:
        raise typer.BadParameter("Standard input cannot be both an instance and --test; put one in a file.")
    return read_flags_file(test, "--test")
