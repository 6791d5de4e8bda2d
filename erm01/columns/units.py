"""Numbers with a unit in words, such as `6 months`, and bands of them, such as `10+ years`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..wording import listed
from .cells import TEXT, Column
from .missing_codes import MissingCodes
from .spelling import is_missing, is_number, plain_number

_DIGITS = r"[-+\u2212]?[.,]?\d(?:[\d.,'\s]{0,40}\d)?"
_UNIT = r"(?:[^\W\d]|[\u00b0\u2030])(?:[^\W\d]|[./ \u00b0]){0,24}(?:(?<=m)[23])?"
WITH_UNIT = re.compile(rf"({_DIGITS})\s*({_UNIT})")
DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?(\d+):(\d\d):(\d\d(?:\.\d+)?)")  # as Python writes one
BAND = re.compile(
    rf"(?P<side>[<>]=?|[\u2264\u2265]|under|over|less than|more than)? ?(?P<low>\d[\d.,]*)"
    rf"(?:\+| ?(?:-|\u2013|to) ?\d[\d.,]*)? ?(?P<unit>{_UNIT})",
    re.IGNORECASE,
)
SPELLINGS = {"yr": "year", "mo": "month", "mth": "month", "wk": "week", "hr": "hour", "h": "hour"}
SPELLINGS |= {"min": "minute", "sec": "second", "st": "th", "nd": "th", "rd": "th"}
MULTIPLES = {"k", "m", "b", "bn", "mn", "thousand", "million", "billion", "\u2030", "bp"}
USUAL_UNITS = {
    *("year", "month", "week", "day", "hour", "minute", "second", "ms", "mg", "g", "kg", "lb", "oz"),
    *("mm", "cm", "m", "km", "in", "ft", "mile", "ml", "l", "kb", "mb", "gb", "tb", "kw", "mw", "kwh", "mwh"),
    *("\u00b0c", "\u00b0f", "mph", "km/h", "k", "bn", "thousand", "million", "billion"),
}


def unit_key(unit: str) -> str:
    """The same for `month`, `Months` and `mths.`"""
    word = unit.casefold().rstrip(". ")
    word = word.removesuffix("s") if len(word) > 2 else word
    return SPELLINGS.get(word, word)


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
    return unit if 2 * len(units) > len(words) or is_usual else None


def without_unit(column: Column, unit: str, missing: MissingCodes) -> Column:
    """A cell with another unit is an error. So is a bare 500 beside 5k."""
    key = unit_key(unit)
    if column.numbers is not None and key not in MULTIPLES:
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
            key in MULTIPLES and cell not in missing and is_number(cell) and plain_number(cell) != 0
        ):
            raise InputError(
                f"{column.holding(cells.index(cell))}, but the column is in {unit}; convert it to that unit."
            )
    stored = np.array([cell in exact for cell in cells]) | (False if column.stored is None else column.stored)
    content = np.array([digits.get(cell, cell) for cell in cells], dtype=TEXT)
    return replace(column, content=content, stored=stored, plain=None)


def bands_in_order(words: Iterable[str]) -> tuple[str, ...]:
    """Where all have one usual unit, and some are no single number, as in `< 1 year`. Otherwise nothing."""
    places, units = {}, set()
    for word in words:
        if not (band := BAND.fullmatch(word)) or (low := plain_number(band["low"])) is None:
            return ()
        side = (band["side"] or "").casefold()
        places[word] = (low, 0 if not side else -1 if side[0] in "<\u2264ul" else 1)
        units.add(unit_key(band["unit"]))
    are_bands = len(units) == 1 and units <= USUAL_UNITS and not all(map(_split, places))
    is_ordered = len(set(places.values())) == len(places) > 1
    return tuple(sorted(places, key=places.__getitem__)) if are_bands and is_ordered else ()


def _split(cell: str) -> tuple[str, str] | None:
    if (duration := DURATION.fullmatch(cell)) and duration[1]:
        return duration[1], "days"
    match = WITH_UNIT.fullmatch(cell)
    return (match[1], match[2]) if match and is_number(match[1]) and not is_number(cell) else None
