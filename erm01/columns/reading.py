"""From the caller's data frame, array or lists to a raw table."""

from functools import partial
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats

from ..errors import InputError
from .codes import Cells
from .encoding import EncodedMatrix, Encoding, RawTable
from .frames import FrameColumn, column_names, selected
from .inputs import NamedMatrix, as_columns, default_names, given_cells
from .learning import words_among_numbers
from .long_integers import require_unmerged
from .missing_codes import MissingCodes, warn_of_missing_codes
from .spelling import NO, YES, is_missing, is_number, plain_number
from .words import Words


def raw_table(X: Any) -> RawTable:
    """For training: each column's type and cells say whether it holds numbers or categories."""
    columns = as_columns(X)
    names = column_names(X) or default_names(len(columns))
    cells = {name: _training_cells(name, column) for name, column in zip(names, columns, strict=True)}
    for j, (name, values) in enumerate(cells.items()):
        if not isinstance(values, Words):
            require_unmerged(name, values, partial(given_cells, X, j))
            warn_of_missing_codes(name, values)
    return RawTable(cells)


def encoded(X: Any, encoding: Encoding) -> Any:
    """New rows as the features of the encoding. Rows that are already encoded come back as they are."""
    if isinstance(X, EncodedMatrix):
        if X.encoding == encoding or not _fits(X.raw, encoding):
            return X
        return encoding.apply_to_new(X.raw)
    if names := column_names(X):
        if not set(encoding.columns) <= set(names) and set(encoding.features) <= set(names):
            return X
        if isinstance(X, NamedMatrix) and set(encoding.features) <= set(names):
            return X
        columns = as_columns(selected(X, encoding.columns))
    elif _are_features(columns := as_columns(X), encoding):
        return X
    cells: dict[str, Cells] = {
        code.name: Words.of(column.cells.tolist(), encoding.missing)
        if code.takes_words
        else _numbers(code.name, column.cells, encoding.missing)
        for code, column in zip(encoding.codes, columns, strict=True)
    }
    return encoding.apply_to_new(RawTable(cells))


def _fits(raw: RawTable, encoding: Encoding) -> bool:
    return all(
        code.name in raw.cells and isinstance(raw.cells[code.name], Words) == code.takes_words
        for code in encoding.codes
    )


def _are_features(columns: list[FrameColumn], encoding: Encoding) -> bool:
    """For rows without names, which their number of columns usually tells."""
    counts = len(encoding.columns), len(encoding.features)
    if len(columns) not in counts:
        raise InputError(
            f"X has {len(columns)} columns, but the classifier was fitted on {counts[0]}, encoded as "
            f"{counts[1]}; give the same columns in the same order."
        )
    numeric = all(column.cells.dtype.kind in "biuf" for column in columns)
    return len(columns) != counts[0] or (
        counts[0] == counts[1] and numeric and any(code.takes_words for code in encoding.codes)
    )


def _training_cells(name: str, column: FrameColumn) -> Cells:
    cells = column.cells
    if column.unordered:
        return Words.of(cells.tolist())
    if cells.dtype.kind not in "OUT":
        return _numbers(name, cells, MissingCodes())
    words = Words.of(cells.tolist())
    has_text = any(isinstance(cell, str) for cell in cells.tolist())
    filled = [word for word in words.distinct if not is_missing(word)]
    # pandas would have read digits alone as numbers, so as text they are codes.
    are_codes = all(word.isdigit() for word in words.distinct if word) and all(
        cell is None or isinstance(cell, str) for cell in cells.tolist()
    )
    if not has_text or (not are_codes and all(map(is_number, filled))):
        return _numbers(name, cells, MissingCodes())
    if strays := words_among_numbers(words):
        raise InputError(
            f"X, row {words.among({strays[0]}).argmax()}, column {name!r} holds {strays[0]!r} among numbers; "
            "correct it, replace it with NaN, or give the column a category type."
        )
    return words


def _numbers(name: str, cells: np.ndarray, missing: MissingCodes) -> Floats:
    if cells.dtype.kind in "biuf":
        values = cells.astype(np.float64)
    else:
        texts = [
            "" if cell is None else str(cell).strip()
            for cell in (cells if cells.dtype.kind in "mM" else cells.tolist())
        ]
        readings = {text: _number(text, missing) for text in dict.fromkeys(texts)}
        if unread := [text for text, value in readings.items() if value is None]:
            raise InputError(
                f"X, row {texts.index(unread[0])}, column {name!r} holds {unread[0]!r}, which is not plainly "
                "a number; convert the column to numbers, or leave it out."
            )
        values = np.array([readings[text] for text in texts], dtype=np.float64)
    values = missing.blanked(values)
    if len(rows := np.flatnonzero(np.isinf(values))):
        raise InputError(f"X, row {rows[0]}, column {name!r} is infinite; replace the value or drop the row.")
    return values


def _number(text: str, missing: MissingCodes) -> float | None:
    if is_missing(text) or text in missing or text == "NaT":
        return np.nan
    if (word := text.casefold()) in YES | NO:
        return float(word in YES)
    return plain_number(text)
