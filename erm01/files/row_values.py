"""The columns of propensities, weights and costs, as numbers."""

from contextlib import suppress

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..columns.cells import containing
from ..columns.conventions import Conventions
from ..columns.missing_codes import MissingCodes
from ..columns.numbers import NotANumberError, read_numbers
from ..columns.spelling import hundredth, is_number
from ..errors import InputError
from .table import Column


def read_propensities(column: Column, s: Flags, conventions: Conventions) -> Floats:
    """The cell of an unlabelled row may hold anything, and is NaN unless it is a propensity."""
    labelled = column.keeping(s)
    values = _numbers(labelled, conventions, "give every labelled row a propensity in (0, 1]")
    propensities = _any_numbers(column, conventions)
    if "%" in column.name and len(values) and not _shows_percentages(labelled):
        if not (values > 1).any():
            raise InputError(
                f"{labelled.holding(0)}, which may be a percentage or a fraction; "
                "write % in the cells, or take it out of the column's name."
            )
        values = np.array([hundredth(repr(value)) for value in values.tolist()])
        propensities = propensities / 100
    if (bad := ~((values > 0) & (values <= 1))).any():
        hint = " Write a percentage with its % sign." if 1 < values[bad.argmax()] <= 100 else ""
        raise InputError(
            f"{labelled.holding(bad.argmax())}, and the row is labelled; give it one in (0, 1].{hint}"
        )
    propensities = np.where((propensities > 0) & (propensities <= 1), propensities, np.nan)
    propensities[s] = values
    return propensities


def _any_numbers(column: Column, conventions: Conventions) -> Floats:
    """NaN for a cell that is no number, and for all if they cannot be read in one way."""
    with suppress(InputError):
        return read_numbers(column, conventions, MissingCodes())[0]
    values = np.full(len(column.cells), np.nan)
    cells, places = np.unique(column.text(), return_inverse=True)
    readable = np.array([is_number(cell) for cell in cells.tolist()], dtype=bool)[places]
    with suppress(InputError):
        values[readable] = read_numbers(column.keeping(readable), conventions, MissingCodes())[0]
    return values


def _shows_percentages(column: Column) -> bool:
    return bool(containing(column.text(), "%").any() or (column.percent is not None and column.percent.any()))


def read_weights(column: Column, conventions: Conventions) -> Floats:
    cure = "a weight is a finite number, 0 or more"
    values = _numbers(column, conventions, cure)
    if (bad := ~(np.isfinite(values) & (values >= 0))).any():
        raise InputError(f"{column.holding(bad.argmax())}; {cure}.")
    return values


def read_costs(column: Column, conventions: Conventions, missing: MissingCodes) -> Floats:
    cure = "a cost is a finite number, below 0 for a gain"
    values = _numbers(column, conventions, cure, missing)
    if (bad := ~np.isfinite(values)).any():
        raise InputError(f"{column.holding(bad.argmax())}; {cure}.")
    return values


def _numbers(
    column: Column, conventions: Conventions, cure: str, missing: MissingCodes | None = None
) -> Floats:
    try:
        return read_numbers(column, conventions, missing or MissingCodes())[0]
    except NotANumberError as error:
        raise InputError(f"{error}; {cure}.") from None
