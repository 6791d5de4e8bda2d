"""The label column and the truth column, as flags."""

from dataclasses import dataclass

import numpy as np

from erm01_solvers.arrays import Flags, Indices

from ..columns.identifiers import FEW_CATEGORIES
from ..columns.label_words import near_spelling, unknown_outcomes, unpaired_initial
from ..columns.missing_codes import MissingCodes
from ..columns.spelling import (
    BLANKS,
    NOT_POSITIVE,
    POSITIVE,
    SPREADSHEET_ERRORS,
    Label,
    label_value,
    number_text,
)
from ..errors import InputError, warn
from ..wording import listed, nearest, option, shown
from .table import Column

FEW_VALUES = 8


@dataclass(frozen=True)
class _Values:
    """A column's distinct values, with 1, 1.0 and 1,0 as one, and Yes and yes."""

    first_rows: dict[Label, int]
    codes: np.ndarray

    @classmethod
    def of(cls, column: Column, missing: MissingCodes) -> "_Values":
        own = missing.of(column.name)

        def value(cell: str) -> Label:
            return "" if is_blank_label(cell, own) else label_value(cell)

        first_rows: dict[Label, int] = {}
        if column.numbers is not None and (masks := _few_values(column.numbers)):
            codes = np.zeros(len(column.rows), dtype=np.int64)
            for mask in masks:
                row = int(mask.argmax())
                codes += mask * first_rows.setdefault(value(number_text(column.numbers[row].item())), row)
            return cls(first_rows, codes)
        cells = column.text().tolist()
        first_of_cell: dict[str, int] = {}
        codes = np.fromiter(map(first_of_cell.setdefault, cells, range(len(cells))), np.int64, len(cells))
        merged = np.zeros(len(cells), dtype=np.int64)
        for cell, row in first_of_cell.items():
            merged[row] = first_rows.setdefault(value(cell), row)
        return cls(first_rows, merged[codes])

    @property
    def filled(self) -> list[Label]:
        return [value for value in self.first_rows if value != ""]

    def cells(self, column: Column) -> list[str]:
        """Each value as it is first written."""
        return (
            column.keeping(np.isin(np.arange(len(self.codes)), list(self.first_rows.values())))
            .text()
            .tolist()
        )

    def among(self, values: set[Label]) -> Flags:
        rows = [row for value, row in self.first_rows.items() if value in values]
        return np.isin(self.codes, rows, kind="sort")  # which only compares, where they are few


def is_blank_label(cell: str, missing: MissingCodes) -> bool:
    """A code that is also a usual label, as 0 is, keeps that meaning."""
    return cell.strip().casefold() in BLANKS or (
        cell in missing and label_value(cell) not in POSITIVE | NOT_POSITIVE
    )


def _few_values(numbers: np.ndarray) -> list[Flags] | None:
    """Where each value is, in the order of their first rows. None if they are many."""
    masks: list[Flags] = []
    left = np.ones(len(numbers), dtype=bool)
    while left.any():
        if len(masks) == FEW_VALUES:
            return None
        first = numbers[left.argmax()]
        masks.append(np.isnan(numbers) if np.isnan(first) else numbers == first)
        left &= ~masks[-1]
    return masks


def read_label(column: Column, positive: str | None, missing: MissingCodes) -> Flags:
    """True where labelled. A blank is unlabelled."""
    values = _Values.of(column, missing)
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
    if initial := unpaired_initial(values.filled):
        raise InputError(
            f"{column.holding(values.first_rows[initial])}, which among {listed(values.cells(column))} could "
            f"mean either class; name the label of the positive rows with {option('positive', ...)}."
        )
    if 0.0 in values.first_rows and -1.0 in values.first_rows:
        raise InputError(
            f"{column.holding(values.first_rows[-1.0])}, and row {column.rows[values.first_rows[0.0]]} "
            f"holds 0; use one of them for unlabelled rows, or give {option('positive', 1)} if both are."
        )
    return values.among(POSITIVE)


def without_outcome(column: Column, s: Flags, missing: MissingCodes) -> Flags:
    """The rows that are not said to be negative, where others are."""
    cells = column.cells if column.numbers is None else column.numbers
    others = (
        np.unique(cells[~s], return_counts=True)[0].tolist()
        if column.numbers is not None
        else set(cells[~s].tolist())
    )
    written = {cell if isinstance(cell, str) else number_text(cell): cell for cell in others}
    meant = {text: "" if text in missing and is_blank_label(text, missing) else text for text in written}
    if "-" in meant and (cells == "+").any():
        meant["-"] = "negative"
    unknown = unknown_outcomes(list(set(meant.values())))
    found = np.zeros(len(s), dtype=bool)
    for cell in (cell for text, cell in written.items() if meant[text] in unknown):
        found |= cells == cell if cell == cell else np.isnan(cells)
    return found


def class_codes(column: Column) -> Indices | None:
    """Where a label has more classes than the positive one and another, but few."""
    values = _Values.of(column, MissingCodes())
    return values.codes if 2 < len(values.first_rows) <= FEW_CATEGORIES else None


def looks_labelled(column: Column, positive: str | None) -> Flags:
    return _Values.of(column, MissingCodes()).among(POSITIVE if positive is None else {label_value(positive)})


def is_two_valued(column: Column, missing: MissingCodes) -> bool:
    """A sample may hold only one of the two classes."""
    if len(_Values.of(column.keeping(np.arange(len(column.rows)) < 100), missing).filled) > 2:
        return False
    filled = _Values.of(column, missing).filled
    return len(filled) == 2 or (len(filled) == 1 and filled[0] in POSITIVE | NOT_POSITIVE)


def read_truth(column: Column, s: Flags, positive: str | None, missing: MissingCodes) -> Flags | None:
    values = _Values.of(column, missing)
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


def _positive_classes(column: Column, values: _Values, s: Flags, positive: str | None) -> set[Label] | None:
    if positive is not None and label_value(positive) in values.first_rows:
        return {label_value(positive)}
    filled = set(values.filled)
    if (
        filled <= POSITIVE | NOT_POSITIVE
        and (len(filled) == 1 or filled & POSITIVE)
        and not unpaired_initial(filled)
    ):
        return POSITIVE
    labelled_rows = np.unique(values.codes[s])
    if len(labelled_rows) == 1:  # every labelled row is positive
        cell = column.text()[labelled_rows[0]]
        warn(
            f"In column {column.name!r}, {shown(cell)} is taken as positive, since the labelled rows have it."
        )
        return {label_value(cell)}
    warn(
        f"Column {column.name!r} does not show which class is positive, so there is no true error; "
        f"use 1/0, or name it in {option('features')} if it is a feature."
    )
    return None


def _named_label(column: Column, values: _Values, positive: str) -> Flags:
    wanted = label_value(positive)
    present = values.cells(column)
    if wanted not in values.first_rows:
        raise InputError(
            f"No row of column {column.name!r} holds {positive!r}; its values are {listed(present)}."
            f"{nearest(positive, present)}"
        )
    others = {
        cell: row
        for cell, (value, row) in zip(present, values.first_rows.items(), strict=True)
        if value != wanted
    }
    if near := near_spelling(positive, list(others)):
        raise InputError(
            f"{column.holding(others[near])}, which is nearly {positive!r}; spell them alike if they are one "
            "class, or else rename one."
        )
    return values.among({wanted})
