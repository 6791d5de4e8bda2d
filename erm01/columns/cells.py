"""A column of a file or a data frame, before its cells are given a meaning."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from erm01_solvers.arrays import Flags, Floats

from ..wording import shown
from .spelling import number_text

TEXT = np.dtypes.StringDType()


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    # Numbers, with NaN for a blank, or stripped text. What is costly to make may come as a function.
    content: np.ndarray | Callable[[], np.ndarray]
    rows: NDArray[np.int64]  # as an editor or a spreadsheet counts them
    stored: Flags | None = None  # text cells that the file holds as numbers, whatever its decimal mark
    percent: Flags | None = None  # those of them that it shows as percentages
    plain: Floats | None = None  # the text as numbers, where the parser has read all of it
    mark: str | None = None  # the decimal mark with which it read them
    moments: np.ndarray | None = None  # the text as datetime64, where the table holds it so
    zoned: bool = False  # those have a time zone, and are in UTC
    unnamed: bool = False
    categorical: bool = False  # the file says so, whatever the cells look like
    levels: tuple[str, ...] = ()  # its categories, where the table declares an order for them
    in_file: bool = True  # or in the caller's X, for which a file's options are no cure
    fault: str | None = None  # why it cannot be used
    files: tuple[tuple[int, str], ...] = ()  # from which index on the cells are of which other file
    may_be_numbers: bool = False  # where the content is a function, which otherwise gives text

    @cached_property
    def cells(self) -> np.ndarray:
        return self.content() if callable(self.content) else self.content

    @property
    def is_text(self) -> bool:
        return (callable(self.content) and not self.may_be_numbers) or self.cells.dtype.kind == "T"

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
        place = f"{'Row' if self.in_file else 'X, row'} {self.row(index)}, column {self.name!r}"
        cell = self.cells[index] if self.is_text else number_text(self.cells[index].item())
        return (
            f"{place} holds {shown(cell)}" if cell else f"{place} is {'blank' if self.in_file else 'missing'}"
        )

    def keeping(self, kept: Flags) -> "Column":
        if kept.all():
            return self
        content = (lambda: self.cells[kept]) if callable(self.content) else self.cells[kept]
        arrays = {name: getattr(self, name) for name in ("rows", "stored", "percent", "plain", "moments")}
        return replace(self, content=content, **{k: v[kept] for k, v in arrays.items() if v is not None})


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


def containing(cells: np.ndarray, character: str) -> Flags:
    return np.strings.find(cells, character) >= 0


def loose(name: str) -> str:
    return re.sub(r"[\s_\ufeff\u200b]+", " ", unicodedata.normalize("NFC", name)).strip().casefold()
