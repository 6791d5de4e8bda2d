"""Data frames of any library that narwhals knows: pandas, Polars, Arrow and others."""

from collections import Counter
from collections.abc import Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..wording import nearest


class FrameColumn(NamedTuple):
    cells: np.ndarray  # numbers with NaN for a gap, objects with None for one, or dates
    unordered: bool = False  # its type says that it holds categories, in no order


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
    return [FrameColumn(_cells(series), is_unordered(series)) for series in frame.iter_columns()]


def is_unordered(series: Any) -> bool:
    import narwhals as nw

    return series.dtype == nw.Categorical and not nw.is_ordered_categorical(series)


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
