"""Values that stand for a gap, such as -9999: those that the caller names, and those that look like one."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats

from .missing_options import split_entry
from .spelling import number, number_text

# Runs of nines, as in surveys, and the ends of the integer and float types, as in rasters.
USUAL_CODE = re.compile(
    r"-?(9+[6-9](\.9+)?|7{3,}|8{3,}|3276[78]|65535|214748364[78]|3\.40*\d*e\+38|1e\+[23]0)"
)
CODES_AT_ONE_END = 4
# How many times the range of the other values lies between them and a code.
USUAL_DISTANCE, OTHER_DISTANCE = 1, 10
OTHER_VALUES = 5
OTHER_ROWS = 5  # beside fewer, a single value is never far


@dataclass(frozen=True)
class MissingCodes:
    """A number matches however it is written, and a word in any letter case."""

    codes: tuple[str, ...] = ()  # each for all columns, or as COLUMN=CODE

    def of(self, column: str) -> "MissingCodes":
        """Those that hold in one column."""
        entries = map(split_entry, self.codes)
        return MissingCodes(tuple(code for name, code in entries if name in (None, column)))

    def adding(self, entries: Iterable[str]) -> "MissingCodes":
        return MissingCodes(tuple(dict.fromkeys((*self.codes, *entries))))

    def renamed(self, name_of: Callable[[str], str]) -> "MissingCodes":
        entries = map(split_entry, self.codes)
        return MissingCodes(tuple(f"{name_of(name)}={code}" if name else code for name, code in entries))

    @property
    def takes_all_as_measured(self) -> bool:
        """Of one column's: `COLUMN=` says that it has no codes but those named."""
        return "" in self.codes

    def __bool__(self) -> bool:
        return bool(self.codes)

    def __contains__(self, cell: Any) -> bool:
        return cell.casefold() in self._words or (bool(self._numbers) and number(cell, ".") in self._numbers)

    def blanked(self, values: Floats) -> Floats:
        if not self._numbers:
            return values
        with np.errstate(over="ignore"):  # a file of 32-bit floats holds -99.9 as the nearest of those
            short = np.array(self._numbers, np.float32)
            is_short = (values.astype(np.float32) == values)[~np.isnan(values)].all()
        return np.where(
            np.isin(values, [*self._numbers, *(short.tolist() if is_short else ())]), np.nan, values
        )

    @cached_property
    def _words(self) -> set[str]:
        return {code.casefold() for code in self.codes}

    @cached_property
    def _numbers(self) -> list[float]:
        return [value for code in self.codes if (value := number(code, ".")) is not None]


def far_codes(values: Floats) -> tuple[list[float], list[float]]:
    """The values that lie far outside the rest of a column: the usual codes, and others that repeat."""
    ends = (np.fmin.reduce(values), -1), (np.fmax.reduce(values), 1)
    codes = [code for end, side in ends for code in _codes_beyond(values, float(end), side)]
    return [code for code in codes if _is_usual(code)], [code for code in codes if not _is_usual(code)]


def new_codes(values: Floats, low: float, high: float) -> list[float]:
    """The usual codes in new rows that are far from the range of the training rows."""
    least, most = far_from(low, high)
    far = values[(values > most) | (values < least)]
    return [value for value in dict.fromkeys(far.tolist()) if _is_plainly_a_code(value)]


def far_from(low: float, high: float) -> tuple[float, float]:
    """A value outside these two is far from that range."""
    reach = USUAL_DISTANCE * (high - low) if high > low else np.inf
    return 0.0 if low >= 0 else low - reach, high + reach


def _codes_beyond(values: Floats, end: float, side: int) -> list[float]:
    if not abs(end) > 1 or not (_is_usual(end) or np.count_nonzero(values == end) > 1):
        return []
    ordered = np.sort(values[~np.isnan(values)])[::-side]  # from this end inwards
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])].tolist()  # np.unique is slow to load
    usual = len(list(takewhile(_is_usual, distinct[:CODES_AT_ONE_END])))
    for count in range(max(usual, 1), 0, -1):
        if _is_far(distinct[count - 1], distinct[count:]):
            codes = distinct[:count]
            repeats = np.count_nonzero(np.isin(values, codes, kind="sort")) > 1
            return codes if repeats or (_is_plainly_a_code(end) and len(ordered) > OTHER_ROWS) else []
    return []


def _is_plainly_a_code(value: float) -> bool:
    """Even in a single row, where 97 or 99.9 is as likely to be an outlier."""
    return (value < 0 or value == 99 or value >= 999) and _is_usual(value)


def _is_far(code: float, rest: list[float]) -> bool:
    """`rest` starts with the value that is nearest to the code."""
    while len(rest) > 2 and _is_usual(rest[-1]):  # a code at the other end
        rest = rest[:-1]
    if len(rest) < (2 if _is_usual(code) else OTHER_VALUES):
        return False
    distance, spread = abs(code - rest[0]), abs(rest[-1] - rest[0])
    if _is_usual(code):
        return distance > USUAL_DISTANCE * spread or code < 0 <= rest[0]
    return distance > OTHER_DISTANCE * spread


def _is_usual(value: float) -> bool:
    return bool(USUAL_CODE.fullmatch(number_text(value)))
