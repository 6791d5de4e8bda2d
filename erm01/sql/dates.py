"""Dates and times in SQL, as `columns/dates.py` reads them, from a column of dates or of text."""

from contextlib import suppress
from datetime import datetime, timedelta

from ..columns.dates import ISO, MICROSECOND
from ..columns.missing_codes import MissingCodes
from ..columns.scales import EPOCH, Calendar
from .database import Database
from .syntax import Inexpressible, Reading, Sql, all_of, among, any_of, first_of, form, negated
from .words import GAP_WORDS

NO_YEAR = ("0000-", "0001-", "9999-")  # as databases write a gap


def read_dates(database: Database, cell: Sql, scale: Calendar, missing: MissingCodes) -> Reading:
    text = moment = database.trimmed(cell)
    if scale.holds == "times":
        if scale.zoned:
            raise Inexpressible("holds times of day with a time zone, which SQL does not bring to UTC alike")
        moment = form("'1970-01-01 ' || x", x=text)
    elif scale.order in ("dmy", "mdy"):
        moment = database.year_first(text, day_first=scale.order == "dmy")
    value = database.moment(moment, scale)
    codes = [code for code in missing.codes if code]
    is_gap = any_of(
        [
            database.among_in_any_case(text, [*GAP_WORDS, "NaT", "00/00/0000", *codes]),
            among(form("SUBSTRING(x, 1, 5)", x=moment), NO_YEAR),
        ]
    )
    reading = value
    for code in _coded_values(codes, scale):
        reading = form("NULLIF(x, code)", x=reading, code=database.literal(code))
    return Reading(first_of([(is_gap, None)], reading), all_of([negated(is_gap), form("x IS NULL", x=value)]))


def _coded_values(codes: list[str], scale: Calendar) -> list[float]:
    """A code such as 1900-01-01 stands for that moment, however it is written."""
    values = []
    for code in filter(ISO.match, codes):
        with suppress(ValueError):
            moment = datetime.fromisoformat(code)
            since = moment.replace(tzinfo=None) - (moment.utcoffset() or timedelta()) - EPOCH
            values.append(since // MICROSECOND / scale.tick)
    return values
