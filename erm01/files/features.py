"""Feature columns as a raw table: numbers, yes/no, and categories."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..columns.cells import joined
from ..columns.codes import Cells
from ..columns.encoding import EncodedMatrix, Encoding, RawTable
from ..columns.learning import words_among_numbers
from ..columns.long_integers import require_unmerged
from ..columns.missing_codes import MissingCodes
from ..columns.words import Words, gaps_among
from ..errors import InputError, warn
from ..wording import option
from .decisions import Decision, for_gaps, for_strays, for_text, refusal
from .numbers import NotANumberError, NumberReader, yes_or_no
from .table import Column, Table


class Feature(NamedTuple):
    """One column, which goes on in a second file where the unlabelled rows have their own."""

    pieces: Sequence[tuple[Column, NumberReader]]
    missing: MissingCodes

    @property
    def column(self) -> Column:
        return joined([column for column, _ in self.pieces])

    def words(self) -> Words:
        return Words.of(self.column.text().tolist(), self.missing)

    def numbers(self, yes_is_one: bool = True) -> Floats:
        return np.concatenate([self._numbers(*piece, yes_is_one) for piece in self.pieces])

    def _numbers(self, column: Column, reader: NumberReader, yes_is_one: bool) -> Floats:
        try:
            values = reader.read(column)
        except NotANumberError:
            if yes_is_one and (flags := yes_or_no(column, self.missing)) is not None:
                return flags
            raise
        if (infinite := np.isinf(values)).any():
            raise InputError(
                f"{column.holding(infinite.argmax())}, which is infinite; replace it or drop the row."
            )
        return values


def features_of(
    names: Iterable[str],
    files: Sequence[tuple[Table, Sequence[Column]]],
    decimal: str | None,
    missing: MissingCodes,
) -> dict[str, Feature]:
    """Each file has its columns in the order of the names."""
    readers = [NumberReader(table, decimal, missing) for table, _ in files]
    pieces = zip(*(columns for _, columns in files), strict=True)
    return {
        name: Feature(list(zip(columns, readers, strict=True)), missing)
        for name, columns in zip(names, pieces, strict=True)
    }


def read_to_learn(
    features: Mapping[str, Feature], one_hot: Sequence[str], encode: bool, drop_missing: bool
) -> tuple[RawTable, Flags]:
    """The table, and which of the file's rows are in it. One error tells of every column that stops it."""
    cells: dict[str, Cells] = {}
    decisions = []
    for name, feature in features.items():
        outcome = feature.words() if name in one_hot else _cells(feature, encode)
        if isinstance(outcome, Decision):
            decisions.append(outcome)
        else:
            cells[name] = outcome
    gaps = {name: _gaps(values, encode) for name, values in cells.items()}
    kept = _complete_rows(features, gaps if drop_missing or not encode else {}, drop_missing, decisions, True)
    raw = RawTable(cells, tuple(one_hot))
    return raw if kept.all() else raw[kept], kept


def read_as_learnt(
    features: Mapping[str, Feature], encoding: Encoding, drop_missing: bool
) -> tuple[EncodedMatrix, Flags]:
    cells: dict[str, Cells] = {}
    for code in encoding.codes:
        feature = features[code.name]
        try:
            cells[code.name] = feature.words() if code.takes_words else feature.numbers()
        except NotANumberError as error:
            raise InputError(
                f"{error}; correct it, or name it in {option('missing')} if it is a gap."
            ) from None
    gaps = {
        code.name: code.gaps(cells[code.name])
        for code in encoding.codes
        if drop_missing or not code.takes_gaps
    }
    kept = _complete_rows(features, gaps, drop_missing, [], False)
    return encoding.apply_to_new(RawTable(cells)[kept]), kept


def _cells(feature: Feature, encode: bool) -> Cells | Decision:
    categorical = any(column.categorical for column, _ in feature.pieces)
    if categorical and encode:
        return feature.words()
    try:
        values = feature.numbers(yes_is_one=not encode)
        require_unmerged(feature.pieces[0][0].name, values, lambda: feature.column.text())
    except NotANumberError as error:
        words = feature.words()
        if strays := words_among_numbers(words):
            return for_strays(feature.column, words.among(strays[:1]).argmax(), strays)
        return words if encode else for_text(feature.column.name, str(error))
    except InputError as error:
        return Decision(feature.column.name, str(error))
    if categorical and len(np.unique(values[~np.isnan(values)])) > 2:
        warn(
            f"The file declares column {feature.column.name!r} to hold categories, but their codes are "
            f"used as measurements; {option('encode', True)} gives each a feature."
        )
    return values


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
    rows = sum(len(column.rows) for column, _ in next(iter(features.values())).pieces)
    gaps = {name: gap for name, gap in gaps.items() if gap.any()}
    incomplete = np.logical_or.reduce([np.zeros(rows, dtype=bool), *gaps.values()])
    if not drop or incomplete.all():
        decisions = decisions + [
            for_gaps(features[name].column, gap, incomplete, can_encode and not drop)
            for name, gap in gaps.items()
        ]
    if decisions:
        raise refusal(decisions)
    if gaps:
        row = incomplete.argmax()
        first = next(features[name].column for name, gap in gaps.items() if gap[row])
        warn(
            f"Dropped {incomplete.sum():,} of {rows:,} rows for a missing value, the first at "
            f"row {first.row(row)}, column {first.name!r}."
        )
    return ~incomplete
