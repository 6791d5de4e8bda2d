"""Numbers with a unit in words, such as `6 months`, and bands of them, such as `10+ years`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..errors import InputError
from ..wording import listed
from .cells import TEXT, Column
from .missing_codes import MissingCodes
from .spelling import is_missing, is_number, plain_number

_DIGITS = r"[-+\u2212]?[.,]?\d(?:[\d.,'\s]{0,40}\d)?"
_UNIT = r"(?:[^\W\d]|[\u00b0\u2030/\"])(?:[^\W\d]|[./ \u00b0]){0,24}(?:(?<=m)[23])?"
WITH_UNIT = re.compile(rf"([$\u00a3\u00a5\u20ac]?)({_DIGITS})\s*({_UNIT})")
DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?(\d+):(\d\d):(\d\d(?:\.\d+)?)")  # as Python writes one
BAND = re.compile(
    rf"(?P<side>[<>]=?|[\u2264\u2265]|under|over|less than|more than)? ?(?P<low>\d[\d.,]*)"
    rf"(?:\+| ?(?:-|\u2013|to) ?(?P<high>\d[\d.,]*))? ?(?P<unit>{_UNIT})?",
    re.IGNORECASE,
)
SPELLINGS = {"yr": "year", "mo": "month", "mth": "month", "wk": "week", "hr": "hour", "h": "hour"}
SPELLINGS |= {"min": "minute", "sec": "second", "st": "th", "nd": "th", "rd": "th"}
MULTIPLES = {"k", "m", "b", "bn", "mn", "thousand", "million", "billion", "\u2030", "bp"}
MILLIWATTS = {"mW", "mWh"}  # only their case tells them from megawatts
USUAL_UNITS = MILLIWATTS | {
    *("year", "month", "week", "day", "hour", "minute", "second", "ms", "mg", "g", "kg", "lb", "oz"),
    *("mm", "cm", "m", "km", "in", "ft", "mile", "ml", "l", "kb", "mb", "gb", "tb", "kw", "mw", "kwh", "mwh"),
    *("\u00b0c", "\u00b0f", "mph", "km/h", "k", "bn", "thousand", "million", "billion"),
}


def unit_key(unit: str) -> str:
    """The same for `month`, `Months` and `mths.`"""
    if unit in MILLIWATTS:
        return unit
    word = unit.casefold().rstrip(". ")
    word = word.removesuffix("s") if len(word) > 2 else word
    return SPELLINGS.get(word, word)


def is_multiple(key: str) -> bool:
    return key.lstrip("$\u00a3\u00a5\u20ac") in MULTIPLES


def unit_among(name: str, words: Sequence[str]) -> str | None:
    """The unit that most of these different words have. Some may be bare numbers, or strays."""
    if 2 * sum(word[:1].isdigit() or word[1:2].isdigit() for word in words) <= len(words):
        return None
    units = [parts[1] for word in words if (parts := _split(word))]
    spellings = {unit_key(unit): unit for unit in sorted(units, key=lambda unit: (len(unit), unit))}
    if len(spellings) > 1 and spellings.keys() <= USUAL_UNITS and 2 * len(units) > len(words):
        raise InputError(
            f"Column {name!r} mixes the units {listed(sorted(spellings.values()))}; convert it to one."
        )
    if len(spellings) != 1 or len(words) < 2:
        return None
    ((key, unit),) = spellings.items()
    is_usual = (
        key in USUAL_UNITS - MULTIPLES
        and len(key) > 1
        and len(units) + sum(map(is_number, words)) == len(words)
    )
    # Two words such as 2WD and 4WD gain nothing from an order.
    return unit if 2 * len(units) > len(words) > 2 or is_usual else None


def without_unit(column: Column, unit: str, missing: MissingCodes) -> Column:
    """A cell with another unit is an error. So is a bare 500 beside 5k."""
    key = unit_key(unit)
    if column.numbers is not None and not is_multiple(key):
        return column
    cells = column.text().tolist()
    digits, exact = {}, set()
    for cell in dict.fromkeys(cells):
        parts = None if is_missing(cell) or cell in missing else _split(cell)
        if key == "day" and (duration := DURATION.fullmatch(cell)):
            days, hours, minutes, seconds = (float(part or 0) for part in duration.groups())
            digits[cell] = repr(days + (3600 * hours + 60 * minutes + seconds) / 86_400)
            exact.add(cell)
        elif parts and unit_key(parts[1]) == key:
            digits[cell] = parts[0]
        elif parts or (
            is_multiple(key) and cell not in missing and is_number(cell) and plain_number(cell) != 0
        ):
            raise InputError(
                f"{column.holding(cells.index(cell))}, but the column is in {unit}; convert it to that unit."
            )
    stored = np.array([cell in exact for cell in cells]) | (False if column.stored is None else column.stored)
    content = np.array([digits.get(cell, cell) for cell in cells], dtype=TEXT)
    return replace(column, content=content, stored=stored, plain=None)


def bands_in_order(words: Iterable[str]) -> tuple[str, ...]:
    """Where they do not overlap, and are ranges or have one usual unit, as `< 1 year` has. Else nothing."""
    bands, units = [], set()
    for word in words:
        if not (band := BAND.fullmatch(word)):
            return ()
        low, high = plain_number(band["low"]), plain_number(band["high"] or band["low"])
        if low is None or high is None or high < low:
            return ()
        side = (band["side"] or "").casefold()
        bands.append((low, 0 if not side else -1 if side[0] in "<\u2264ul" else 1, high, word))
        units.add(unit_key(band["unit"] or ""))
    bands.sort()
    are_apart = all(lower[:2] < upper[:2] and lower[2] <= upper[0] for lower, upper in pairwise(bands))
    has_ranges = any(low < high for low, _, high, _ in bands)
    has_bounds = units <= USUAL_UNITS and not all(_split(word) for *_, word in bands)
    are_bands = len(units) == 1 < len(bands) and are_apart and (has_ranges or has_bounds)
    return tuple(word for *_, word in bands) if are_bands else ()


def _split(cell: str) -> tuple[str, str] | None:
    if (duration := DURATION.fullmatch(cell)) and duration[1]:
        return duration[1], "days"
    match = WITH_UNIT.fullmatch(cell)
    return (match[2], match[1] + match[3]) if match and is_number(match[2]) and not is_number(cell) else None
