"""The ways in which people write a number, a yes or no, and a missing value."""

import re
from decimal import Decimal, InvalidOperation

BLANKS = frozenset(
    ("", "na", "n/a", "n.a.", "nan", "<na>", "null", "none", "?", ".", "-", "--", "\u2013", "\u2014")
)
SPREADSHEET_ERRORS = frozenset(("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"))
YES_AND_NO = (("true", "false"), ("yes", "no"), ("t", "f"), ("y", "n"))
YES = frozenset(yes for yes, _ in YES_AND_NO)
NO = frozenset(no for _, no in YES_AND_NO)

_LOOKALIKES = str.maketrans("\u2212\uff0d\uff0b\uff0e\uff05\u00a0\u202f\u2009\u2019", "--+.%   '")
_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
_NUMBER = {
    mark: re.compile(
        rf"(?P<sign>[+-]?)(?=[{mark}]?\d)"
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<group>[{other} '])\d{{3}}(?:(?P=group)\d{{3}})*)"
        rf"(?:[{mark}](?P<fraction>\d*))?(?P<exponent>[eE][+-]?\d+)?(?P<percent> ?%)?"
    )
    for mark, other in (".,", ",.")
}


def is_missing(cell: str) -> bool:
    folded = cell.casefold()
    return folded in BLANKS or folded in SPREADSHEET_ERRORS


def is_number(cell: str) -> bool:
    return number(cell, ".") is not None or number(cell, ",") is not None


def number(cell: str, mark: str) -> float | None:
    """The nearest float, with `mark` as the decimal mark; None where the cell is no such number."""
    match = _NUMBER[mark].fullmatch(cell if cell.isascii() else cell.translate(_LOOKALIKES))
    if not match:
        return float(cell) if _INFINITY.fullmatch(cell) else None
    sign, whole, group, fraction, exponent, percent = match.groups("")
    digits = f"{sign}{whole.replace(group, '')}.{fraction}{exponent}"
    return hundredth(digits) if percent else float(digits)


def hundredth(digits: str) -> float:
    """Rounded once: 57 % is the float 0.57, which 57 * 0.01 is not."""
    try:
        sign, figures, exponent = Decimal(digits).as_tuple()
        return float(Decimal((sign, figures, int(exponent) - 2)))
    except (InvalidOperation, OverflowError, ValueError):  # NaN, or far beyond the range of floats
        return float(digits)
