"""Cells as dates and times. `datetime` parses them strictly, so a day and a month never swap unasked."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats

from ..errors import InputError
from ..wording import option
from .cells import Column
from .conventions import Conventions
from .missing_codes import MissingCodes
from .numbers import NotANumberError
from .scales import DAY, EPOCH, Calendar
from .spelling import is_missing

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_CLOCK = (
    r"(?P<clock>\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?|\d{1,2}(?=\s?[ap]\.?m))\s?(?P<half>[ap]\.?m\.?)?"
    r"\s?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?"
)
CLOCK = re.compile(rf"(?:^|(?<=\d)t|,?\s+(?:at\s)?|(?<=[a-z]\d{{4}}):){_CLOCK}$", re.IGNORECASE)
WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s|(?<=\d)(st|nd|rd|th)\b", re.IGNORECASE)
ISO = re.compile(r"\d{4}-(\d\d-\d\d|W\d\d)")
QUARTER = re.compile(r"(?P<year>\d{4})[- ]?q(?P<quarter>[1-4])|q(?P<quarter_>[1-4])[-/ ]?(?P<year_>\d{4})")
SHORT = re.compile(r"\d{1,2}([-/]|\. ?)\d{1,2}\1\d{4}|\d{1,2}([-/])\d{1,2}\2\d\d|\d\d\.\d\d\.\d\d")
# What is meant as a date, whether or not it can be read: a month may be in any language.
SHAPE = re.compile(
    rf"(?:{SHORT.pattern}|{QUARTER.pattern}|\d{{4}}[-/.\u5e74] ?\d{{1,2}}[-/.\u6708] ?\d{{1,2}}\u65e5?"
    r"|(?:19|20)\d\d[-/m](?:0[1-9]|1[0-2])|\d{4}-w\d\d(?:-\d)?|(?:0?[1-9]|1[0-2])[-/](?:19|20)\d\d"
    r"|\d{1,2}\.?[- /](?:de )?[^\W\d]{3,10}\.?,?[- /](?:de )?(?:19|20)\d\d"
    rf"|\d{{1,2}}[- /]?{_MONTH}[- /]?\d{{2,4}}|\d{{4}}[- /]{_MONTH}(?:[- /]\d{{1,2}})?"
    rf"|{_MONTH}\.?[- /](?:\d{{1,2}},?[- /])?\d{{4}}|{_MONTH}(?:[- /]\d{{1,2}},?[- /]|-)\d\d"
    r")(?:,?[ t:].*\d:\d\d.*)?"
)
NO_YEAR = re.compile(rf"\d{{1,2}}[- ]{_MONTH}|{_MONTH} \d{{1,2}}")
FORMATS = (
    *("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y"),
    *("%Y %m", "%m %Y", "%b %Y", "%Y %b", "%b %y"),
)
SHORT_FORMATS = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}
NO_DATE = ("0000-00-00", "0001-01-01", "9999-", "00/00/0000", "NaT")  # as databases write a gap
SAMPLE = 200
MICROSECOND = timedelta(microseconds=1)


def look_like_dates(totals: Mapping[str, float]) -> bool:
    """Whether most rows do, going by the first of the different words and their counts."""
    sample = dict(islice(totals.items(), SAMPLE))
    return 2 * sum(count for word, count in sample.items() if _is_shaped(word)) > sum(sample.values())


def read_dates(
    column: Column, conventions: Conventions, missing: MissingCodes, trained: Calendar | None = None
) -> tuple[Floats, Calendar]:
    """NaN where a value is missing."""
    if column.moments is not None:
        moments, found = column.moments.astype("M8[us]"), Calendar("timestamps", zoned=column.zoned)
    else:
        moments, found = _parsed(
            column, missing, conventions.date_order or (trained.order if trained else None)
        )
    codes = [code for code in missing.codes if ISO.match(code) and _moment(code, None, _day, _clock)]
    gaps = np.isnat(moments) | np.isin(moments, np.array(codes, "M8[us]"))
    gaps |= (moments >= np.datetime64("9999-01-01")) | (moments < np.datetime64("0002-01-01"))
    ticks = np.where(gaps, 0, moments.astype(np.int64))
    if trained and not gaps.all():
        _check_beside(trained, found, column.holding(gaps.argmin()))
    elif found.holds == "timestamps" and not (ticks % DAY).any():
        found = Calendar("dates", found.order, found.zoned)
    scale = trained or found
    return np.where(gaps, np.nan, ticks // DAY if scale.holds == "dates" else ticks / scale.tick), scale


def _check_beside(trained: Calendar, found: Calendar, finding: str) -> None:
    if (found.holds == "times") != (trained.holds == "times"):
        raise InputError(f"{finding}, but the training rows held {trained.holds}; write it as they did.")
    if found.zoned != trained.zoned:
        had = "a" if trained.zoned else "no"
        raise InputError(f"{finding}, but the training rows had {had} time zone; write it as they did.")


def _parsed(column: Column, missing: MissingCodes, order: Any) -> tuple[np.ndarray, Calendar]:
    cells = column.text().tolist()
    filled = [
        cell
        for cell in dict.fromkeys(cells)
        if not (is_missing(cell) or cell in missing or cell.startswith(NO_DATE))
    ]
    short = {
        day: cell
        for cell in reversed(filled)
        if not ISO.match(cell) and SHORT.fullmatch(day := _date_part(cell))
    }
    chosen: Any = _order_of(column, short, order) if short else None
    # Many timestamps share a day or a time, and strptime is slow.
    read = partial(_moment, order=chosen, day_of=cache(_day), clock_of=cache(_clock))
    ticks: dict[str, int] = {}
    kind = None
    for cell in filled:
        if (moment := read(cell)) is None:
            raise NotANumberError(
                f"{column.holding(cells.index(cell))}, which cannot be read as a date or a time"
            )
        own = isinstance(moment, time), moment.tzinfo is not None
        if own != (kind := kind or own):
            part = "date" if own[0] != kind[0] else "time zone"
            raise InputError(f"{column.holding(cells.index(cell))}; give all its cells a {part}, or none.")
        ticks[cell] = _ticks(moment)
    no_time = np.datetime64("NaT", "us").astype(np.int64).item()
    moments = np.array([ticks.get(cell, no_time) for cell in cells], dtype=np.int64).view("M8[us]")
    _check_century(column, filled, moments)
    is_time, zoned = kind or (False, False)
    return moments, Calendar("times" if is_time else "timestamps", chosen or order, zoned)


def _order_of(column: Column, short: Mapping[str, str], given: str | None) -> str:
    """`short` has each date such as 03/04/2023, with a cell that holds it."""
    readings = {order: [_day(day, order) for day in short] for order in ([given] if given else SHORT_FORMATS)}
    failures = {order: days.count(None) for order, days in readings.items()}
    best = [order for order in readings if failures[order] == min(failures.values())]
    if len(best) > 1 and not any("-" in day for day in short):  # 23/07/16 is too rare beside 16/07/23
        best = [order for order in best if order != "ymd"]
    cells = list(short.values())
    if failures[best[0]]:
        others = [
            (cell, order)
            for (day, cell), reading in zip(short.items(), readings[best[0]], strict=True)
            for order in SHORT_FORMATS
            if not reading and _day(day, order)
        ]
        if others:
            finding = f"{_holding(column, others[0][0])}, but its dates are in the order {best[0]}"
            raise InputError(f"{finding}; {_cure(column, [others[0][1]] * bool(given))}")
        return best[0]
    for cell, *days in reversed(list(zip(cells, *(readings[order] for order in best), strict=True))):
        if len(set(days)) > 1:
            meanings = " or ".join(map(str, dict.fromkeys(days)))
            raise InputError(f"{_holding(column, cell)}, which is {meanings}; {_cure(column, best)}")
    return best[0]


def _holding(column: Column, cell: str) -> str:
    return column.holding((column.text() == cell).argmax())


def _cure(column: Column, orders: list[str]) -> str:
    flags = " or ".join(option("date_order", order) for order in orders)
    return "write its dates as 2023-07-16" + (f", or give {flags}" if flags and column.in_file else ".")


def _check_century(column: Column, cells: Iterable[str], moments: np.ndarray) -> None:
    """Two digits are a year from 1969 to 2068, so that 65 would come long after 70."""
    years = moments.astype("M8[Y]").astype(np.int64) + 1970
    late = years > 2050
    if late.any() and not any(re.search(r"\d{4}", cell) for cell in cells):
        raise InputError(
            f"{column.holding(late.argmax())}, whose century is in doubt; write the year in full."
        )


def _is_shaped(word: str) -> bool:
    text = WEEKDAY.sub("", word).casefold()
    return bool(SHAPE.fullmatch(text) or NO_YEAR.fullmatch(text) or CLOCK.match(word))


def _date_part(cell: str) -> str:
    return WEEKDAY.sub("", CLOCK.sub("", cell))


def _moment(cell: str, order: str | None, day_of: Any, clock_of: Any) -> datetime | time | None:
    if ISO.match(cell):
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
    match = CLOCK.search(cell)
    clock = clock_of(*match.group("clock", "half", "zone")) if match else time()
    if clock is None or (match and not match.start()):
        return clock
    day = day_of(cell[: match.start()] if match else cell, order)
    return datetime.combine(day, clock) if day else None


def _day(text: str, order: str | None) -> date | None:
    text = WEEKDAY.sub("", text).casefold()
    if quarter := QUARTER.fullmatch(text):
        year, number = quarter["year"] or quarter["year_"], quarter["quarter"] or quarter["quarter_"]
        return date(max(int(year), 1), 3 * int(number) - 2, 1)
    if not SHAPE.fullmatch(text):
        return None
    parts = " ".join(re.findall(r"\d+|[^\W\d]{3,}", text)).replace("sept ", "sep ")
    formats = SHORT_FORMATS[order] if order and SHORT.fullmatch(text) else FORMATS
    for short in formats:
        for form in {short, short.replace("%b", "%B")}:
            with suppress(ValueError):
                return datetime.strptime(parts, form).date()
    return None


def _clock(digits: str, half: str | None, zone: str | None) -> time | None:
    hour, colon, rest = digits.partition(":")
    if half and not 0 < int(hour) <= 12:
        return None
    hours = int(hour) % 12 + 12 * (half[0] in "pP") if half else int(hour)
    try:
        return time.fromisoformat(f"{hours:02}{colon}{rest}{'Z' if zone and zone.isalpha() else zone or ''}")
    except ValueError:
        return None


def _ticks(moment: datetime | time) -> int:
    if isinstance(moment, time):
        return _ticks(datetime.combine(EPOCH, moment)) % DAY
    return (moment - (EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)) // MICROSECOND
