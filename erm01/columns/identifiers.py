"""Columns that say which record a row is, and nothing about it. Both the name and the values must show it."""

import math
import re
from typing import Any

import numpy as np

from ..errors import warn
from .frames import column_names, selected
from .inputs import as_columns, is_frame
from .spelling import is_missing, is_number

FEW_CATEGORIES = 20
FEW_ROWS = 10  # so few counts may all differ by chance
PEOPLE = (
    "patient|subject|participant|respondent|customer|client|employee|student|member|user|applicant|person"
)
RECORDS = (
    f"{PEOPLE}|cust|emp|policy|account|acct|claim|order|invoice|loan|case|record|row|serial|ticket|transaction"
    "|application|contract|passenger|product|item|sample|encounter|phone|reference|ref|tracking|receipt|booking"
)
NUMBER = "number|num|nbr|no|nr|#"
# These are matched with the name's words, in lower case.
ID_NAME = re.compile(
    rf"(.* )?(id|uuid|guid|identifier)( ({NUMBER}|code|\d+))?|id .*|index|idx|key|#|row|row ?names?|mrn|ssn"
    rf"|(.* )?({RECORDS}) ?(id|key|ref|{NUMBER})|(row|record) ?(index|idx)"
)
POSSIBLE_ID_NAME = re.compile(rf"(.* )?({NUMBER}|key|ref|reference|code|serial)|{PEOPLE}")
MEASURE_NAME = re.compile(r"(.* )?(atomic|mass|mach|reynolds|wave|cell|copy|dose|total|mean|average) \w+")


def has_id_name(name: str) -> bool:
    return bool(ID_NAME.fullmatch(_words(name)))


def may_be_identifier(name: str) -> bool:
    words = _words(name)
    return has_id_name(name) or bool(POSSIBLE_ID_NAME.fullmatch(words) and not MEASURE_NAME.fullmatch(words))


def is_identifier(name: str, cells: np.ndarray) -> bool:
    """`cells` are numbers or text. A sure name may repeat its values, as a patient's does at each visit."""
    if not may_be_identifier(name):
        return False
    filled, distinct, are_measured = _of_numbers(cells) if cells.dtype.kind in "biuf" else _of_text(cells)
    if are_measured or distinct < 2:
        return False
    are_unique = distinct >= 0.9 * filled
    if has_id_name(name):
        return are_unique or distinct > max(FEW_CATEGORIES, math.sqrt(filled))
    return are_unique and filled >= FEW_ROWS


def without_identifiers(X: Any) -> Any:
    """Of a raw data frame. One that holds nothing else stays as it is."""
    names = column_names(X) if is_frame(X) else None
    if not (names and any(map(may_be_identifier, names))):
        return X
    found = [
        name for name, column in zip(names, as_columns(X), strict=True) if is_identifier(name, column.cells)
    ]
    if not 0 < len(found) < len(names):
        return X
    for name in found:
        warn(f"Column {name!r} is an identifier, and is left out; rename it to use it as a feature.")
    return selected(X, [name for name in names if name not in found])


def _of_numbers(cells: np.ndarray) -> tuple[int, int, bool]:
    values = cells[np.isfinite(cells)]
    return len(values), len(np.unique(values)), bool((values % 1).any())


def _of_text(cells: np.ndarray) -> tuple[int, int, bool]:
    texts = ["" if cell is None else str(cell) for cell in cells.tolist()]
    distinct = dict.fromkeys(texts)
    gaps = {text for text in distinct if is_missing(text)}
    sample = list(distinct)[:1000]
    measured = sum(is_number(text) and not re.fullmatch(r"[-+]?[\d ]+([.,]0+)?", text) for text in sample)
    return len(texts) - sum(map(texts.count, gaps)), len(distinct) - len(gaps), 2 * measured > len(sample)


def _words(name: str) -> str:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[a-zA-Z])(?=\d)", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", parted)).casefold()
