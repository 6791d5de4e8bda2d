"""SQLite has no regular expressions and no dates, lowers only ASCII, and casts any text to a number."""

import math
import re
from collections.abc import Collection
from fractions import Fraction
from typing import ClassVar

from sqlglot import exp
from sqlglot.dialects import sqlite

from ..columns.scales import Calendar
from .database import SPACES, Database, lowers_alike
from .syntax import Sql, among, any_of, form, lowered, replaced

DIGITS = "0123456789"
YEAR = "[0-9]" * 4
OTHER_CODES = ("32767.0", "32768.0", "65535.0", "2147483647.0", "2147483648.0", "1.0e+20", "1.0e+30")


class _WithBackticks(sqlite.SQLite):
    """A name in double quotes that the table lacks would silently be taken for text."""

    class Tokenizer(sqlite.SQLite.Tokenizer):
        IDENTIFIERS: ClassVar = ["`"]


def _form(template: str, **parts: Sql) -> Sql:
    return form(template, "sqlite", **parts)


class SQLite(Database):
    has_booleans = False

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.dialect = _WithBackticks

    def _digits(self, value: float) -> str:
        """SQLite rounds twice, and so misreads digits that lie nearly halfway between two floats."""
        shortest = super()._digits(value)
        is_clear = abs(Fraction(shortest) - Fraction(value)) < 0.48 * math.ulp(math.nextafter(value, 0))
        return shortest if is_clear else f"{value:.18g}"

    def words(self, cell: Sql, several: bool) -> Sql:
        if not several:
            return _form("TRIM(x, CHAR(codes))", x=cell, codes=list(map(ord, f" {SPACES}")))
        spaced = replaced(cell, *((_character(space), " ") for space in SPACES))
        # Each space gets a mark after it, so that only the first of a run is left without one before it.
        mark = _character("\x1f")
        marked = (" ", _form("' ' || x", x=mark)), (_form("x || ' '", x=mark), ""), (mark, "")
        return _form("TRIM(x)", x=replaced(spaced, *marked))

    def among_in_any_case(self, text: Sql, words: Collection[str]) -> Sql:
        plain = [word.lower() for word in words if lowers_alike(word)]
        patterns = dict.fromkeys("".join(map(_any_case, word)) for word in words if not lowers_alike(word))
        globs = [_form("x GLOB pattern", x=text, pattern=pattern) for pattern in patterns]
        return any_of([among(lowered(text), plain), *globs] if plain else globs)

    def is_text(self, cell: Sql) -> Sql:
        return _form("TYPEOF(x) = 'text'", x=cell)

    def is_number(self, cell: Sql) -> Sql:
        """Beside a cast, text is compared as a number if all of it is one. Other text is above them all."""
        return _form("x BETWEEN CAST(-1e308 AS REAL) AND CAST(1e308 AS REAL)", x=cell)

    def is_in_thousands(self, text: Sql, separator: str) -> Sql:
        whole = _form("PRINTF('%,d', CAST(x AS INTEGER))", x=replaced(text, (separator, "")))
        whole = whole if separator == "," else replaced(whole, (",", separator))
        return _form(
            "(x || ' ') GLOB (whole || rest) AND NOT x GLOB late",
            x=text,
            whole=whole,
            rest=f"[^0-9{separator}]*",
            late=f"*[0-9][^0-9{separator}]*{separator}*",
        )

    def is_usual_code(self, number: Sql) -> Sql:
        return _form(
            "x GLOB '9[6-9]*' AND NOT x GLOB '*09' AND TRIM(x, '9') IN (cores) OR x GLOB '3.4*e+38' "
            "OR x IN (others) OR ABS(number) > 100 AND '.0' IN (LTRIM(x, '7'), LTRIM(x, '8'))",
            x=self.text(_form("ABS(x)", x=number)),
            number=number,
            cores=[f"{digit}.{zero}" for digit in ("", "6", "7", "8") for zero in ("", "0")],
            others=list(OTHER_CODES),
        )

    def year_first(self, text: Sql, day_first: bool) -> Sql:
        second = _form("SUBSTR(LTRIM(x, digits), 2)", x=text, digits=DIGITS)
        year = _form("SUBSTR(LTRIM(x, digits), 2)", x=second, digits=DIGITS)
        return _form(
            "CASE WHEN y GLOB shape THEN PRINTF('%.4s-%02d-%02d%s', y, m, d, SUBSTR(y, 5)) ELSE x END",
            x=text,
            y=year,
            m=second if day_first else text,
            d=text if day_first else second,
            shape=f"{YEAR}*",
        )

    def moment(self, text: Sql, scale: Calendar) -> Sql:
        """SQLite rounds a time to milliseconds, so the fraction of a second is read apart."""
        rest = _form("LTRIM(SUBSTR(x, 20), digits)", x=text, digits=f".{DIGITS}")
        seconds = _function("STRFTIME", "%s", _form("SUBSTR(x, 1, 19) || rest", x=text, rest=rest))
        if scale.holds == "dates":  # counted from the year 1, since integer division rounds towards 0
            value = _form("(x + 62135596800) / 86400 - 719162", x=seconds)
        else:
            micro = _form("ROUND(CAST('0' || SUBSTR(x, 20, 7) AS REAL) * 1e6)", x=text)
            value = _form("(x * 1000000 + CAST(micro AS INTEGER)) / 1e6", x=seconds, micro=micro)
        day = _form("SUBSTR(x, 1, 10)", x=text)
        return _form(
            "CASE WHEN checked = d AND (SUBSTR(x, 11) GLOB '*[-+Zz]*') = zoned THEN v END",
            checked=_function("DATE", day, "+0 days"),  # which turns 30 February into a day of March
            d=day,
            x=text,
            zoned=int(scale.zoned),
            v=value,
        )


def _function(name: str, *arguments: Sql) -> Sql:
    """As it stands, where sqlglot would rewrite the call."""
    return exp.Anonymous(this=name, expressions=[exp.convert(argument, copy=True) for argument in arguments])


def _character(character: str) -> Sql:
    return _function("CHAR", ord(character))


def _any_case(letter: str) -> str:
    """A GLOB pattern for one character."""
    forms = (letter, letter.lower(), letter.upper(), letter.casefold())
    alike = sorted({own for own in forms if len(own) == 1 and own.casefold() == letter.casefold()})
    return f"[{''.join(alike)}]" if len(alike) > 1 else re.sub(r"[*?[]", r"[\g<0>]", letter)
