"""The options that a stored result is filed under."""

from dataclasses import fields, is_dataclass
from typing import Any

from ..disk.source import Source

_READING = ("label", "positive", "truth", "features", "exclude", "one_hot", "drop_missing")
_FILE = ("sheet", "decimal", "encoding")
_RISK = ("propensity", "propensity_features", "prior", "sampling", "sample_weight")
_SEARCH = ("family", "max_features", "solver", "time_limit")

# Version 0.1.0 stored these whatever their values. Add none: any other option is stored only away
# from its default, so that a new one leaves the keys of earlier results as they are.
ALWAYS_STORED = {
    "solve": {*_READING, *_FILE, *_RISK, *_SEARCH},
    "compare": {*_READING, *_FILE, *_RISK},
    "sensitivity": {*_READING, *_FILE, *_SEARCH, "sampling", "sample_weight"},
}


def stored_options(command: str, *groups: Any, **own: Any) -> dict[str, Any]:
    """`groups` are dataclasses of options. The command's `own` options are stored as they come."""
    options = {"command": command}
    for group in groups:
        options |= _stored(group, ALWAYS_STORED.get(command, set()))
    return options | own


def _stored(group: Any, always: set[str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for field in fields(group):
        value = getattr(group, field.name)
        if isinstance(value, Source):  # by its content, as the instance is
            options[f"{field.name}_sha256"] = value.sha256
        elif is_dataclass(value):
            options[field.name] = _stored(value, always)
        elif field.name in always or value != field.default:
            options[field.name] = value
    return options
