"""The one reader of cells. It finds each column's type in training rows, and holds new rows to it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags

from ..errors import InputError, warn
from ..wording import option
from .codes import Cells, Numbers
from .decisions import Decision, for_codes, for_gaps, for_strays, for_text, refusal, refusal_of_frame
from .encoding import EncodedMatrix, Encoding, RawTable
from .feature import Feature
from .learning import words_among_numbers
from .long_integers import require_unmerged
from .missing_codes import MissingCodes, far_codes, new_codes
from .numbers import NotANumberError
from .scales import Calendar, Quantity, Ranks, Scale
from .spelling import is_missing, number_text
from .unusual import noting_unusual
from .words import Words, gaps_among


class Typed(NamedTuple):
    cells: Cells
    scale: Scale | None = None  # which words lack
    codes: Sequence[str] = ()  # for a gap, which the caller did not name


def read_to_learn(
    features: Mapping[str, Feature],
    missing: MissingCodes,
    encode: bool,
    one_hot: Sequence[str] = (),
    drop_missing: bool = False,
) -> tuple[RawTable, Flags]:
    """The table, and which of the given rows are in it. One error tells of every column that stops it."""
    typed, decisions = {}, []
    for name, feature in features.items():
        try:
            outcome = Typed(feature.words()) if name in one_hot else _typed(feature, encode)
        except InputError as error:
            outcome = Decision(name, str(error))
        if isinstance(outcome, Typed) and isinstance(outcome.scale, Quantity):
            outcome = _without_far_codes(feature, outcome, encode)
        if isinstance(outcome, Decision):
            decisions.append(outcome)
        elif isinstance(outcome.scale, Quantity | Calendar) and not isinstance(outcome.cells, Words):
            typed[name] = outcome._replace(scale=noting_unusual(outcome.scale, feature.column, outcome.cells))
        else:
            typed[name] = outcome
    gaps = {name: _gaps(own.cells, encode) for name, own in typed.items() if drop_missing or not encode}
    kept = _complete_rows(features, gaps, drop_missing, decisions, True)
    raw = RawTable(
        {name: own.cells for name, own in typed.items()},
        tuple(one_hot),
        _with_common_mark({name: own.scale for name, own in typed.items() if own.scale}),
        missing.adding(f"{name}={code}" for name, own in typed.items() for code in own.codes),
    )
    return raw if kept.all() else raw[kept], kept


def read_as_learnt(
    features: Mapping[str, Feature], encoding: Encoding, drop_missing: bool = False, lenient: bool = False
) -> tuple[EncodedMatrix, Flags]:
    cells: dict[str, Cells] = {}
    for code in encoding.codes:
        feature = features[code.name]
        try:
            cells[code.name] = (
                _new_values(feature, code, drop_missing, lenient)
                if isinstance(code, Numbers)
                else feature.words()
            )
        except NotANumberError as error:
            as_gap = f"name it in {option('missing')}" if feature.column.in_file else "replace it with NaN"
            raise InputError(f"{error}; correct it, or {as_gap} if it is a gap.") from None
    gaps = {
        code.name: code.gaps(cells[code.name])
        for code in encoding.codes
        if drop_missing or not code.takes_gaps
    }
    kept = _complete_rows(features, gaps, drop_missing, [], False)
    raw = RawTable(cells, scales=encoding.scales, missing=encoding.missing)
    return encoding.applied(raw if kept.all() else raw[kept]), kept


def _typed(feature: Feature, encode: bool) -> Typed | Decision:
    column = feature.column
    if feature.categorical and encode:
        return Typed(feature.words())
    if encode and (ranks := feature.declared_ranks()):
        return Typed(feature.ranks(ranks), ranks)
    if encode and feature.holds_moments:
        return Typed(*feature.dates())
    try:
        values, scale = feature.numbers(yes_is_one=not encode)
    except NotANumberError as error:
        return _typed_text(feature, str(error), encode)
    if (row := feature.padded_code(values)) is not None:
        finding = f"{column.holding(row)}, a code and not a number"
        return Typed(feature.words()) if encode else for_text(column, finding)
    require_unmerged(column.name, values, column.text)
    if feature.categorical and len(np.unique(values[~np.isnan(values)])) > 2:
        warn(
            f"Column {column.name!r} is declared to hold unordered categories, but their codes are "
            f"used as measurements; {option('encode', True)} gives each a feature."
        )
    return Typed(values, scale)


def _typed_text(feature: Feature, finding: str, encode: bool) -> Typed | Decision:
    from .dates import look_like_dates  # these two here, to keep their patterns out of every start-up
    from .units import bands_in_order, unit_among

    column, words = feature.column, feature.words()
    totals = {word: count for word, count in words.totals().items() if not is_missing(word)}
    try:
        if look_like_dates(totals):
            return Typed(*feature.dates()) if encode else for_text(column, finding)
        if encode and (bands := bands_in_order(totals)):
            return Typed(feature.ranks(Ranks(bands)), Ranks(bands))
        if unit := unit_among(column.name, list(totals)):
            return Typed(*feature.numbers(unit=unit)) if encode else for_text(column, finding)
    except NotANumberError as error:
        return for_strays(column, str(error), [word for word in totals if not any(map(str.isdigit, word))])
    if strays := words_among_numbers(words):
        finding = f"{column.holding(words.among(strays[:1]).argmax())}, not a number, among numbers"
        return for_strays(column, finding, strays)
    return Typed(words) if encode else for_text(column, finding)


def _without_far_codes(feature: Feature, typed: Typed, encode: bool) -> Typed | Decision:
    values, column = typed.cells, feature.column
    assert not isinstance(values, Words)
    if feature.missing.takes_all_as_measured:
        return typed
    usual, others = far_codes(values)
    if others:
        as_gaps = option("missing", [f"{column.name}={number_text(code)}" for code in others])
        warn(
            f"Column {column.name!r} repeats {' and '.join(map(number_text, others))}, far outside its other "
            f"values. If that stands for a missing value, give {as_gaps}."
        )
    if not usual:
        return typed
    codes, coded = list(map(number_text, usual)), np.isin(values, usual)
    if not encode:
        return for_codes(column, coded.argmax(), codes)
    warn(
        f"Column {column.name!r} holds {' and '.join(codes)}, far outside its other values, which is read as "
        f"a gap. If it is a measurement, give {option('missing', [f'{column.name}='])}."
    )
    return Typed(np.where(coded, np.nan, values), typed.scale, codes)


def _new_values(feature: Feature, code: Numbers, drop_missing: bool, lenient: bool) -> Cells:
    values = feature.values_like(code)
    if not (code.seen and isinstance(code.scale, Quantity)) or feature.missing.takes_all_as_measured:
        return values
    if not (codes := new_codes(values, code.seen.low, code.seen.high)):
        return values
    coded = np.isin(values, codes)
    finding = (
        f"{feature.column.holding(coded.argmax())}, a usual code for a gap, far from the training values"
    )
    if code.takes_gaps or drop_missing:
        warn(f"{finding}, and is read as a gap.")
        return np.where(coded, np.nan, values)
    if not lenient:
        cure = f"drop such rows with {option('drop_missing', True)}, " * feature.column.in_file
        raise InputError(f"{finding}; correct it, {cure}or score it as it is with {option('lenient', True)}.")
    return values


def _with_common_mark(scales: dict[str, Scale]) -> dict[str, Scale]:
    """A column of small whole numbers shows no mark, but may one day hold 1.200."""
    marks = {scale.decimal for scale in scales.values() if isinstance(scale, Quantity)} - {None}
    if len(marks) != 1:
        return scales
    (mark,) = marks
    return {
        name: replace(scale, decimal=mark) if isinstance(scale, Quantity) else scale
        for name, scale in scales.items()
    }


def _gaps(cells: Cells, encode: bool) -> Flags:
    if isinstance(cells, Words):
        return cells.among(gaps_among(cells.distinct) if encode else {""})
    return np.isnan(cells)


def _complete_rows(
    features: Mapping[str, Feature],
    gaps: Mapping[str, Flags],
    drop: bool,
    decisions: list[Decision],
    can_encode: bool,
) -> Flags:
    """Raises the decisions that are open, with those about gaps."""
    any_column = next(iter(features.values())).column
    rows = len(any_column.rows)
    gaps = {name: gap for name, gap in gaps.items() if gap.any()}
    incomplete = np.logical_or.reduce([np.zeros(rows, dtype=bool), *gaps.values()])
    if not drop or incomplete.all():
        decisions = decisions + [
            for_gaps(features[name].column, gap, incomplete, can_encode and not drop)
            for name, gap in gaps.items()
        ]
    if decisions:
        raise refusal(decisions) if any_column.in_file else refusal_of_frame(_in_order(decisions, features))
    if gaps:
        row = incomplete.argmax()
        first = next(features[name].column for name, gap in gaps.items() if gap[row])
        warn(
            f"Dropped {incomplete.sum():,} of {rows:,} rows for a missing value, the first at "
            f"row {first.row(row)}, column {first.name!r}."
        )
    return ~incomplete


def _in_order(decisions: list[Decision], names: Iterable[str]) -> list[Decision]:
    by_name = {decision.column: decision for decision in decisions}
    return [by_name[name] for name in names if name in by_name]
