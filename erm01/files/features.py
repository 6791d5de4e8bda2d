"""Feature columns as a matrix: numbers, yes/no, and categories."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..disk.limits import check_shape
from ..errors import InputError
from ..one_hot import categories_of, encoded_name, indicators
from ..wording import option
from .numbers import NotANumberError, NumberReader, yes_or_no
from .table import Column, warn


@dataclass(frozen=True)
class Features:
    X: Floats
    names: tuple[str, ...]
    one_hot: dict[str, tuple[str, ...]]
    kept: Flags  # which of the table's rows are in X


def read_features(
    columns: Mapping[str, Column],
    numbers: NumberReader,
    one_hot: Mapping[str, Sequence[str] | None],
    drop_missing: bool,
    text_cure: Callable[[str], str],
) -> Features:
    """`one_hot` gives each encoded column's categories, or None to take those that it holds.

    `text_cure` says, from a column's name, what to do about text in it.
    """
    values = {
        name: categories_of(column.text()) if name in one_hot else _numbers(column, numbers, text_cure)
        for name, column in columns.items()
    }
    kept = _complete_rows(columns, values, drop_missing)
    categories = {
        name: tuple(one_hot[name] or sorted(set(values[name][kept]))) for name in columns if name in one_hot
    }
    names = [
        feature
        for name in columns
        for feature in (
            [encoded_name(name, level) for level in categories[name]] if name in one_hot else [name]
        )
    ]
    for name, levels in categories.items():
        _warn_of_near_twins(name, levels)
    check_shape(int(kept.sum()), len(names))
    if len(set(names)) < len(names):
        raise InputError(f"Two columns are named {Counter(names).most_common(1)[0][0]!r}; rename one.")
    blocks = [
        indicators(name, cells[kept], categories[name]) if name in one_hot else cells[kept]
        for name, cells in values.items()
    ]
    return Features(np.ascontiguousarray(np.column_stack(blocks)), tuple(names), categories, kept)


def _numbers(column: Column, numbers: NumberReader, text_cure: Callable[[str], str]) -> Floats:
    try:
        values = numbers.read(column)
    except NotANumberError as error:
        if (flags := yes_or_no(column)) is not None:
            return flags
        raise InputError(f"{error}; {text_cure(column.name)}.") from None
    if np.isinf(values).any():
        raise InputError(
            f"{column.holding(np.isinf(values).argmax())}, which is infinite; replace it or drop the row."
        )
    return values


def _warn_of_near_twins(name: str, levels: Sequence[str]) -> None:
    first_spelling: dict[str, str] = {}
    for level in levels:
        if (twin := first_spelling.setdefault(level.casefold(), level)) != level:
            warn(f"Column {name!r} holds both {twin!r} and {level!r}, which count as two categories.")
            return


def _complete_rows(
    columns: Mapping[str, Column], values: Mapping[str, np.ndarray], drop_missing: bool
) -> Flags:
    gaps = {name: cells == "" if cells.dtype == object else np.isnan(cells) for name, cells in values.items()}
    incomplete = np.logical_or.reduce(list(gaps.values()))
    if not incomplete.any():
        return ~incomplete
    row = incomplete.argmax()
    first = next(columns[name] for name, gap in gaps.items() if gap[row])
    count = f"{incomplete.sum():,} of {len(incomplete):,} rows"
    if incomplete.all():
        raise InputError(
            f"{first.holding(row)}, and every row lacks a value; fill them in or use fewer columns."
        )
    if not drop_missing:
        raise InputError(
            f"{first.holding(row)}: a missing value. Fill it in, "
            f"or drop such rows ({count}) with {option('drop_missing', True)}."
        )
    warn(f"Dropped {count} for a missing value, the first at row {first.rows[row]}, column {first.name!r}.")
    return ~incomplete
