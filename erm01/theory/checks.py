"""Checks on the numbers that describe an experiment."""

from math import isfinite
from numbers import Real
from typing import Any

from ..errors import InputError
from ..wording import option


def check_propensity(value: Any) -> None:
    if not (is_number(value) and 0 < value <= 1):
        raise InputError(
            f"{option('propensity')} is {value!r}; use the least propensity, a number in (0, 1]."
        )


def check_margin(value: Any) -> None:
    if not (is_number(value) and 0 <= value <= 1):
        raise InputError(f"{option('margin')} is {value!r}; use a number from 0 to 1.")


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and isfinite(value)
