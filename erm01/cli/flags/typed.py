"""Signs, shares and numbers as people type them."""

import re
from fractions import Fraction

from ...errors import InputError
from ...wording import option

# A name may hold commas and equals signs, so each entry is known by how it ends.
ENTRY = re.compile(r"\s*(.+?)\s*[=:]\s*([-+\u2212\u2013]1?|1)\s*(?:,\s*|$)")
COUNT = re.compile(r"[1-9][0-9]{0,17}|[1-9][0-9]{0,2}(,[0-9]{3}){1,5}")


def typed_signs(lists: list[str] | None) -> dict[str, int] | None:
    signs: dict[str, int] = {}
    for typed in lists or ():
        if ENTRY.sub("", typed) or not typed:
            raise InputError(f"--signs is {typed!r}; give each column its sign, as in dose=+,age=-")
        for name, mark in ENTRY.findall(typed):
            sign = 1 if mark[0] in "+1" else -1
            if signs.setdefault(name, sign) != sign:
                raise InputError(f"--signs gives {name!r} both signs; give one, or neither.")
    return signs or None


def typed_count(text: str | None) -> int | str | None:
    """Any other word than a whole number, such as "auto", is left for its option to check."""
    try:
        return None if text is None else int(text)
    except ValueError:
        return text.strip().lower() if text else text


def typed_share(name: str, text: str | None) -> float | None:
    if text is None:
        return None
    if (share := typed_number(text)) is None or not 0 < share <= 1:
        raise InputError(f"{option(name)} is {text}; use a share such as 5% or 0.05.")
    return share


def typed_count_or_share(name: str, text: str) -> int | Fraction:
    """1,000 is a thousand rows, though a comma may be the decimal mark of a share."""
    if COUNT.fullmatch(text.strip()):
        return int(text.replace(",", ""))
    share = typed_number(text)
    if share is None or not (0 < share < 1 or (share == 1 and "%" in text)):
        raise InputError(
            f"{option(name)} is {text}; use a number of rows such as 200, or a share such as 5%."
        )
    return Fraction(str(share))


def typed_number(text: str) -> float | None:
    digits = text.strip().replace(",", ".")
    try:
        return float(f"{digits[:-1].strip()}e-2" if digits.endswith("%") else digits)
    except ValueError:
        return None
