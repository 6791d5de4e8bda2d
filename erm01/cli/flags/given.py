"""The options that a command was given: as the key of a stored result, and as flags again."""

from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from ...disk.source import Source
from ...families.family import Family
from ...families.registry import DEFAULT_FAMILY
from .spelling import as_flag


def stored_options(command: str, *groups: Any, **own: Any) -> dict[str, Any]:
    """`groups` are dataclasses of options. The command's `own` count unless they are None."""
    options = {"command": command}
    for group in groups:
        options |= _given(group, lambda name, source: {f"{name}_sha256": source.sha256})
    return options | {name: value for name, value in own.items() if value is not None}


def flags_of(*groups: Any) -> Iterator[str]:
    for group in groups:
        options = _given(group, lambda name, source: {name: source.name})
        for name, value in (options.pop("file", {}) | options).items():
            # A name may hold a comma, so each entry of a list gets a flag of its own.
            yield from (as_flag(name, one) for one in (value if isinstance(value, list | tuple) else [value]))


def _given(group: Any, for_file: Callable[[str, Source], dict[str, str]]) -> dict[str, Any]:
    """Those that are not at their defaults."""
    options: dict[str, Any] = {}
    if isinstance(group, Family) and group.name != DEFAULT_FAMILY:
        options["family"] = group.name
    for field in fields(group):
        value = getattr(group, field.name)
        if isinstance(value, Source):
            options |= for_file(field.name, value)
        elif isinstance(value, Family):
            options |= _given(value, for_file)
        elif value != field.default:
            options[field.name] = _given(value, for_file) if is_dataclass(value) else value
    return options
