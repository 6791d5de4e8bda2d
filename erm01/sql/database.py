"""The steps of reading a cell that databases spell differently, in the SQL that most of them share.

A column's type in the database is not known: it may be text, as after an import. So each step takes any type.
"""

from collections.abc import Collection
from typing import Any

from sqlglot import ErrorLevel, exp

from ..columns.missing_codes import USUAL_CODE
from ..columns.scales import Calendar
from .syntax import Inexpressible, Sql, among, form, lowered

SPACES = "\t\n\r\u00a0\u3000"  # besides the plain one
NUMBER = "[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]{1,3})?"
MONTH, DAY_OF_MONTH = "(0?[1-9]|1[0-2])", "(0?[1-9]|[12][0-9]|3[01])"
CLOCK = "[ T]([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"


def lowers_alike(word: str) -> bool:
    """In every database."""
    return all(letter.isascii() or letter.upper() == letter.lower() for letter in word)


class Database:
    prints_exactly = False  # whether a number's text has all its digits
    has_booleans = True

    def __init__(self, name: str) -> None:
        self.name = name
        self.dialect: Any = name

    def written(self, node: Sql) -> str:
        return node.sql(dialect=self.dialect, unsupported_level=ErrorLevel.RAISE)

    def literal(self, value: float, as_float: bool = False) -> Sql:
        """With an exponent, or it would be a decimal. Small whole numbers add up exactly in every type."""
        if abs(value) < 2**20 and value == int(value) and not as_float:
            return exp.Literal.number(int(value))
        digits = self._digits(abs(value))
        literal = exp.Literal(this=digits if "e" in digits else f"{digits}e0", is_string=False)
        return exp.Neg(this=literal) if value < 0 else literal

    def _digits(self, value: float) -> str:
        return repr(value + 0.0)

    def text(self, cell: Sql) -> Sql:
        return form("CAST(x AS TEXT)", x=cell)

    def trimmed(self, cell: Sql) -> Sql:
        return form("TRIM(x)", x=self.text(cell))

    def words(self, cell: Sql, several: bool) -> Sql:
        """Without space around them and, if there may be `several`, with one plain space between them."""
        return form("TRIM(x)", x=self._substituted(self.text(cell), f"[ {SPACES[-2:]}\\t\\n\\r]+", " "))

    def _substituted(self, text: Sql, pattern: str, by: str) -> Sql:
        return form("REGEXP_REPLACE(x, a, b)", x=text, a=pattern, b=by)

    def matches(self, text: Sql, pattern: str) -> Sql:
        return form("REGEXP_LIKE(x, pattern)", x=text, pattern=f"^{pattern}$")

    def among_in_any_case(self, text: Sql, words: Collection[str]) -> Sql:
        """The database lowers both sides, since it has its own idea of the letters beyond ASCII."""
        return among(lowered(text), (word.lower() if lowers_alike(word) else lowered(word) for word in words))

    def is_text(self, cell: Sql) -> Sql:
        raise Inexpressible(f"has decimal commas, and {self.name} cannot tell the text 1.250 from the number")

    def is_number(self, cell: Sql) -> Sql:
        """Finite, and written as a program would."""
        return self.matches(self._as_text(cell), NUMBER)

    def number(self, cell: Sql) -> Sql:
        """Where it is one. A decimal becomes the nearest float most surely by way of its text."""
        return form("CAST(x AS DOUBLE)", x=self._as_text(cell) if self.prints_exactly else cell)

    def _as_text(self, cell: Sql) -> Sql:
        return self.trimmed(cell) if isinstance(cell, exp.Column) else cell

    def is_in_thousands(self, text: Sql, separator: str) -> Sql:
        return self.matches(
            text, f"[+-]?[1-9][0-9]{{0,2}}([{separator}][0-9]{{3}})+([^0-9{separator}][0-9]*)?"
        )

    def is_usual_code(self, number: Sql) -> Sql:
        pattern = USUAL_CODE.pattern.replace(r"e\+", r"[eE]\+?")  # as each database prints a float
        return self.matches(self.text(number), f"{pattern}([.]0)?")

    def year_first(self, text: Sql, day_first: bool) -> Sql:
        """2023-07-16 for 16/07/2023, with what follows it. Other text stays as it is."""
        raise Inexpressible(f"has dates with the year last, which are not written for {self.name}")

    def moment(self, text: Sql, scale: Calendar) -> Sql:
        """The days or seconds since 1970 of a text that starts with its year, or else NULL."""
        if scale.holds != "dates" or scale.zoned:
            held = "dates with a time zone" if scale.holds == "dates" else scale.holds
            raise Inexpressible(f"holds {held}, which are not written for {self.name}")
        return form(
            "CASE WHEN is_date THEN "
            "DATEDIFF(CAST(SUBSTRING(x, 1, 10) AS DATE), CAST('1970-01-01' AS DATE), DAY) END",
            is_date=self.matches(text, f"[0-9]{{4}}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])({CLOCK})?"),
            x=text,
        )
