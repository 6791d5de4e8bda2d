"""Numbers in SQL, as `columns/numbers.py` reads them, from a column of numbers or of text."""

import math
import sys

import numpy as np

from ..columns.codes import Seen
from ..columns.missing_codes import MissingCodes, far_from
from ..columns.numbers import REACH, SAME_CURRENCY
from ..columns.scales import PERCENT, Quantity
from ..columns.spelling import NO, YES, currency, number
from ..columns.units import MILLIWATTS, SPELLINGS, is_multiple, unit_key
from .database import Database
from .syntax import (
    Inexpressible,
    Reading,
    Sql,
    all_of,
    among,
    any_of,
    first_of,
    form,
    lowered,
    negated,
    replaced,
)
from .words import GAP_WORDS

END = "|"  # put after a cell, so that a unit is taken off its end alone


def read_numbers(
    database: Database, cell: Sql, scale: Quantity, seen: Seen | None, missing: MissingCodes
) -> Reading:
    text = database.trimmed(cell)
    is_number, value, faults = _parsed(database, cell, scale, seen)
    codes = [code for code in missing.codes if code]
    words = [*GAP_WORDS, *codes]
    branches: list[tuple[Sql, Sql]] = []
    if codes and (scale.unit or scale.decimal):  # such as "0 days", which would be read as a number
        branches.append((database.among_in_any_case(text, codes), None))
    if not seen or 0 <= seen.low <= seen.high <= 1:
        branches += [(among(lowered(text), sorted(YES)), 1), (among(lowered(text), sorted(NO)), 0)]
        words += sorted(YES | NO)
    branches.append((negated(is_number), None))
    if coded := _coded_values(codes):
        branches.append((among(value, map(database.literal, coded)), None))
    if seen and not missing.takes_all_as_measured:
        branches.append((_is_far_code(database, value, seen), None))
    reading = first_of(branches, value)
    if scale.unit == PERCENT and seen:  # 61 is not 61%, but a column of numbers may hold the fraction
        bare = form("x = y", x=text, y=replaced(text, (PERCENT, "")))
        limit = database.literal(2 * seen.largest)
        faults.append(form("bare AND ABS(x) > most", bare=bare, x=reading, most=limit))
    is_no_word = negated(database.among_in_any_case(text, words))
    return Reading(reading, all_of([any_of([negated(is_number), *faults]), is_no_word]))


def _parsed(database: Database, cell: Sql, scale: Quantity, seen: Seen | None) -> tuple[Sql, Sql, list[Sql]]:
    """Whether the cell is a number, which one, and the ways in which its text may belie that."""
    has_commas = scale.decimal == ","
    in_thousands = has_commas or (scale.decimal and (not seen or seen.largest * REACH >= 1000))
    if not (scale.unit or in_thousands):
        return database.is_number(cell), database.number(cell), []
    digits = plain = _without_unit(database.trimmed(cell), scale.unit)
    faults = []
    if in_thousands:
        separator = "." if has_commas else ","
        has_separator = form("x LIKE pattern", x=digits, pattern=f"%{separator}%")
        figures = replaced(digits, (PERCENT, "")) if scale.unit == PERCENT else digits
        is_misplaced = [has_separator, negated(database.is_in_thousands(figures, separator))]
        faults.append(all_of([database.is_text(cell), *is_misplaced] if has_commas else is_misplaced))
        plain = replaced(digits, (separator, ""), *[(",", ".")] * has_commas)
    if scale.unit == PERCENT:  # rounded once, as 57 / 100 would not be
        plain = replaced(plain, (PERCENT, "e-2"))
    value = database.number(plain)
    if has_commas:
        value = first_of([(database.is_text(cell), value)], database.number(cell))
    elif not database.prints_exactly:
        value = first_of([(database.is_number(cell), database.number(cell))], value)
    return database.is_number(plain), value, faults


def _without_unit(text: Sql, unit: str | None) -> Sql:
    """A percent sign stays."""
    if not unit:
        return text
    if unit == PERCENT:
        return replaced(text, (f" {PERCENT}", PERCENT))
    if currency(f"1{unit}"):
        signs = [*(sign for sign, same in SAME_CURRENCY.items() if same == unit), unit]
        return form("TRIM(x)", x=replaced(text, *((sign, "") for sign in signs)))
    key = unit_key(unit)
    if is_multiple(key):
        raise Inexpressible(f"is in {unit}, so that a bare number in the database could be on either scale")
    if key.startswith(tuple("$\u00a3\u00a5\u20ac")):
        text, unit, key = replaced(text, (key[0], "")), unit[1:], key[1:]
    stems = [key, *(short for short, full in SPELLINGS.items() if full == key)]
    endings = [
        unit.lower(),
        *(stem + plural for stem in stems for plural in ("s", "") if len(stem + plural) > 2),
    ]
    if (
        key.lower() in map(str.lower, MILLIWATTS) or not unit.isascii()
    ):  # not every database lowers those alike
        endings = [unit, *[key] * (not unit.isascii())]
    else:
        text, endings = lowered(text), [*endings, *stems]
    pairs = [(ending + END, "") for ending in sorted(dict.fromkeys(endings), key=len, reverse=True)]
    marked = form("x || mark", x=text, mark=END)
    return form("TRIM(x)", x=replaced(marked, *pairs, (END, "")))


def _coded_values(codes: list[str]) -> list[float]:
    """Each also as the nearest 32-bit float."""
    values = [value for code in codes if (value := number(code, ".")) is not None]
    with np.errstate(over="ignore"):
        return list(filter(math.isfinite, [*values, *np.array(values, np.float32).tolist()]))


def _is_far_code(database: Database, value: Sql, seen: Seen) -> Sql:
    """As `new_codes` finds them."""
    low, high = np.clip(far_from(seen.low, seen.high), -sys.float_info.max, sys.float_info.max).tolist()
    bounds = {"low": database.literal(low), "high": database.literal(high)}
    conditions = [form("NOT x BETWEEN low AND high", x=value, **bounds)]
    if high < 999:
        conditions.append(form("x < 0 OR x = 99 OR x >= 999", x=value))
    return all_of([*conditions, database.is_usual_code(value)])
