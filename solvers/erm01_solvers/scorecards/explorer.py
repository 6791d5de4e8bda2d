"""Candidates and parts, to and from the kernels.

A candidate's numbers are its columns, in rising order, and then their points; a constant has none.
A part's numbers start with the number of columns that its cards use. Then come the places of some of those
and the first place that the others may have; or the places of all, the least points and the most.
"""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from ..arrays import Indices
from ..exact_data.places import EXACT_MARGIN
from ..search.candidates import Candidate, Explored, Part
from .annealing import CHANCES_PER_STEP, anneal
from .boxes import BOUND, Boxes, empty_boxes
from .cards import COST, COUNT, HEAD, cheapest_threshold
from .cells import one_cell
from .flag_cells import all_rows
from .flag_table import LARGEST_SUBSET, FlagTable, flag_table
from .flag_walk import flag_walk
from .merged_table import Table
from .pace import amount_of
from .totals import close_error
from .walk import walk

ANNEALING_WORK, FEWEST_STEPS = 3_000_000, 16
FEW_SUBSETS = 1_000_000  # the walk itself soon reaches the good ones, so that annealing gets less
SMALL_CARD = 2
# Setting up takes several passes over each column, for each part that a call leaves. So on a long table
# a call goes on for longer than its budget.
PASSES_PER_CALL, LONGEST_CALL = 300, 400_000_000


class Kernels(NamedTuple):
    walk: Callable[..., Any]
    flag_walk: Callable[..., Any]
    anneal: Callable[..., int]


@dataclass(frozen=True)
class CardExplorer:
    table: Table
    tick: float  # the cost of a grain, in which candidates and parts count
    max_features: int
    max_points: int
    flags: FlagTable | None  # where all the columns are yes/no
    anneals: bool = True

    @classmethod
    def of(cls, table: Table, tick: float, max_features: int, max_points: int) -> Self:
        return cls(table, tick, min(max_features, len(table.order)), max_points, flag_table(table))

    @property
    def identity(self) -> tuple[Any, ...]:
        table = self.table
        limits = table.order, table.least, table.most, table.offset, table.shift
        extras = *table.group_starts[1:-1].tolist(), *table.powers[table.powers > 0].tolist()
        return self.max_features, self.tick, *limits, *extras

    @property
    def sees_every_place(self) -> bool:
        """False where totals are too long for even the close sort, so that no bound holds for exact data."""
        table, count = self.table, self.max_features
        sizes = sorted(float(np.abs(table.values[j]).max()) for j in np.flatnonzero(table.powers))
        size = self.max_points * sum(sizes[-count:])
        error = close_error(count, count * self.max_points, size, len(table.ticks))
        return bool(error * table.powers.max() < EXACT_MARGIN)

    def with_full_margins(self) -> Self:
        """It takes only the thresholds that float64 can carry."""
        return replace(self, table=self.table._replace(powers=0 * self.table.powers))

    @property
    def groups(self) -> int:
        """How many are required."""
        return len(self.table.group_starts) - 2

    @property
    def entries(self) -> int:
        """What a task's length comes to, as `Pipeline` counts it."""
        return PASSES_PER_CALL * self.max_features * len(self.table.ticks) // 20

    def better(self, best: Candidate, other: Candidate) -> Candidate:
        return min(best, other)

    def numbers_of(self, points: Indices) -> tuple[int, ...]:
        """Of a card with these points for each column. None at all, where it is not one of ours."""
        table = self.table
        columns = np.intersect1d(np.flatnonzero(points), table.order)
        points = np.sign(points[columns]) if len(columns) == 1 else points[columns]
        fits = (
            len(columns) <= self.max_features
            and set(table.group[columns].tolist()) >= set(range(self.groups))
            and (points.clip(table.least[columns], table.most[columns]) == points).all()
        )
        return (*columns.tolist(), *points.tolist()) if fits else ()

    def constant(self) -> Candidate:
        return Candidate(self.grains(min(int(self.table.ticks.sum()), 0)), (0, 0), ())

    def candidate(self, numbers: tuple[int, ...]) -> Candidate:
        table, (columns, points) = self.table, np.array(numbers, np.int64).reshape(2, -1)
        cost, _, _ = cheapest_threshold(
            table.values, table.powers, table.ticks, columns, points, table.offset, table.shift
        )
        return Candidate(cost, (len(columns), int(np.abs(points).sum())), numbers)

    def all_parts(self) -> list[Part]:
        bound = self.grains(int(np.minimum(self.table.ticks, 0).sum()))
        return [_part(bound, (size, 0)) for size in range(max(self.groups, 1), self.max_features + 1)]

    def amount_of(self, part: Part) -> int:
        return amount_of(self.table, part.numbers)

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        if (part.bound, part.numbers[0]) > (best.cost, best.size[0]):
            return Explored([], best, 0)
        card = packed(best, self.max_features)
        left, work = self.explore_by(Kernels(walk, flag_walk, anneal), part, card, budget)
        return Explored(left, unpacked(card), work)

    def explore_by(self, kernels: Kernels, part: Part, card: Indices, budget: int) -> tuple[list[Part], int]:
        """Improve `card` with these kernels. Returns the parts left, and the work."""
        size, *numbers = part.numbers
        rows, fixed = len(self.table.ticks), min(len(numbers) - 1, size)
        places, bounds = np.zeros(size + 1, np.int64), np.full(size + 1, part.bound)
        places[: fixed + 1] = numbers[: fixed + 1]
        boxes = empty_boxes(self.table, size, self.max_points)
        if fixed == size:
            boxes.least[0], boxes.most[0] = numbers[size : 2 * size], numbers[2 * size :]
        if self.flags and size <= LARGEST_SUBSET:
            cells = all_rows(self.flags, size, size - fixed)
            walk = partial(kernels.flag_walk, tuple(self.table), tuple(self.flags), tuple(cells))
        else:
            walk = partial(kernels.walk, tuple(self.table), tuple(one_cell(self.table, size)))
        depth, height, work = walk(
            tuple(boxes),
            places,
            bounds,
            fixed,
            card,
            max(budget, min(PASSES_PER_CALL * size * rows, LONGEST_CALL)),
        )
        left = _parts_left(places.tolist(), bounds.tolist(), range(fixed, depth + 1), boxes, height)
        if left and self.anneals:  # the search is a long one, and a better card will shorten it
            work += self._anneal(kernels.anneal, card, zlib.crc32(repr(part.numbers).encode()))
        return left, work + 4 * size * rows

    def _anneal(self, anneal: Callable[..., int], card: Indices, seed: int) -> int:
        table, random = self.table, np.random.default_rng(seed)
        rows = len(table.ticks)
        work = ANNEALING_WORK // (3 if math.comb(len(table.order), self.max_features) < FEW_SUBSETS else 1)
        steps = FEWEST_STEPS + work // (300 + rows * (self.max_features + 8) // 4)
        lost = (int(card[COST]) + 1 << table.shift) - int(np.minimum(table.ticks, 0).sum())
        # Chance moves a card's cost by about the root of its number of errors, times the weight of one.
        heat = math.sqrt(max(lost, 0) * float(np.abs(table.ticks).mean())) * random.random() ** 2 / 2
        return anneal(tuple(table), self.max_features, random.random((steps, CHANCES_PER_STEP)), heat, card)

    def grains(self, ticks: int) -> int:
        return (ticks - self.table.offset) >> self.table.shift


def packed(best: Candidate, max_features: int) -> Indices:
    card = np.zeros(HEAD + 2 * max_features, np.int64)
    card[: HEAD + len(best.numbers)] = best.cost, *best.size, *best.numbers
    return card


def unpacked(card: Indices) -> Candidate:
    found = card[: HEAD + 2 * card[COUNT]].tolist()
    return Candidate(found[COST], tuple(found[COUNT:HEAD]), tuple(found[HEAD:]))


def _part(bound: int, numbers: tuple[int, ...]) -> Part:
    """Small cards come first: they are few, and rule out larger ones that only tie. Then the least bound."""
    return Part(min(numbers[0], SMALL_CARD + 1), bound, numbers)


def _parts_left(places: list[int], bounds: list[int], depths: range, boxes: Boxes, height: int) -> list[Part]:
    size = len(places) - 1
    left = [_part(bounds[depth], (size, *places[:depth], places[depth] + 1)) for depth in depths]
    for box in range(height):
        numbers = (size, *places[:size], *boxes.least[box].tolist(), *boxes.most[box].tolist())
        left.append(_part(int(boxes.facts[box, BOUND]), numbers))
    return left
