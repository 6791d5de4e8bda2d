"""Let commands share sets of options.

A command's parameter whose type is a key of `shared.GROUPS` stands for that group's flags:

    def compare(paths: Paths, reading: ReadOptions, risk: RiskOptions, batch: BatchOptions) -> None: ...

`Annotated[RiskOptions, Without("prior")]` leaves some of the flags out, and the group takes their defaults.
"""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

import typer

from ...wording import Spelling, printable, spelled
from .checks import refuse_included_and_excluded, wrong_usage
from .shared import GROUPS
from .spelling import as_flag, as_typed


class Without:
    def __init__(self, *names: str) -> None:
        self.names = names


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**values: Any) -> None:
        try:
            with spelled(Spelling(as_flag, as_typed(["erm01", *sys.argv[1:]]))):
                with wrong_usage():
                    refuse_included_and_excluded(values.get("include"), values.get("exclude"))
                    arguments = _arguments(command, values)
                command(**arguments)
        except typer.BadParameter as error:  # it may quote the name of a file or a column
            raise typer.BadParameter(printable(error.message)) from None

    flags = _flags(command)
    run.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    run.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return run


def _group(parameter: inspect.Parameter) -> tuple[Callable[..., Any], tuple[str, ...]] | None:
    """The function that has the group's flags, and the names of those left out."""
    match get_args(parameter.annotation):
        case (kind, Without(names=names)):
            return GROUPS[kind], names
        case () if parameter.annotation in GROUPS:
            return GROUPS[parameter.annotation], ()
    return None


def _parameters(function: Callable[..., Any], left_out: tuple[str, ...]) -> list[inspect.Parameter]:
    return [p for p in inspect.signature(function).parameters.values() if p.name not in left_out]


def _flags(function: Callable[..., Any], left_out: tuple[str, ...] = ()) -> list[inspect.Parameter]:
    flags = []
    for parameter in _parameters(function, left_out):
        group = _group(parameter)
        flags += _flags(*group) if group else [parameter.replace(kind=parameter.KEYWORD_ONLY)]
    return flags


def _arguments(
    function: Callable[..., Any], values: dict[str, Any], left_out: tuple[str, ...] = ()
) -> dict[str, Any]:
    arguments = {}
    for parameter in _parameters(function, left_out):
        if group := _group(parameter):
            build, without = group
            arguments[parameter.name] = build(**_arguments(build, values, without))
        else:
            arguments[parameter.name] = values[parameter.name]
    return arguments
