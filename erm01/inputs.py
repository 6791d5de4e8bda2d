"""Turn the caller's arrays, lists and DataFrames into checked arrays. Rows count from 0."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from .errors import InputError


@dataclass(frozen=True, eq=False)
class NamedMatrix:
    """As much of a DataFrame as `solve` and `predict` need, without the time that pandas takes to load."""

    values: Floats
    columns: tuple[str, ...]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __getitem__(self, names: list[str]) -> "NamedMatrix":
        return NamedMatrix(self.values[:, [self.columns.index(name) for name in names]], tuple(names))


def column_names(X: Any) -> tuple[str, ...] | None:
    return tuple(map(str, X.columns)) if hasattr(X, "columns") else None


def default_names(columns: int) -> tuple[str, ...]:
    return tuple(f"x{j}" for j in range(columns))


def as_features(X: Any) -> tuple[Floats, tuple[str, ...] | None]:
    """A finite (n, d) matrix, and its column names where it has any."""
    names = column_names(X)
    if names and len(set(names)) < len(names):
        raise InputError(f"X has two columns named {Counter(names).most_common(1)[0][0]!r}; rename one.")
    try:
        cells = np.asarray(X.toarray() if hasattr(X, "toarray") else X)
    except ValueError:
        raise InputError("The rows of X differ in length; give every row one value per column.") from None
    if cells.ndim and not len(cells):
        raise InputError("X has no rows; give at least one.")
    if cells.ndim != 2:
        raise InputError(
            f"X must be a table of rows by columns, not of shape {cells.shape}; "
            "for one feature use np.reshape(X, (-1, 1))."
        )
    if not cells.shape[1]:
        raise InputError("X has no columns; give at least one feature.")
    matrix = _as_floats(cells)
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        place = f"X, row {row}, column {repr(names[column]) if names else column}"
        cell = cells[row, column]
        if np.isinf(matrix[row, column]):
            raise InputError(f"{place} is infinite; replace the value or drop the row.")
        if _is_missing(cell):
            raise InputError(f"{place} is missing; fill in the value or drop the row.")
        raise InputError(f"{place} holds {_shown(cell)}, not a number; encode the column or leave it out.")
    return matrix, names


def as_labels(labels: Any, name: str = "s") -> Flags:
    """True where positive, from 0/1, -1/1 or booleans."""
    cells = _as_column(labels, name)
    if cells.dtype == bool:
        return cells
    values = _as_floats(cells)
    positive = values == 1
    if np.count_nonzero(positive) == np.count_nonzero(values):  # all others are 0
        return positive
    unknown = ~np.isin(values, (1, 0, -1))
    if unknown.any():
        row = unknown.argmax()
        raise InputError(f"{name}, row {row} holds {_shown(cells[row])}; use 0/1, -1/1 or booleans.")
    if (values == 0).any():
        raise InputError(
            f"{name} holds both 0 (row {(values == 0).argmax()}) and -1 (row {(values == -1).argmax()}); "
            "use one of them for every row that is not positive."
        )
    return positive


def as_row_values(values: Any, rows: int, name: str) -> Floats:
    """One float per row, from a number or a column. What is not a number becomes NaN."""
    cells = np.asarray(values)
    if cells.ndim == 0:
        return np.full(rows, _as_floats(cells))
    column = _as_floats(_as_column(cells, name))
    require_length(len(column), rows, name, "s")
    return column


def require_length(length: int, rows: int, name: str, other: str) -> None:
    if length != rows:
        raise InputError(f"{name} has {length} rows but {other} has {rows}; give one entry per row in both.")


def _as_column(values: Any, name: str) -> np.ndarray:
    cells = np.asarray(values)
    if cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if cells.ndim != 1:
        raise InputError(f"{name} must hold one value per row, not have shape {cells.shape}.")
    if not len(cells):
        raise InputError(f"{name} has no rows; give at least one.")
    return cells


def _as_floats(cells: np.ndarray) -> Floats:
    if cells.dtype.kind in "biuf":
        return np.asarray(cells, dtype=np.float64, order="C")
    if cells.dtype.kind in "cmM":  # a cast would drop the imaginary part, or pick a unit of time
        return np.full(cells.shape, np.nan)
    return np.array([_as_float(cell) for cell in cells.flat]).reshape(cells.shape)


def _as_float(cell: Any) -> float:
    try:
        return float(cell)
    except OverflowError:
        return np.inf
    except (TypeError, ValueError):
        return np.nan


def _is_missing(cell: Any) -> bool:
    return cell is None or str(cell) in ("nan", "<NA>", "NaT", "")


def _shown(cell: Any) -> str:
    return repr(str(cell)) if isinstance(cell, str) else str(cell)
