"""An exact and invertible change of the long columns: offsets go, and near copies become differences."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..search.control import Control
from .columns import LongColumn, has_long_steps, long_columns
from .fineness import is_too_fine

LEAST_GAIN = 1000  # a difference must be so many times narrower than its column
SAMPLED_ROWS, MOST_FACTOR = 500, 1e10
# The tolerances keep 1% of the clearance spare. Reading floats as decimals takes 0.05%, and a change this.
MOST_GROWTH = 1.001
ENTRY_WORK = 50  # of a few passes over the table


class Difference(NamedTuple):
    """The column `target` loses `factor` times the column `source`, each in its own units."""

    target: int
    source: int
    factor: int


@dataclass(frozen=True, eq=False)
class Change:
    X: Floats
    long: list[LongColumn]
    differences: Sequence[Difference] = ()
    check: Callable[[], None] = field(default=lambda: None)  # ends a slow step that a stop has abandoned

    @classmethod
    def of(
        cls, X: Floats, signs: Indices | None = None, check: Callable[[], None] = lambda: None
    ) -> "Change | None":
        """None where the table is best searched as it stands. `check` may raise, to stop."""
        long = long_columns(X, check) if X.shape[1] > 1 else []
        if not any(map(has_long_steps, long)):
            return None
        change = cls(X, long, _differences(long, signs), check)
        has_offset = any(abs(_offset(column.whole)) > np.ptp(column.whole) / 100 for column in long)
        return change if has_offset or change.differences or change.is_too_fine else None

    @classmethod
    def unless_stopped(cls, X: Floats, signs: Indices | None, control: Control) -> "Change | None":
        """None also after a stop, when a search of the given columns ends at once."""
        if control.journal and control.journal.is_resumed:  # its states mean nothing on other columns
            return cls.of(X, signs)
        with control.until_stopped():
            return control.run_interruptibly(partial(cls.of, X, signs, control.check), ENTRY_WORK * X.size)
        return None

    @property
    def work(self) -> int:
        """Of a step such as `table`, for `Control.run_interruptibly`."""
        return ENTRY_WORK * self.X.size

    @cached_property
    def offsets_only(self) -> "Change":
        return replace(self, differences=()) if self.differences else self

    def for_one_search(self, max_features: int | None, signs: Indices) -> "Change":
        """A difference takes several columns and changes its source's coefficient. Offsets do neither."""
        if max_features and max_features < self.X.shape[1]:
            return self.offsets_only
        rules = list(self.differences_as_rules())
        is_ruled_out = len(rules) == 2 and all((signs * coef < 0).any() for coef in rules)
        is_awkward = signs[self.sources].any() or not self.keeps_clearance
        return (
            self.offsets_only if is_ruled_out or (is_awkward and not self.offsets_only.is_too_fine) else self
        )

    def ready_for_search(self, max_features: int | None, signs: Indices, control: Control) -> "Change":
        """`for_one_search`, with the slow properties worked out under the clock. Raises at a stop."""
        control.run_interruptibly(lambda: self.is_too_fine, self.work)
        main = control.run_interruptibly(partial(self.for_one_search, max_features, signs), self.work)
        control.run_interruptibly(lambda: (main.table, main.keeps_clearance), self.work)
        control.run_interruptibly(lambda: main.is_too_fine, self.work)
        return main

    def differences_as_rules(self) -> Iterator[Floats]:
        """Each both ways round, with the least whole coefficients that its units allow."""
        for target in dict.fromkeys(difference.target for difference in self.differences):
            coef = self.coefficients(np.eye(1, self.X.shape[1], target)[0])
            coef = np.round(coef / np.abs(coef[coef != 0]).min(), 9)
            yield from (coef, 0.0 - coef)

    @property
    def sources(self) -> list[int]:
        return [difference.source for difference in self.differences]

    @property
    def columns(self) -> list[int]:
        return [column.position for column in self.long]

    @cached_property
    def wholes(self) -> dict[int, Indices]:
        wholes = {column.position: _shifted(column.whole) for column in self.long}
        for target, source, factor in self.differences:
            wholes[target] = wholes[target] - factor * wholes[source]
        return {index: _shifted(whole) for index, whole in wholes.items()}

    @cached_property
    def table(self) -> Floats:
        table = self.X.copy()
        for index, whole in self.wholes.items():
            table[:, index] = whole
        return table

    @cached_property
    def recipes(self) -> Floats:
        """Row k has the multiples of the long columns, in their units, that make the k-th changed one."""
        recipes, place = np.eye(len(self.long)), self.columns.index
        for target, source, factor in self.differences:
            recipes[place(target)] -= factor * recipes[place(source)]
        return recipes

    def coefficients(self, changed: Floats) -> Floats:
        """In the caller's units, from those on the changed columns."""
        coef = changed.copy()
        coef[self.columns] = changed[self.columns] @ self.recipes / [float(c.unit) for c in self.long]
        return coef

    @cached_property
    def keeps_clearance(self) -> bool:
        """Whether no hyperplane has a lower clearance on the changed columns.

        Each long column is a constant plus multiples of changed ones. It holds where those never cancel.
        """
        if not self.differences:
            return True
        parts, changed = np.rint(np.linalg.inv(self.recipes)), self.table[:, self.columns]
        given = np.array([column.whole for column in self.long], float).T
        constant = given[0] - parts @ changed[0]
        return bool(
            (np.abs(constant) + np.abs(changed) @ np.abs(parts).T <= MOST_GROWTH * np.abs(given)).all()
        )

    @cached_property
    def is_too_fine(self) -> bool:
        """Whether the changed columns still hold data that a bound would take for rounding."""
        blurs = np.abs(self.recipes) @ [column.blur for column in self.long]
        return is_too_fine(list(self.wholes.values()), blurs.tolist(), self.check)


def _offset(whole: Indices) -> int:
    """The value nearest to 0, so that a value's size is the offset's plus the rest's."""
    return int(np.clip(0, whole.min(), whole.max()))


def _shifted(whole: Indices) -> Indices:
    return whole - _offset(whole)


def _differences(long: list[LongColumn], signs: Indices | None) -> list[Difference]:
    """Only proposals, from a sample. A target keeps its coefficient, so columns with signs come first."""
    reach, sample = {}, {}
    for index, whole, *_ in long:
        offset = _offset(whole)
        reach[index] = float(max(whole.max() - offset, offset - whole.min()))
        sample[index] = whole[:: len(whole) // SAMPLED_ROWS + 1] - offset
    targets = sorted(sample, key=lambda index: (signs is None or not signs[index], -index))
    found: list[Difference] = []
    for together in (False, False, True):
        for target in targets:
            if (spread := _spread(sample[target])) < LEAST_GAIN:
                continue
            sources = {j: own for j, own in sample.items() if j != target and _spread(own)}
            for factors in _factors(sample[target], sources, together):
                most = reach[target] + sum(abs(factor) * reach[j] for j, factor in factors.items())
                rest = sample[target] - sum(factor * sample[j] for j, factor in factors.items())
                if most < 2**62 and LEAST_GAIN * _spread(rest) < spread:
                    sample[target], reach[target] = rest, most
                    found += [Difference(target, j, factor) for j, factor in factors.items() if factor]
                    break
    return found


def _spread(whole: Indices) -> float:
    """Of the bulk, so that a few rows with a missing time hide nothing."""
    low, high = np.sort(whole)[[len(whole) // 8, -1 - len(whole) // 8]].tolist()
    return float(high - low)


def _factors(target: Indices, sources: dict[int, Indices], together: bool) -> Iterator[dict[int, int]]:
    """Whole multiples of one source, or of all `together`, that may explain the target."""
    moves = np.diff(target).astype(float)
    if not together:
        for j, source in sources.items():
            own = np.diff(source)
            if 0.5 < abs(factor := float(np.median(moves[own != 0] / own[own != 0]))) < MOST_FACTOR:
                yield {j: round(factor)}
    elif 1 < len(sources) < len(moves):
        design, kept = np.diff(list(sources.values())).T.astype(float), np.ones(len(moves), bool)
        for _ in range(4):  # each fit leaves out the rows that the last one missed most
            fitted = np.linalg.lstsq(design[kept], moves[kept], rcond=1e-4)[0]
            if np.abs(fitted).max() < MOST_FACTOR:
                yield dict(zip(sources, map(round, fitted.tolist()), strict=True))
            kept = (miss := np.abs(moves - design @ fitted)) <= np.median(miss)
