"""The types of ordered column. Each keeps how its cells were written, and words a rule in those terms."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal

from .spelling import number_text

DIGITS = range(3, 17)
EPOCH = datetime(1970, 1, 1)
SECOND = 10**6  # in microseconds, which is how finely a time is read
DAY = 86_400 * SECOND
PERCENT = "%"
SIGNS_IN_FRONT = ("$", "\u00a3", "\u00a5")

Mark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class Quantity:
    """Numbers. A percentage is held as its fraction."""

    decimal: Mark | None = field(default=None, compare=False)  # None where no cell showed it
    unit: str | None = None  # "" for bare numbers, and None where it is not known
    unusual: str | None = field(default=None, compare=False)  # the shape of a training cell such as ($3)

    def text(self, value: float) -> str:
        if self.unit == PERCENT:
            return f"{Decimal(number_text(value + 0.0)).scaleb(2):f}%"
        digits = number_text(value + 0.0)
        if self.unit in SIGNS_IN_FRONT:
            return f"{'-' * (value < 0)}{self.unit}{digits.removeprefix('-')}"
        return f"{digits} {self.unit}" if self.unit else digits

    def term(self, name: str) -> str:
        """The column as a number in a sum."""
        if self.unit == PERCENT:
            return f"({name} as a fraction)"
        return f"({name} in {self.unit})" if self.unit else name

    def thresholds(self, threshold: float) -> Iterator[float]:
        """Others near it that are shorter to write, the shortest first."""
        return (float(f"{threshold:.{digits}g}") for digits in DIGITS)

    def condition(self, name: str, threshold: float, above: bool) -> str:
        return f"{name} {'>' if above else '<='} {self.text(threshold)}"


@dataclass(frozen=True)
class Calendar:
    """Dates are held as days, and all else as seconds, since 1970 or since midnight."""

    holds: Literal["dates", "timestamps", "times"]
    order: DateOrder | None = field(default=None, compare=False)  # of any dates such as 03/04/2023
    zoned: bool = False  # the cells had a time zone, and are held in UTC
    unusual: str | None = field(default=None, compare=False)  # the shape of a training cell such as 2:30 PM

    @property
    def tick(self) -> int:
        return DAY if self.holds == "dates" else SECOND

    def text(self, value: float) -> str:
        moment = EPOCH + timedelta(microseconds=self._last_up_to(value))
        if self.holds == "dates":
            return moment.date().isoformat()
        clock = moment.time().isoformat("auto" if moment.second or moment.microsecond else "minutes")
        return f"{moment.date()} " * (self.holds == "timestamps") + clock + " UTC" * self.zoned

    def term(self, name: str) -> str:
        start = "midnight" if self.holds == "times" else EPOCH.date()
        return f"({name} in {'days' if self.holds == 'dates' else 'seconds'} since {start})"

    def thresholds(self, threshold: float) -> Iterator[float]:
        for step in (DAY, 3600 * SECOND, 60 * SECOND, SECOND) if self.holds != "dates" else ():
            before = self._last_up_to(threshold) // step * step
            yield from (before / self.tick, (before + step) / self.tick)

    def condition(self, name: str, threshold: float, above: bool) -> str:
        first, last = (0, DAY) if self.holds == "times" else (-719_162 * DAY, 2_932_896 * DAY)
        if not first <= threshold * self.tick < last:  # no calendar or clock has it
            return Quantity().condition(self.term(name), threshold, above)
        if above:
            return f"{name} is after {self.text(threshold)}"
        return f"{name} is {self.text(threshold)} or earlier"

    def _last_up_to(self, value: float) -> int:
        """The last microsecond, or midnight, that is read as at most this value."""
        if self.holds == "dates":
            return math.floor(value) * DAY
        numerator, denominator = float(value).as_integer_ratio()
        below = numerator * SECOND // denominator
        return below + ((below + 1) / SECOND <= value)


@dataclass(frozen=True)
class Ranks:
    """Ordered categories, held as 0, 1, 2 and so on."""

    levels: tuple[str, ...]

    def text(self, value: float) -> str:
        return self.levels[math.floor(value)]

    def term(self, name: str) -> str:
        return f"({name}, from {self.levels[0]} = 0 to {self.levels[-1]} = {len(self.levels) - 1})"

    def thresholds(self, threshold: float) -> Iterator[float]:
        return iter(())

    def condition(self, name: str, threshold: float, above: bool) -> str:
        if threshold < 0:
            return f"{name} is {self.levels[0]} or above" if above else f"{name} is below {self.levels[0]}"
        if above and threshold < len(self.levels) - 1:
            return f"{name} is {self.text(math.floor(threshold) + 1)} or above"
        level = self.text(min(threshold, len(self.levels) - 1))
        return f"{name} is above {level}" if above else f"{name} is {level} or below"


Scale = Quantity | Calendar | Ranks
