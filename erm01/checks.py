"""Checks on the value of a single option."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

from .errors import InputError
from .wording import option

AUTO = "auto"


def is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == AUTO


def is_whole(value: Any) -> bool:
    return isinstance(value, int | Integral) and not isinstance(value, bool)


def check_count(
    name: str, value: Any, least: int = 1, most: int | None = None, or_auto: bool = False
) -> None:
    if or_auto and is_auto(value):
        return
    if not (is_whole(value) and value >= least and (most is None or value <= most)):
        span = f", {least} or more" if most is None else f" from {least} to {most}"
        raise InputError(
            f"{option(name)} is {value!r}; use a whole number{span}{f', or {AUTO!r}' * or_auto}."
        )


def check_switch(name: str, value: Any) -> None:
    if isinstance(value, Collection) or value not in (True, False):
        raise InputError(f"{option(name)} is {value!r}; use True or False.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        *others, last = map(repr, choices)
        raise InputError(f"{option(name)} is {value!r}; use {', '.join(others)} or {last}.")
