"""The ways in which one column of a table becomes features."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from .scales import Quantity, Scale
from .spelling import NO, YES
from .words import WHOLE_NUMBER, Words, digest, folded, spells_a_gap, whole

Cells = Floats | Words
GAP, UNSEEN, BASELINE = -1, -2, -3  # in place of a category's position


@dataclass(frozen=True)
class Seen:
    """What the training rows held, to which new rows are compared. Each row counts once."""

    rows: int
    gaps: int
    novel: int = 0  # rows whose category the model would not know from the other rows
    low: float = 0.0
    high: float = 0.0

    @property
    def largest(self) -> float:
        return max(-self.low, self.high)


@dataclass(frozen=True)
class Code(ABC):
    name: str
    seen: Seen | None = field(default=None, kw_only=True, compare=False)

    takes_words: ClassVar[bool] = True

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(self.statements)

    @property
    def value_features(self) -> tuple[str, ...]:
        """A category's features, without those for its gaps and its rare words."""
        return self.features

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
    """Any ordered column: its scale tells which."""

    fill: float | None = None  # for a gap, which is otherwise an error
    flagged: bool = False  # whether a feature tells of the gap
    scale: Scale = Quantity()  # noqa: RUF009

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
    width: int = 0  # of its codes, where zeros pad them all to one
    # The digests of the words that were pooled, where they are known.
    rare: tuple[int, ...] | None = field(default=None, compare=False, repr=False)

    @property
    def value_features(self) -> tuple[str, ...]:
        return self.features[: len(self.levels) or None]

    def unseen(self, cells: Words) -> Flags:
        if self.rare is None:
            return super().unseen(cells)
        known, spelled = set(self.rare), _as_in_training(dict.fromkeys(self.levels), self.width)
        is_new = cells.mapped(lambda word: digest(spelled(word)) not in known and digest(word) not in known)
        return is_new & (self._positions(cells) == len(self.levels))

    def _predicates(self) -> list[str]:
        own = ["rare"] * self.pooled + ["missing"] * self.flagged
        return [f'"{level}"' if level in own else level for level in self.levels] + own

    def _indicated(self) -> list[int]:
        return [*range(len(self.levels) + self.pooled), *[GAP] * self.flagged]

    def _positions(self, cells: Words) -> np.ndarray:
        exact = {level: j for j, level in enumerate(self.levels)}
        alike = {folded(level): j for level, j in exact.items()}
        other = len(self.levels) if self.pooled else UNSEEN
        spelled = _as_in_training(exact, self.width)
        return cells.mapped(
            lambda word: exact.get(
                word, GAP if spells_a_gap(word) else alike.get(folded(spelled(word)), other)
            )
        )


@dataclass(frozen=True)
class YesOrNo(_Indicators):
    flagged: bool = False

    @property
    def value_features(self) -> tuple[str, ...]:
        return self.features[:1]

    def _predicates(self) -> list[str]:
        return ["yes", *["missing"] * self.flagged]

    def _indicated(self) -> list[int]:
        return [0, *[GAP] * self.flagged]

    def _positions(self, cells: Words) -> np.ndarray:
        known = dict.fromkeys((*YES, "1"), 0) | dict.fromkeys((*NO, "0"), BASELINE)
        return cells.mapped(
            lambda word: known.get(whole(word).casefold(), GAP if spells_a_gap(word) else UNSEEN)
        )


@dataclass(frozen=True)
class OneHot(_Indicators):
    """A column that was named to be encoded, in a table that is otherwise taken as it stands."""

    levels: tuple[str, ...]
    width: int = 0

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
        spelled = _as_in_training(known, self.width)
        return cells.mapped(lambda word: known.get(spelled(word), UNSEEN))


def _as_in_training(levels: Mapping[str, Any], width: int) -> Callable[[str], str]:
    """Undoes what a detour through numbers does to a code: 9 comes back as 9.0, and 01007 as 1007."""
    zeros_count = any(map(WHOLE_NUMBER.fullmatch, levels))  # as in the diagnoses 250.0 and 250.00

    def spelled(word: str) -> str:
        if word in levels:
            return word
        word = word if zeros_count else whole(word)
        return word.zfill(width) if word.isdigit() else word

    return spelled
