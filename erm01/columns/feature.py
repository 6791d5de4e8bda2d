"""One feature's cells, as each type of column reads them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from erm01_solvers.arrays import Floats

from ..errors import InputError
from ..wording import listed
from .cells import Column, joined
from .codes import Numbers
from .conventions import Conventions
from .missing_codes import MissingCodes
from .numbers import UNTRAINED, NotANumberError, Trained, padded_code, read_numbers, yes_or_no
from .scales import PERCENT, Calendar, Quantity, Ranks
from .spelling import currency, plain_number
from .words import Words, category, folded, spells_a_gap


@dataclass(frozen=True, eq=False)
class Feature:
    """One column, which goes on in a second file where the unlabelled rows have their own."""

    pieces: Sequence[tuple[Column, Conventions]]
    missing: MissingCodes  # its own

    @cached_property
    def column(self) -> Column:
        return joined([column for column, _ in self.pieces])

    @property
    def categorical(self) -> bool:
        return any(column.categorical for column, _ in self.pieces)

    @property
    def holds_moments(self) -> bool:
        return any(column.moments is not None for column, _ in self.pieces)

    def words(self) -> Words:
        return Words.of(self.column.text().tolist(), self.missing)

    def values_like(self, code: Numbers) -> Floats:
        scale, seen = code.scale, code.seen
        if isinstance(scale, Ranks):
            return self.ranks(scale)
        if isinstance(scale, Calendar):
            return self.dates(scale)[0]
        in_words = scale.unit and scale.unit != PERCENT and not currency(f"1{scale.unit}")
        is_flag = not seen or 0 <= seen.low <= seen.high <= 1
        return self.numbers(is_flag, scale.unit if in_words else None, Trained(scale, seen))[0]

    def numbers(
        self, yes_is_one: bool = False, unit: str | None = None, trained: Trained = UNTRAINED
    ) -> tuple[Floats, Quantity]:
        """`unit` is one in words, which the cells may have."""
        parts, scales = [], []
        for column, conventions in self.pieces:
            digits = self._without(unit, column) if unit else column
            try:
                values, scale = read_numbers(digits, conventions, self.missing, trained)
            except NotANumberError:
                if not yes_is_one or (flags := yes_or_no(column, self.missing)) is None:
                    raise
                values, scale = flags, Quantity(unit="")
            if (infinite := np.isinf(values)).any():
                finding = column.holding(infinite.argmax())
                raise InputError(f"{finding}, which is infinite; replace it or drop the row.")
            parts.append(values)
            scales.append(scale)
        values = parts[0] if len(parts) == 1 else np.concatenate(parts)
        units = sorted({own for own in (unit, *(scale.unit for scale in scales)) if own})
        if len(units) > 1:
            raise InputError(
                f"Column {self.column.name!r} mixes the units {listed(units)}; convert it to one."
            )
        if units == [PERCENT] and any(
            not scale.unit and (np.abs(part) > 1).any() for part, scale in zip(parts, scales, strict=True)
        ):
            raise InputError(f"Column {self.column.name!r} has % in one file only; write it in both.")
        return values, replace(scales[0], unit="".join(units))

    def _without(self, unit: str, column: Column) -> Column:
        from .units import without_unit  # here, to keep it out of every start-up

        return without_unit(column, unit, self.missing)

    def padded_code(self, values: Floats) -> int | None:
        start = 0
        for column, _ in self.pieces:
            if (row := padded_code(column, values[start : start + len(column.rows)])) is not None:
                return start + row
            start += len(column.rows)
        return None

    def dates(self, trained: Calendar | None = None) -> tuple[Floats, Calendar]:
        from .dates import read_dates  # here, to keep it out of every start-up

        return read_dates(self.column, self.pieces[0][1], self.missing, trained)

    def declared_ranks(self) -> Ranks | None:
        """None also for numbers in their natural order, which say more than their ranks."""
        declared = next((column.levels for column, _ in self.pieces if column.levels), ())
        levels = tuple(
            word for word in dict.fromkeys(map(category, declared)) if word and word not in self.missing
        )
        values = [value for level in levels if (value := plain_number(level)) is not None]
        is_natural = len(values) == len(levels) and values == sorted(set(values))
        return None if is_natural else Ranks(levels)

    def ranks(self, scale: Ranks) -> Floats:
        words = self.words()
        exact = {level: float(rank) for rank, level in enumerate(scale.levels)}
        alike = {folded(level): rank for level, rank in exact.items()}
        values = words.mapped(
            lambda word: exact.get(word, np.nan if spells_a_gap(word) else alike.get(folded(word), -1.0))
        )
        if (unknown := values < 0).any():
            raise NotANumberError(
                f"{self.column.holding(unknown.argmax())}, which has no place among {listed(scale.levels)}"
            )
        return values


def features_of(
    names: Iterable[str], tables: Sequence[tuple[Conventions, Sequence[Column]]], missing: MissingCodes
) -> dict[str, Feature]:
    """Each table has its columns in the order of the names."""
    pieces = zip(*([(column, own) for column in columns] for own, columns in tables), strict=True)
    return {name: Feature(own, missing.of(name)) for name, own in zip(names, pieces, strict=True)}
