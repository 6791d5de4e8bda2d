"""A file's cells under their column names, before any is given a meaning."""

import difflib
import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from erm01_solvers.arrays import Flags

from ..errors import InputError, PUWarning

TEXT = np.dtypes.StringDType()
UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.\d+")  # as pandas and R call them
NAMES_SHOWN = 12


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: np.ndarray  # numbers, with NaN for a blank, or stripped text
    rows: NDArray[np.int64]  # as an editor or a spreadsheet counts them
    stored: Flags | None = None  # text cells that the file holds as numbers, whatever its decimal mark
    unnamed: bool = False

    @property
    def is_text(self) -> bool:
        return self.cells.dtype.kind == "T"

    def text(self) -> np.ndarray:
        if self.is_text:
            return self.cells
        return np.array([number_text(cell) for cell in self.cells.tolist()], dtype=TEXT)

    def is_blank(self) -> bool:
        return bool((self.cells == "").all() if self.is_text else np.isnan(self.cells).all())

    def place(self, index: int | np.integer) -> str:
        return f"Row {self.rows[index]}, column {self.name!r}"

    def holding(self, index: int | np.integer) -> str:
        cell = self.cells[index] if self.is_text else number_text(self.cells[index].item())
        return f"{self.place(index)} holds {shown(cell)}" if cell else f"{self.place(index)} is blank"

    def keeping(self, kept: Flags) -> "Column":
        stored = None if self.stored is None else self.stored[kept]
        return replace(self, cells=self.cells[kept], rows=self.rows[kept], stored=stored)


@dataclass(eq=False)
class Table:
    columns: list[Column]
    usual_decimal: str | None = "."  # the mark to assume where no cell shows it; None: assume nothing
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
        close = difflib.get_close_matches(name, names, n=1, cutoff=0.75)
        hint = f"Did you mean {close[0]!r}?" if close else f"The columns are {listed(names)}."
        raise InputError(f"There is no column {name!r}; {cure}. {hint}")

    def split_names(self, lists: Iterable[str]) -> list[str]:
        """Split at commas, except where the whole is a column's name."""
        parts = ([names] if loose(names) in self._by_name else names.split(",") for names in lists)
        return [name.strip() for names in parts for name in names if name.strip()]


def loose(name: str) -> str:
    return re.sub(r"[\s_\ufeff\u200b]+", " ", unicodedata.normalize("NFC", name)).strip().casefold()


def number_text(number: float) -> str:
    return "" if number != number else repr(number).removesuffix(".0")


def shown(cell: str) -> str:
    return repr(cell if len(cell) <= 60 else f"{cell[:57]}...")


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(map(shown, names[:NAMES_SHOWN])) + more


def warn(message: str) -> None:
    warnings.warn(message, PUWarning, stacklevel=2)
