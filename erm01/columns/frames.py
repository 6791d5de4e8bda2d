"""Data frames of any library that narwhals knows: pandas, Polars, Arrow and others."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..wording import nearest
from .cells import TEXT, Column
from .spelling import number_text


class FrameColumn(NamedTuple):
    cells: np.ndarray  # numbers with NaN for a gap, objects with None for one, or dates
    unordered: bool = False  # its type says that it holds categories, in no order
    levels: tuple[str, ...] = ()  # or in this order
    zoned: bool = False  # its dates have a time zone, and are in UTC


def column_names(X: Any) -> tuple[str, ...] | None:
    return tuple(map(str, _labels(X))) if hasattr(X, "columns") else None


def require_distinct(names: Sequence[str]) -> None:
    if len(set(names)) < len(names):
        raise InputError(f"Two columns are named {Counter(names).most_common(1)[0][0]!r}; rename one.")


def selected(X: Any, names: Sequence[str]) -> Any:
    """These columns of a table that has names, in this order."""
    labels = {str(label): label for label in _labels(X)}
    if absent := [name for name in names if name not in labels]:
        hint = nearest(absent[0], set(labels) - set(names))
        raise InputError(
            f"X lacks the column {absent[0]!r}, which the classifier was fitted on; add it.{hint}"
        )
    wanted = [labels[name] for name in names]
    return X.select(wanted) if hasattr(type(X), "select") else X[wanted]


def as_frame(X: Any) -> Any:
    """A narwhals frame, or None for anything else. Its columns have distinct names."""
    import narwhals as nw

    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def frame_columns(frame: Any) -> list[FrameColumn]:
    return list(map(_frame_column, frame.iter_columns()))


def cells_of(name: str, column: FrameColumn) -> Column:
    """The form in which a file's column comes too."""
    cells = column.cells
    make = partial(
        Column,
        name,
        rows=np.arange(len(cells)),
        categorical=column.unordered,
        levels=column.levels,
        in_file=False,
    )
    if cells.dtype.kind in "biuf":
        return make(cells)
    if cells.dtype.kind == "M":
        return make(
            lambda: np.where(np.isnat(cells), "", np.datetime_as_string(cells, "auto")).astype(TEXT),
            moments=cells,
            zoned=column.zoned,
        )
    values = (cells.astype("m8[us]") if cells.dtype.kind == "m" else cells).tolist()
    kinds = set(map(type, values)) - {type(None)}
    if any(issubclass(kind, complex | np.complexfloating) for kind in kinds):
        raise InputError(f"X, column {name!r} holds complex numbers; give real ones.")
    numeric = {kind for kind in kinds if issubclass(kind, Number | np.bool_)}

    def text() -> np.ndarray:
        return np.array(list(map(_text, values)), dtype=TEXT)

    if kinds == numeric:
        return make(text, plain=np.array(list(map(as_float, values))))
    numeric -= {bool, np.bool_}
    stored = np.array([type(value) in numeric and value == value for value in values]) if numeric else None
    return make(text(), stored=stored)


def as_float(cell: Any) -> float:
    try:
        return float(cell)
    except OverflowError:
        return np.inf
    except (TypeError, ValueError):
        return np.nan


def require_same_order(**columns: Any) -> None:
    """Rows are paired by position, which is in doubt where two pandas indexes list them in two orders."""
    indexes = [(name, values.index) for name, values in columns.items() if hasattr(values, "iloc")]
    for name, index in indexes[1:]:
        first, reference = indexes[0]
        if len(index) != len(reference) or index.equals(reference):
            continue
        if index.isin(reference).all() and reference.isin(index).all():
            raise InputError(
                f"{first} and {name} have the same index in different orders. To pair their rows by "
                f"index, give {name}.loc[{first}.index]; by position, {name}.to_numpy()."
            )


def _frame_column(series: Any) -> FrameColumn:
    import narwhals as nw

    cells, kind = _cells(series), series.dtype
    if kind not in (nw.Categorical, nw.Enum):
        return FrameColumn(cells, zoned=getattr(kind, "time_zone", None) is not None)
    if not nw.is_ordered_categorical(series):
        return FrameColumn(cells, unordered=True)
    levels = kind.categories if kind == nw.Enum else series.cat.get_categories().to_list()
    return FrameColumn(cells, levels=tuple(map(_text, levels)))


def _text(cell: Any) -> str:
    if isinstance(cell, str):  # a lone surrogate is no UTF-8, which numpy's strings are
        return (cell if cell.isascii() else cell.encode(errors="backslashreplace").decode()).strip()
    if isinstance(cell, float | np.floating):
        return number_text(float(cell))
    if isinstance(cell, timedelta):
        return f"{cell.days} days {timedelta(seconds=cell.seconds, microseconds=cell.microseconds)}"
    return "" if cell is None else str(cell)


def _labels(X: Any) -> Any:
    return X.column_names if hasattr(type(X), "column_names") else X.columns  # Arrow's are its cells


def _cells(series: Any) -> np.ndarray:
    import narwhals as nw

    cells = series.to_numpy()
    if cells.dtype.kind in "biufcmM":
        return cells
    if series.dtype in (nw.Categorical, nw.Enum):  # such as the intervals of pandas.cut
        cells = np.array([cell if isinstance(cell, Number) else str(cell) for cell in cells], dtype=object)
    return np.where(series.is_null().to_numpy(), np.array(None), cells.astype(object))
