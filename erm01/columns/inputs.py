"""Turn the caller's arrays, lists and data frames into checked arrays. Rows count from 0."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..errors import InputError
from ..wording import listed, option
from .frames import FrameColumn, as_float, as_frame, column_names, frame_columns, require_distinct
from .label_words import near_spelling, unknown_outcomes, unpaired_initial
from .long_integers import may_be_merged, require_unmerged
from .spelling import NOT_POSITIVE, POSITIVE, label_value

NO_ROWS = "X has no rows; give at least one."


@dataclass(frozen=True, eq=False)
class NamedMatrix:
    """As much of a DataFrame as `solve` and `predict` need, without the time that pandas takes to load."""

    values: Floats
    columns: tuple[str, ...]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __getitem__(self, names: list[str]) -> "NamedMatrix":
        return NamedMatrix(self.values[:, [self.columns.index(name) for name in names]], tuple(names))


def default_names(columns: int) -> tuple[str, ...]:
    return tuple(f"x{j}" for j in range(columns))


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and not isinstance(X, NamedMatrix)


def as_features(X: Any, *, to_fit: bool = False) -> tuple[Floats, tuple[str, ...] | None]:
    """A finite (n, d) matrix, and its column names where it has any. No spelling of a number is read."""
    names = column_names(X)
    frame = _frame(X, names) if names else None
    if frame is None or all(kind.is_numeric() for kind in frame.schema.dtypes()):
        matrix = as_floats(_cells(X if frame is None else frame.to_numpy()))
    else:  # as one array, mixed types would be objects, to convert one by one
        columns = [as_floats(column.cells) for column in frame_columns(frame)]
        matrix = as_floats(_cells(np.array(columns).T))
    if not np.isfinite(matrix).all():
        raise _not_finite(matrix, as_columns(X), names, to_fit)
    if to_fit:
        require_unmerged_columns(X, matrix)
    return matrix, names


def as_columns(X: Any) -> list[FrameColumn]:
    """The cells of any table, before they are taken for numbers."""
    names = column_names(X)
    frame = _frame(X, names) if names else None
    if frame is None:
        cells = _cells(X)
        # numpy makes text of every cell in a list that holds any
        return [FrameColumn(c) for c in (np.array(X, object) if cells.dtype.kind == "U" else cells).T]
    if not len(frame):
        raise InputError(NO_ROWS)
    return frame_columns(frame)


def given_cells(X: Any, column: int) -> np.ndarray:
    """With a list's integers whole, which numpy would round beside floats."""
    return as_columns(np.array(X, object) if isinstance(X, list | tuple) else X)[column].cells


def require_unmerged_columns(X: Any, matrix: Floats) -> None:
    if may_be_merged(matrix):
        names = column_names(X)
        for j in range(matrix.shape[1]):
            require_unmerged(names[j] if names else j, matrix[:, j], partial(given_cells, X, j))


def as_labels(labels: Any, name: str = "s", pos_label: Any = None) -> Flags:
    """True where positive: at `pos_label`, or else from 0/1, -1/1, booleans or the usual words."""
    cells = as_column(labels, name)
    if pos_label is not None:
        return _named_label(cells, name, pos_label)
    if cells.dtype == bool:
        return cells
    values = as_floats(cells) if cells.dtype.kind not in "OUT" else _read_words(cells)
    if cells.dtype.kind in "OUT" and not np.isnan(values).any():
        _require_pairs(cells, name)
    positive = values == 1
    if np.count_nonzero(positive) == np.count_nonzero(values):  # all others are 0
        return positive
    unknown = ~np.isin(values, (1, 0, -1))
    if unknown.any():
        row = unknown.argmax()
        named = f", or name the labelled rows' value with {option('pos_label', ...)}" * (name == "s")
        raise InputError(f"{name}, row {row} holds {_shown(cells[row])}; use 0/1, -1/1 or booleans{named}.")
    if (values == 0).any():
        raise InputError(
            f"{name} holds both 0 (row {(values == 0).argmax()}) and -1 (row {(values == -1).argmax()}); "
            "use one of them for every row that is not positive."
        )
    return positive


def require_outcomes(s: Any, labelled: Flags) -> None:
    """With a propensity of 1, a row that is unknown beside negative ones is no negative."""
    cells = as_column(s, "s")
    if cells.dtype.kind not in "OUT":
        return
    if unknown := unknown_outcomes(list(map(str, set(cells[~labelled].tolist())))):
        row = next(row for row, cell in enumerate(cells.tolist()) if str(cell) in unknown)
        raise InputError(
            f"s, row {row} holds {_shown(cells[row])}, while other rows are negative. With a propensity of "
            "1, that is an unknown outcome; fill it in, or drop the row."
        )


def as_classes(classes: Any, name: str, s: Any, pos_label: Any) -> Flags:
    """Predictions or true classes, which are spelled as `s` is, or else in a usual way."""
    cells = as_column(classes, name)
    if pos_label is not None and set(cells.tolist()) <= set(as_column(s, "s").tolist()):
        return cells == pos_label
    return as_labels(cells, name)


def as_row_values(values: Any, rows: int, name: str) -> Floats:
    """One float per row, from a number or a column. What is not a number becomes NaN."""
    cells = np.asarray(unmasked(values))
    if cells.ndim == 0:
        return np.full(rows, as_floats(cells))
    column = as_floats(as_column(cells, name))
    require_length(len(column), rows, name, "s")
    return column


def require_length(length: int, rows: int, name: str, other: str) -> None:
    if length != rows:
        raise InputError(f"{name} has {length} rows but {other} has {rows}; give one entry per row in both.")


def unmasked(values: Any) -> Any:
    """A masked array with gaps for its masked cells, whose values numpy would otherwise hand on."""
    if not (hasattr(values, "filled") and np.ma.is_masked(values)):
        return values
    return np.where(values.mask, np.array(np.nan if values.dtype.kind in "biuf" else None), values.data)


def as_column(values: Any, name: str) -> np.ndarray:
    cells = np.asarray(unmasked(values))
    if cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if cells.ndim != 1:
        raise InputError(f"{name} must hold one value per row, not have shape {cells.shape}.")
    if not len(cells):
        raise InputError(f"{name} has no rows; give at least one.")
    return cells


def as_floats(cells: np.ndarray) -> Floats:
    """NaN for what is no number."""
    if cells.dtype.kind in "biuf":
        return np.asarray(cells, dtype=np.float64, order="C")
    if cells.dtype.kind in "cmM":  # a cast would drop the imaginary part, or pick a unit of time
        return np.full(cells.shape, np.nan)
    return np.array([as_float(cell) for cell in cells.flat]).reshape(cells.shape)


def _frame(X: Any, names: tuple[str, ...]) -> Any:
    require_distinct(names)
    return as_frame(X) if is_frame(X) else None


def _cells(X: Any) -> np.ndarray:
    try:
        cells = np.asarray(X.toarray() if hasattr(X, "toarray") else unmasked(X))
    except ValueError:
        raise InputError("The rows of X differ in length; give every row one value per column.") from None
    if cells.ndim and not len(cells):
        raise InputError(NO_ROWS)
    if cells.ndim != 2:
        raise InputError(
            f"X must be a table of rows by columns, not of shape {cells.shape}; "
            "for one feature use np.reshape(X, (-1, 1))."
        )
    if not cells.shape[1]:
        raise InputError("X has no columns; give at least one feature.")
    return cells


def _not_finite(
    matrix: Floats, columns: list[FrameColumn], names: tuple[str, ...] | None, to_fit: bool
) -> InputError:
    row, column = np.argwhere(~np.isfinite(matrix))[0]
    place = f"X, row {row}, column {repr(names[column]) if names else column}"
    if np.isinf(matrix[row, column]):
        return InputError(f"{place} is infinite; replace the value or drop the row.")
    if _is_missing(cell := columns[column].cells[row]):
        message = f"{place} is missing; fill in the value or drop the row."
    else:
        message = f"{place} holds {_shown(cell)}, not a number; encode the column or leave it out."
    if len(undecided := np.flatnonzero(np.isnan(matrix).any(axis=0))) > 1:
        message += (
            f" Text or gaps are in {', '.join(repr(names[j]) if names else str(j) for j in undecided)}."
        )
    return InputError(message + f" {option('encode', True)} encodes text and fills gaps." * to_fit)


def _named_label(cells: np.ndarray, name: str, pos_label: Any) -> Flags:
    values = cells.tolist()
    if gaps := [value for value in dict.fromkeys(values) if _is_missing(value) and value != ""]:
        row = next(row for row, value in enumerate(values) if value is gaps[0])
        raise InputError(f"{name}, row {row} is missing; give it a label.")
    if np.ndim(pos_label) or pos_label not in values:
        present = listed([str(value) for value in dict.fromkeys(values)])
        raise InputError(f"{option('pos_label')} is {pos_label!r}, but {name} holds only {present}.")
    others = [value for value in dict.fromkeys(values) if isinstance(value, str) and value != pos_label]
    if isinstance(pos_label, str) and (near := near_spelling(pos_label, others)):
        raise InputError(
            f"{name}, row {values.index(near)} holds {near!r}, which is nearly {pos_label!r}; "
            "spell them alike if they are one class, or else rename one."
        )
    return cells == pos_label


def _require_pairs(cells: np.ndarray, name: str) -> None:
    written = [str(cell) for cell in dict.fromkeys(cells.tolist())]
    if unpaired_initial(set(map(label_value, written))):
        cure = f"name the labelled rows' value with {option('pos_label', ...)}" if name == "s" else "use 0/1"
        raise InputError(f"{name} holds {listed(written)}, and either class could be positive; {cure}.")


def _read_words(cells: np.ndarray) -> Floats:
    def reading(cell: Any) -> float:
        if not isinstance(cell, str) or isinstance(word := label_value(cell), float):
            return as_float(cell)
        return 1.0 if word in POSITIVE else 0.0 if word in NOT_POSITIVE else np.nan

    values = cells.tolist()
    words = {cell: reading(cell) for cell in {cell for cell in values if isinstance(cell, str)}}
    return np.array([words[cell] if isinstance(cell, str) else as_float(cell) for cell in values])


def _is_missing(cell: Any) -> bool:
    return cell is None or str(cell) in ("nan", "<NA>", "NaT", "")


def _shown(cell: Any) -> str:
    return repr(str(cell)) if isinstance(cell, str) else str(cell)
