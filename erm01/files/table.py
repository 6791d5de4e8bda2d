"""A file's cells under their column names, before any is given a meaning."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ..columns.cells import TEXT, Column, loose
from ..columns.spelling import is_number
from ..errors import InputError
from ..wording import listed, nearest, option

__all__ = ["TEXT", "Column", "Table", "loose", "require_sound"]

UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.\d+")  # as pandas and R call them


def require_sound(*columns: Column | None) -> None:
    for column in columns:
        if column and column.fault:
            raise InputError(column.fault)


@dataclass(eq=False)
class Table:
    columns: list[Column]
    usual_decimal: str | None = "."  # the mark to assume where no cell shows it; None: assume nothing
    numbered: bool = False  # it had no header, so a column may be named by its number alone
    weights: Column | None = None  # the one that the format itself marks as the rows' weights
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
