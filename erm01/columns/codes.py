"""The ways in which one column of a table becomes features."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from .spelling import NO, YES
from .words import Words, folded, spells_a_gap

Cells = Floats | Words
GAP, UNSEEN, BASELINE = -1, -2, -3  # in place of a category's position


@dataclass(frozen=True)
class Code(ABC):
    name: str

    takes_words: ClassVar[bool] = True

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(self.statements)

    @property
    def statements(self) -> dict[str, str]:
        """Its features that are true or false of a row, each with its denial."""
        return {f"{self.name} is {what}": f"{self.name} is not {what}" for what in self._predicates()}

    @property
    def takes_gaps(self) -> bool:
        return True

    @abstractmethod
    def gaps(self, cells: Any) -> Flags: ...

    @abstractmethod
    def apply(self, cells: Any) -> list[np.ndarray]:
        """One array for each feature."""

    def unseen(self, cells: Any) -> Flags:
        return np.zeros(len(cells), dtype=bool)

    def _predicates(self) -> list[str]:
        return []


@dataclass(frozen=True)
class Numbers(Code):
    fill: float | None = None  # for a gap, which is otherwise an error
    flagged: bool = False  # whether a feature tells of the gap

    takes_words: ClassVar[bool] = False

    @property
    def features(self) -> tuple[str, ...]:
        return (self.name, *self.statements)

    @property
    def takes_gaps(self) -> bool:
        return self.fill is not None

    def gaps(self, cells: Floats) -> Flags:
        return np.isnan(cells)

    def apply(self, cells: Floats) -> list[np.ndarray]:
        if self.fill is None:
            return [cells]
        gaps = self.gaps(cells)
        return [np.where(gaps, self.fill, cells), *[gaps] * self.flagged]

    def _predicates(self) -> list[str]:
        return ["missing"] * self.flagged


class _Indicators(Code):
    """A feature for each of some positions, which is 1 where the row's word has that position."""

    def gaps(self, cells: Words) -> Flags:
        return self._positions(cells) == GAP

    def unseen(self, cells: Words) -> Flags:
        return self._positions(cells) == UNSEEN

    def apply(self, cells: Words) -> list[np.ndarray]:
        positions = self._positions(cells)
        return [positions == position for position in self._indicated()]

    @abstractmethod
    def _positions(self, cells: Words) -> np.ndarray: ...

    @abstractmethod
    def _indicated(self) -> list[int]: ...


@dataclass(frozen=True)
class Categories(_Indicators):
    levels: tuple[str, ...]
    pooled: bool = False  # whether all other words share a feature
    flagged: bool = False

    def _predicates(self) -> list[str]:
        own = ["rare"] * self.pooled + ["missing"] * self.flagged
        return [f'"{level}"' if level in own else level for level in self.levels] + own

    def _indicated(self) -> list[int]:
        return [*range(len(self.levels) + self.pooled), *[GAP] * self.flagged]

    def _positions(self, cells: Words) -> np.ndarray:
        exact = {level: j for j, level in enumerate(self.levels)}
        alike = {folded(level): j for level, j in exact.items()}
        other = len(self.levels) if self.pooled else UNSEEN
        return cells.mapped(
            lambda word: exact.get(word, GAP if spells_a_gap(word) else alike.get(folded(word), other))
        )


@dataclass(frozen=True)
class YesOrNo(_Indicators):
    flagged: bool = False

    def _predicates(self) -> list[str]:
        return ["yes", *["missing"] * self.flagged]

    def _indicated(self) -> list[int]:
        return [0, *[GAP] * self.flagged]

    def _positions(self, cells: Words) -> np.ndarray:
        known = dict.fromkeys((*YES, "1"), 0) | dict.fromkeys((*NO, "0"), BASELINE)
        return cells.mapped(lambda word: known.get(word.casefold(), GAP if spells_a_gap(word) else UNSEEN))


@dataclass(frozen=True)
class OneHot(_Indicators):
    """A column that was named to be encoded, in a table that is otherwise taken as it stands."""

    levels: tuple[str, ...]

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={level}" for level in self.levels)

    @property
    def takes_gaps(self) -> bool:
        return False

    def _indicated(self) -> list[int]:
        return list(range(len(self.levels)))

    def _positions(self, cells: Words) -> np.ndarray:
        known = {"": GAP} | {level: j for j, level in enumerate(self.levels)}
        return cells.mapped(lambda word: known.get(word, UNSEEN))
