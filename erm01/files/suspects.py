"""Columns that are in the table, but should probably not be learnt from."""

import re

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..columns.encoding import EncodedMatrix
from ..columns.identifiers import FEW_CATEGORIES, is_identifier, may_be_identifier
from ..columns.spelling import is_number
from ..errors import warn
from ..wording import option
from .table import Column

NOTES_NAME = re.compile(r"(remark|note|comment|description)s?", re.IGNORECASE)
# In fewer rows, these patterns arise by chance.
COUNTER_ROWS = 10
COPY_ROWS = 5


def identifies_rows(column: Column) -> bool:
    return may_be_identifier(column.name) and is_identifier(
        column.name, column.cells if column.numbers is None else column.numbers
    )


def is_notes(column: Column) -> bool:
    if not (NOTES_NAME.fullmatch(column.name) and column.numbers is None):
        return False
    distinct = set(column.cells.tolist())
    are_categories = (
        1 < len(distinct) <= FEW_CATEGORIES and 2 * len(distinct - {""}) <= (column.cells != "").sum()
    )
    return not are_categories and not any(map(is_number, distinct))


def is_row_index(column: Column) -> bool:
    """For an unnamed column: R and pandas write row names or whole numbers there, never measurements."""
    first = column.keeping(np.arange(len(column.rows)) < 100).text().tolist()
    return all(cell.isdigit() or not is_number(cell) for cell in first)


def warn_of_suspects(matrix: EncodedMatrix, classes: dict[str, Flags]) -> None:
    for name, values in zip(matrix.columns, matrix.values.T, strict=True):
        used = f"but is used as a feature; {option('exclude')} leaves it out"
        counts_rows = (
            len(values) >= COUNTER_ROWS
            and values[0] in (0, 1)
            and values[-1] - values[0] == len(values) - 1
            and (np.diff(values) == 1).all()
        )
        if counts_rows:
            warn(f"Column {name!r} counts the rows, {used}.")
        elif copied := next((role for role, flags in classes.items() if _copies(values, flags)), None):
            warn(f"Column {name!r} copies the {copied}, {used}.")


def _copies(values: Floats, flags: Flags) -> bool:
    """One value on the flagged rows, and one other on the rest."""
    if len(flags) < COPY_ROWS or flags.all() or not flags.any():
        return False
    flagged, other = values[flags.argmax()], values[flags.argmin()]
    stretches = slice(100), slice(None)  # the first rows usually settle it
    return flagged != other and all(
        (values[rows] == np.where(flags[rows], flagged, other)).all() for rows in stretches
    )
