"""Spellings of numbers and dates that only this package's reader knows. A rule on one has no SQL."""

import re
from dataclasses import replace

import numpy as np

from erm01_solvers.arrays import Floats

from .cells import Column
from .scales import PERCENT, Calendar, Quantity
from .spelling import NO, YES, currency

# A cell's shape has # for each digit, so that a long column has few shapes and a model keeps no cell.
MASK = str.maketrans("0123456789", "#" * 10)
CLOCK = r"##:##(:##(\.#+)?)?"
MOMENT = rf"(####-##-##|##?([-/.])##?\2####)([ T]{CLOCK}(Z|[+-]##:##)?)?|{CLOCK}(Z|[+-]##:##)?"
OTHER_MARK = {".": ",", ",": "."}
UNIT_IN_ANY_CASE = re.compile(r"(?!mwh?$)[a-z/][a-z/. ]*(?<!\.)#?", re.ASCII | re.IGNORECASE)


def noting_unusual(scale: Quantity | Calendar, column: Column, values: Floats) -> Quantity | Calendar:
    """The scale, with the shape of one such cell if the column has any."""
    if column.numbers is not None or column.moments is not None:
        return scale
    is_written = ~np.isnan(values) & (True if column.stored is None else ~column.stored)
    shapes = set("\0".join(column.cells[is_written].tolist()).translate(MASK).split("\0")) - {""}
    return replace(scale, unusual=min((own for own in shapes if not _is_usual(own, scale)), default=None))


def _is_usual(shape: str, scale: Quantity | Calendar) -> bool:
    if isinstance(scale, Calendar):
        return bool(re.fullmatch(MOMENT, shape))
    mark = scale.decimal or "."
    thousands = "" if scale.unit == PERCENT else rf"|#{{1,3}}([{OTHER_MARK[mark]}]###)+"
    number = rf"[+-]?((#+{thousands})([{mark}]#*)?|[{mark}]#+)([eE][+-]?#{{1,3}})?"
    return shape.casefold() in YES | NO or bool(re.fullmatch(number, _without_unit(shape, scale.unit)))


def _without_unit(shape: str, unit: str | None) -> str:
    if sign := currency(shape.replace("#", "1")):
        return shape.replace(sign, "").strip(" ")
    if not unit:
        return shape
    unit = unit.translate(MASK)
    if currency(f"1{unit[0]}"):  # as in $5/month
        shape, unit = shape.removeprefix(unit[0]), unit[1:]
    ending = shape.lstrip("#+-., ")
    is_known = ending == unit or UNIT_IN_ANY_CASE.fullmatch(ending)
    return shape.removesuffix(ending).rstrip(" ") if is_known else shape
