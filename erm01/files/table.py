"""A file's cells under their column names, before any is given a meaning."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from erm01_solvers.arrays import Flags, Floats

from ..columns.spelling import is_number, number_text
from ..errors import InputError
from ..wording import listed, nearest, option, shown

TEXT = np.dtypes.StringDType()
UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.\d+")  # as pandas and R call them


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    # Numbers, with NaN for a blank, or stripped text. Text that is costly to make may come as a function.
    content: np.ndarray | Callable[[], np.ndarray]
    rows: NDArray[np.int64]  # as an editor or a spreadsheet counts them
    stored: Flags | None = None  # text cells that the file holds as numbers, whatever its decimal mark
    percent: Flags | None = None  # those of them that it shows as percentages
    plain: Floats | None = None  # the text as numbers, where the parser has read all of it
    unnamed: bool = False
    categorical: bool = False  # the file says so, whatever the cells look like
    fault: str | None = None  # why it cannot be used
    files: tuple[tuple[int, str], ...] = ()  # from which index on the cells are of which other file

    @cached_property
    def cells(self) -> np.ndarray:
        return self.content() if callable(self.content) else self.content

    @property
    def is_text(self) -> bool:
        return callable(self.content) or self.content.dtype.kind == "T"

    @property
    def numbers(self) -> np.ndarray | None:
        """Where they need no more reading."""
        return self.plain if self.is_text else self.cells

    def text(self) -> np.ndarray:
        if self.is_text:
            return self.cells
        return np.array([number_text(cell) for cell in self.cells.tolist()], dtype=TEXT)

    def is_blank(self) -> bool:
        return bool((self.cells == "").all() if self.numbers is None else np.isnan(self.numbers).all())

    def row(self, index: int | np.integer) -> str:
        files = [f" of {file}" for start, file in self.files if start <= index]
        return f"{self.rows[index]}{files[-1] if files else ''}"

    def holding(self, index: int | np.integer) -> str:
        place = f"Row {self.row(index)}, column {self.name!r}"
        cell = self.cells[index] if self.is_text else number_text(self.cells[index].item())
        return f"{place} holds {shown(cell)}" if cell else f"{place} is blank"

    def keeping(self, kept: Flags) -> "Column":
        if kept.all():
            return self
        content = (lambda: self.cells[kept]) if callable(self.content) else self.cells[kept]
        arrays = {name: getattr(self, name) for name in ("rows", "stored", "percent", "plain")}
        return replace(self, content=content, **{k: v[kept] for k, v in arrays.items() if v is not None})


def require_sound(*columns: Column | None) -> None:
    for column in columns:
        if column and column.fault:
            raise InputError(column.fault)


def joined(columns: Sequence[Column]) -> Column:
    """The text of a column in several files."""
    if len(columns) == 1:
        return columns[0]
    starts = accumulate((len(column.rows) for column in columns), initial=0)
    return Column(
        columns[0].name,
        lambda: np.concatenate([column.text() for column in columns]),
        np.concatenate([column.rows for column in columns]),
        files=tuple(
            (start, file) for start, column in zip(starts, columns, strict=False) for _, file in column.files
        ),
    )


@dataclass(eq=False)
class Table:
    columns: list[Column]
    usual_decimal: str | None = "."  # the mark to assume where no cell shows it; None: assume nothing
    numbered: bool = False  # it had no header, so a column may be named by its number alone
    _by_name: dict[str, list[Column]] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        if not self.columns or not len(self.columns[0].rows):
            raise InputError("The table has no rows below its header; give at least one.")
        for position, column in enumerate(self.columns):
            if UNNAMED.fullmatch(column.name):
                self.columns[position] = replace(column, name=f"column {position + 1}", unnamed=True)
        self.columns = [column for column in self.columns if not (column.unnamed and column.is_blank())]
        for column in self.columns:
            self._by_name.setdefault(loose(column.name), []).append(column)
            if self.numbered:
                place = column.name.removeprefix("column_")
                self._by_name[place] = self._by_name[f"column{place}"] = [column]

    def find_all(self, name: str) -> list[Column]:
        """By exact name, or else whatever the letter case and spacing."""
        similar = self._by_name.get(loose(name), [])
        return [column for column in similar if column.name == name] or similar

    def find(self, name: str) -> Column | None:
        matches = self.find_all(name)
        if len(matches) > 1:
            raise InputError(f"{len(matches)} columns are named {name!r}; rename all but one.")
        return matches[0] if matches else None

    def require(self, name: str, cure: str) -> Column:
        if column := self.find(name):
            return column
        names = [column.name for column in self.columns]
        hint = nearest(name, names) * (not self.numbered) or f" The columns are {listed(names)}."
        if any(map(is_number, names)):
            hint += f" If that row is data and no header, give {option('no_header', True)}."
        raise InputError(f"There is no column {name!r}; {cure}.{hint}")

    def split_names(self, lists: Iterable[str]) -> list[str]:
        """Split at commas, except where the whole is a column's name."""
        parts = ([names] if loose(names) in self._by_name else names.split(",") for names in lists)
        return [name.strip() for names in parts for name in names if name.strip()]


def loose(name: str) -> str:
    return re.sub(r"[\s_\ufeff\u200b]+", " ", unicodedata.normalize("NFC", name)).strip().casefold()
