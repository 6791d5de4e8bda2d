"""Let commands share sets of options.

A command's parameter whose type is a key of `options.GROUPS` stands for that group's flags:

    def compare(paths: Paths, reading: ReadOptions, risk: RiskOptions, batch: BatchOptions) -> None: ...
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer

from ..errors import InputError
from .options import GROUPS


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**values: Any) -> None:
        try:
            arguments = _arguments(command, values)
        except InputError as error:
            raise typer.BadParameter(str(error)) from None
        command(**arguments)

    flags = _flags(command)
    run.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    run.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return run


def _group(parameter: inspect.Parameter) -> Callable[..., Any] | None:
    return GROUPS.get(parameter.annotation) if isinstance(parameter.annotation, type) else None


def _flags(function: Callable[..., Any]) -> list[inspect.Parameter]:
    flags = []
    for parameter in inspect.signature(function).parameters.values():
        group = _group(parameter)
        flags += _flags(group) if group else [parameter.replace(kind=parameter.KEYWORD_ONLY)]
    return flags


def _arguments(function: Callable[..., Any], values: dict[str, Any]) -> dict[str, Any]:
    return {
        name: group(**_arguments(group, values)) if (group := _group(parameter)) else values[name]
        for name, parameter in inspect.signature(function).parameters.items()
    }
