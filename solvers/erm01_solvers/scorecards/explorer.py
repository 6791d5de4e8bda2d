"""Candidates and parts, to and from the kernels.

A candidate's numbers are its columns, in rising order, and then their points; a constant has none.
A part's numbers start with the number of columns that its cards use. Then come the places of some of those
and the first place that the others may have; or the places of all, the least points and the most.
"""

import math
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Indices
from ..search.candidates import Candidate, Explored, Part
from .annealing import CHANCES_PER_STEP, anneal
from .boxes import BOUND, Boxes, empty_boxes
from .cards import COST, COUNT, HEAD, cheapest_threshold
from .cells import one_cell
from .merged_table import Table
from .walk import walk

ANNEALING_WORK, FEWEST_STEPS = 3_000_000, 16
SMALL_CARD = 2
# Setting up takes several passes over each column, for each part that a call leaves. So on a long table
# a call goes on for longer than its budget.
PASSES_PER_CALL, LONGEST_CALL = 300, 400_000_000


@dataclass(frozen=True)
class CardExplorer:
    table: Table
    tick: float  # the cost of a grain, in which candidates and parts count
    max_features: int
    max_points: int

    @property
    def identity(self) -> tuple[Any, ...]:
        table = self.table
        return self.max_features, self.tick, table.order, table.least, table.most, table.offset, table.shift

    def constant(self) -> Candidate:
        return Candidate(self._grains(min(int(self.table.ticks.sum()), 0)), (0, 0), ())

    def candidate(self, numbers: tuple[int, ...]) -> Candidate:
        table, (columns, points) = self.table, np.array(numbers, np.int64).reshape(2, -1)
        cost, _, _ = cheapest_threshold(table.values, table.ticks, columns, points, table.offset, table.shift)
        return Candidate(cost, (len(columns), int(np.abs(points).sum())), numbers)

    def all_parts(self) -> list[Part]:
        bound = self._grains(int(np.minimum(self.table.ticks, 0).sum()))
        return [_part(bound, (size, 0)) for size in range(1, self.max_features + 1)]

    def explore(self, part: Part, best: Candidate, budget: int) -> Explored:
        size, *numbers = part.numbers
        if (part.bound, size) > (best.cost, best.size[0]):
            return Explored([], best, 0)
        rows, fixed = len(self.table.ticks), min(len(numbers) - 1, size)
        places, bounds = np.zeros(size + 1, np.int64), np.full(size + 1, part.bound)
        places[: fixed + 1] = numbers[: fixed + 1]
        boxes = empty_boxes(size, rows, self.max_points)
        if fixed == size:
            boxes.least[0], boxes.most[0] = numbers[size : 2 * size], numbers[2 * size :]
        card = np.zeros(HEAD + 2 * self.max_features, np.int64)
        card[: HEAD + len(best.numbers)] = best.cost, *best.size, *best.numbers
        depth, height, work = walk(
            tuple(self.table),
            tuple(one_cell(self.table, size)),
            tuple(boxes),
            places,
            bounds,
            fixed,
            card,
            max(budget, min(PASSES_PER_CALL * size * rows, LONGEST_CALL)),
        )
        left = _parts_left(places.tolist(), bounds.tolist(), range(fixed, depth + 1), boxes, height)
        if left:  # the search is a long one, and a better card will shorten it
            work += self._anneal(card, zlib.crc32(repr(part.numbers).encode()))
        found = card[: HEAD + 2 * card[COUNT]].tolist()
        return Explored(
            left,
            Candidate(found[COST], tuple(found[COUNT:HEAD]), tuple(found[HEAD:])),
            work + 4 * size * rows,
        )

    def _anneal(self, card: Indices, seed: int) -> int:
        table, random = self.table, np.random.default_rng(seed)
        rows = len(table.ticks)
        steps = FEWEST_STEPS + ANNEALING_WORK // (300 + rows * (self.max_features + 8) // 4)
        lost = (int(card[COST]) + 1 << table.shift) - int(np.minimum(table.ticks, 0).sum())
        # Chance moves a card's cost by about the root of its number of errors, times the weight of one.
        heat = math.sqrt(max(lost, 0) * float(np.abs(table.ticks).mean())) * random.random() ** 2 / 2
        return anneal(tuple(table), self.max_features, random.random((steps, CHANCES_PER_STEP)), heat, card)

    def _grains(self, ticks: int) -> int:
        return (ticks - self.table.offset) >> self.table.shift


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
