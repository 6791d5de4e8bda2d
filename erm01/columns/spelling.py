"""The ways in which people write a number, a yes or no, a label and a missing value."""

import re
import unicodedata
from decimal import Decimal, InvalidOperation

BLANKS = frozenset(
    ("", "na", "n/a", "n.a.", "nan", "<na>", "null", "none", "?", ".", "-", "--", "\u2013", "\u2014")
)
SPREADSHEET_ERRORS = frozenset(
    (
        *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#field!"),
        *("#blocked!", "#connect!", "#busy!", "#unknown!", "#python!", "#getting_data", "#error!"),
    )
)
YES_AND_NO = (("true", "false"), ("yes", "no"), ("t", "f"), ("y", "n"))
YES = frozenset(yes for yes, _ in YES_AND_NO)
NO = frozenset(no for _, no in YES_AND_NO)

Label = str | float  # "" for a blank
POSITIVE: set[Label] = {
    *(1.0, "positive", "pos", "p", "+", "labelled", "labeled", "l"),
    *("presence", "present", *YES),
}
NOT_POSITIVE: set[Label] = {
    *(0.0, -1.0, "negative", "neg", "unlabelled", "unlabeled", "u", "unknown"),
    *("absence", "absent", "background", *NO),
}

_CURRENCY = (
    r"[A-Z]{0,2}\$|[\u00a2-\u00a5\u0e3f\u20a0-\u20c0\uffe5]|kr\.?|Rs\.?|z\u0142|K\u010d"
    r"|USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|BRL|MXN|ZAR"
)
_AMOUNT = (
    rf"(?P<debit>\()?(?P<sign>[+-]?) ?(?:(?P<before>{_CURRENCY}) *)?(?P<digits>[-+.,\d][.,' \d]{{0,40}}?)"
    rf"(?(before)| ?(?P<after>{_CURRENCY}))(?(debit)\))"
)
_LOOKALIKES = str.maketrans("\u2212\uff0d\uff0b\uff0e\uff05\u00a0\u202f\u2009\u2019", "--+.%   '")
_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
_LAKHS = re.compile(r"[+-]?[1-9]\d?(,\d\d)+,\d{3}(\.\d*)?")  # as in India: 12,34,567
_TRAILING_MINUS = re.compile(r"\d[\d.,' ]*[.,]\d+-")  # as ledgers print it; without a mark, 2- is a grade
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
    match = _NUMBER[mark].fullmatch(_in_ascii(cell))
    if not match:
        return _unusual_number(cell, mark)
    sign, whole, group, fraction, exponent, percent = match.groups("")
    digits = f"{sign}{whole.replace(group, '')}.{fraction}{exponent}"
    return hundredth(digits) if percent else float(digits)


def plain_number(cell: str) -> float | None:
    """With a decimal point, where nothing else can show the mark. None for 1,250, which may have a comma."""
    is_plain = "," not in cell or number(cell, ",") is None or starts_with_currency(cell)
    return number(cell, ".") if is_plain else None


def currency(cell: str) -> str | None:
    match = _as_amount(cell)
    return match["before"] or match["after"] if match else None


def starts_with_currency(cell: str) -> bool:
    """As in English, where $1,250 is more than a thousand."""
    match = _as_amount(cell)
    return bool(match and match["before"])


def number_text(number: float) -> str:
    """Beyond 2**53, the shortest digits would name another whole number than the float holds."""
    if 2**53 <= abs(number) < 2**64:
        return str(int(number))
    return "" if number != number else repr(number).removesuffix(".0")


def label_value(cell: str) -> Label:
    """1, 1.0 and 1,0 are one label, and so are Yes, yes and yes with a full stop."""
    word = " ".join(unicodedata.normalize("NFC", cell).split()).casefold()
    if word in BLANKS:
        return ""
    readings = [reading for mark in ".," if (reading := number(word, mark)) is not None]
    # As a label, 1,000 and 1.000 are both 1.
    return min(readings, key=abs) if readings else word.rstrip(".") or word


def hundredth(digits: str) -> float:
    """Rounded once: 57 % is the float 0.57, which 57 * 0.01 is not."""
    try:
        sign, figures, exponent = Decimal(digits).as_tuple()
        return float(Decimal((sign, figures, int(exponent) - 2)))
    except (InvalidOperation, OverflowError, ValueError):  # NaN, or far beyond the range of floats
        return float(digits)


def _in_ascii(cell: str) -> str:
    return cell if cell.isascii() else cell.translate(_LOOKALIKES)


def _as_amount(cell: str) -> re.Match[str] | None:
    return re.fullmatch(_AMOUNT, _in_ascii(cell)) if any(map(str.isdigit, cell)) else None


def _unusual_number(cell: str, mark: str) -> float | None:
    """Accountants write a negative amount in brackets."""
    if _INFINITY.fullmatch(cell) or (mark == "." and _LAKHS.fullmatch(cell)):
        return float(cell.replace(",", ""))
    if cell.endswith("-") and _TRAILING_MINUS.fullmatch(cell):
        return number(f"-{cell[:-1]}", mark)
    match = _as_amount(cell)
    return number("-" * bool(match["debit"]) + match["sign"] + match["digits"], mark) if match else None
