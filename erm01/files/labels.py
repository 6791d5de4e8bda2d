"""The label column and the truth column, as flags."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from erm01_solvers.arrays import Flags

from ..errors import InputError
from ..wording import option
from .spelling import BLANKS, NO, SPREADSHEET_ERRORS, YES, number
from .table import Column, listed, shown, warn

Value = str | float  # "" for a blank
POSITIVE: set[Value] = {1.0, "positive", "pos", *YES}
NOT_POSITIVE: set[Value] = {0.0, -1.0, "negative", "neg", "unlabelled", "unlabeled", *NO}


@dataclass(frozen=True)
class _Values:
    """A column's distinct values, with 1, 1.0 and 1,0 as one, and Yes and yes."""

    first_rows: dict[Value, int]
    codes: np.ndarray

    @classmethod
    def of(cls, column: Column) -> "_Values":
        cells = column.text().tolist()
        first_of_cell: dict[str, int] = {}
        codes = np.fromiter(map(first_of_cell.setdefault, cells, range(len(cells))), np.int64, len(cells))
        first_rows: dict[Value, int] = {}
        merged = np.zeros(len(cells), dtype=np.int64)
        for cell, row in first_of_cell.items():
            merged[row] = first_rows.setdefault(_value(cell), row)
        return cls(first_rows, merged[codes])

    @property
    def filled(self) -> list[Value]:
        return [value for value in self.first_rows if value != ""]

    def among(self, values: set[Value]) -> Flags:
        return np.isin(self.codes, [row for value, row in self.first_rows.items() if value in values])


def read_label(column: Column, positive: str | None) -> Flags:
    """True where labelled. A blank is unlabelled."""
    values = _Values.of(column)
    for value, row in values.first_rows.items():
        if value in SPREADSHEET_ERRORS:
            raise InputError(f"{column.holding(row)}, a spreadsheet error; correct it, or leave it blank.")
    if positive is not None:
        return _named_label(column, values, positive)
    for value in values.filled:
        if value not in POSITIVE | NOT_POSITIVE:
            raise InputError(
                f"{column.holding(values.first_rows[value])}, which is not a label; use 1/0, 1/-1, yes/no or "
                f"TRUE/FALSE, or name the label of the positive rows with {option('positive', ...)}."
            )
    if 0.0 in values.first_rows and -1.0 in values.first_rows:
        raise InputError(
            f"{column.holding(values.first_rows[-1.0])}, and row {column.rows[values.first_rows[0.0]]} "
            f"holds 0; use one of them for unlabelled rows, or give {option('positive', 1)} if both are."
        )
    return values.among(POSITIVE)


def is_two_valued(column: Column) -> bool:
    """A sample may hold only one of the two classes."""
    if len({_value(cell) for cell in column.keeping(np.arange(len(column.rows)) < 100).text()} - {""}) > 2:
        return False
    filled = _Values.of(column).filled
    return len(filled) == 2 or (len(filled) == 1 and filled[0] in POSITIVE | NOT_POSITIVE)


def read_truth(column: Column, s: Flags, positive: str | None) -> Flags | None:
    values = _Values.of(column)
    if "" in values.first_rows:
        warn(f"{column.holding(values.first_rows[''])}, so there is no true error; give every row its class.")
        return None
    positives = _positive_classes(column, values, s, positive)
    if positives is None:
        return None
    truth = values.among(positives)
    if (wrong := s & ~truth).any():
        warn(
            f"{column.holding(wrong.argmax())}, the negative class, but the row is labelled "
            f"({wrong.sum()} such in all). Check the labels, or name the column in "
            f"{option('features')} if it is one."
        )
    return truth


def _positive_classes(column: Column, values: _Values, s: Flags, positive: str | None) -> set[Value] | None:
    if positive is not None and _value(positive) in values.first_rows:
        return {_value(positive)}
    filled = set(values.filled)
    if filled <= POSITIVE | NOT_POSITIVE and (len(filled) == 1 or filled & POSITIVE):
        return POSITIVE
    labelled_rows = np.unique(values.codes[s])
    if len(labelled_rows) == 1:  # every labelled row is positive
        cell = column.text()[labelled_rows[0]]
        warn(
            f"In column {column.name!r}, {shown(cell)} is taken as positive, since the labelled rows have it."
        )
        return {_value(cell)}
    warn(
        f"Column {column.name!r} does not show which class is positive, so there is no true error; "
        f"use 1/0, or name it in {option('features')} if it is a feature."
    )
    return None


def _named_label(column: Column, values: _Values, positive: str) -> Flags:
    wanted = _value(positive)
    if wanted not in values.first_rows:
        present = column.text()[list(values.first_rows.values())].tolist()
        raise InputError(
            f"No row of column {column.name!r} holds {positive!r}; its values are {listed(present)}."
        )
    return values.among({wanted})


def _value(cell: str) -> Value:
    word = " ".join(unicodedata.normalize("NFC", cell).split()).casefold()
    if word in BLANKS:
        return ""
    readings = [reading for mark in ".," if (reading := number(word, mark)) is not None]
    return min(readings, key=abs) if readings else word  # as a label, 1,000 and 1.000 are both 1
