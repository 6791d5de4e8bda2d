"""A table before its encoding, the encoding, and the two together."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from erm01_solvers.arrays import Floats

from ..disk.limits import check_shape
from ..errors import InputError
from .codes import Cells, Code, Numbers, OneHot
from .frames import require_distinct
from .inputs import NamedMatrix
from .label import PositiveLabel
from .missing_codes import MissingCodes
from .scales import Scale
from .words import Words


@dataclass(frozen=True, eq=False)
class RawTable:
    cells: Mapping[str, Cells]
    unpooled: Collection[str] = ()  # the columns in which every category gets a feature
    scales: Mapping[str, Scale] = field(default_factory=dict)  # of the ordered columns
    missing: MissingCodes = MissingCodes()  # those that were read as gaps  # noqa: RUF009

    def __len__(self) -> int:
        return len(next(iter(self.cells.values())))

    def __getitem__(self, rows: Any) -> "RawTable":
        return replace(self, cells={name: cells[rows] for name, cells in self.cells.items()})

    def without(self, missing: MissingCodes) -> "RawTable":
        """With gaps for these codes too."""
        cells = {
            name: own.without(missing.of(name)) if isinstance(own, Words) else missing.of(name).blanked(own)
            for name, own in self.cells.items()
        }
        return replace(self, cells=cells)


@dataclass(frozen=True)
class Encoding:
    codes: tuple[Code, ...]  # one for each of the table's columns
    missing: MissingCodes = MissingCodes()  # noqa: RUF009

    @classmethod
    def of_one_hot(cls, features: Sequence[str], one_hot: Mapping[str, Sequence[str]]) -> "Encoding":
        """The features that come from none of the encoded columns are columns themselves."""
        encoded = [OneHot(name, tuple(levels)) for name, levels in one_hot.items()]
        sources = {feature: code for code in encoded for feature in code.features}
        return cls(tuple(dict.fromkeys(sources.get(name, Numbers(name)) for name in features)))

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(feature for code in self.codes for feature in code.features)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(code.name for code in self.codes)

    @property
    def given_columns(self) -> tuple[str, ...]:
        """What a position counts. One-hot columns alone reach the caller as a matrix of their features."""
        return self.columns if self.one_hot is None else self.features

    @property
    def one_hot(self) -> dict[str, tuple[str, ...]] | None:
        """The categories of each one-hot column, if it does nothing else to the table."""
        levels = {code.name: code.levels for code in self.codes if isinstance(code, OneHot)}
        is_plain = all(code.name in levels or not code.takes_gaps for code in self.codes)
        return levels if is_plain and not self.missing else None

    @property
    def scales(self) -> dict[str, Scale]:
        return {code.name: code.scale for code in self.codes if isinstance(code, Numbers)}

    @property
    def statements(self) -> dict[str, str]:
        return {feature: denial for code in self.codes for feature, denial in code.statements.items()}

    @property
    def fills_gaps(self) -> bool:
        return all(code.takes_gaps for code in self.codes)

    def needed_for(self, features: Collection[str]) -> "Encoding":
        return replace(self, codes=tuple(code for code in self.codes if set(code.features) & set(features)))

    def apply(self, raw: RawTable) -> Floats:
        check_shape(len(raw), len(self.features))
        require_distinct(self.features)
        columns = []
        for code in self.codes:
            cells = raw.cells[code.name]
            if not code.takes_gaps and (gaps := code.gaps(cells)).any():
                raise InputError(f"X, row {gaps.argmax()}, column {code.name!r} is missing; fill it in.")
            columns += code.apply(cells)
        return np.stack(columns, axis=1, dtype=np.float64)

    def applied(self, raw: RawTable) -> "EncodedMatrix":
        return EncodedMatrix(self.apply(raw), self.features, self, raw)


@dataclass(frozen=True, eq=False)
class EncodedMatrix(NamedMatrix):
    """It remembers its table, so that a classifier can keep the encoding, and a fold learn its own."""

    encoding: Encoding
    raw: RawTable
    label: PositiveLabel | None = None  # of the file that the rows are from
