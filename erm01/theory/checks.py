"""Checks on the numbers and names that describe an experiment."""

from collections.abc import Collection
from math import isfinite
from numbers import Integral, Real
from typing import Any

from ..errors import InputError


def check_count(name: str, value: Any, least: int = 1) -> None:
    if isinstance(value, bool) or not (isinstance(value, Integral) and int(value) >= least):
        raise InputError(f"{name} is {value!r}; use a whole number, {least} or more.")


def check_propensity(value: Any) -> None:
    if not (is_number(value) and 0 < value <= 1):
        raise InputError(f"propensity is {value!r}; use the least propensity, a number in (0, 1].")


def check_margin(value: Any) -> None:
    if not (is_number(value) and 0 <= value <= 1):
        raise InputError(f"margin is {value!r}; use a number from 0 to 1.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        *others, last = map(repr, choices)
        raise InputError(f"{name} is {value!r}; use {', '.join(others)} or {last}.")


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and isfinite(value)
