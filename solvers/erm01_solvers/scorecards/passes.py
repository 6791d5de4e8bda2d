"""Passes over all the cards that prove a lower bound, in far less work than the search for the best."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, islice
from math import comb
from typing import Protocol

import numpy as np

from ..search.candidates import Candidate, CandidateSearch
from ..search.pipeline import Pipeline
from .blocks import Blocks, blocks_of, least_block_bound
from .explorer import CardExplorer
from .flag_table import FlagTable
from .pace import Pace

LEVELS = 64, 32, 16, 10, 8, 6, 5, 4, 3  # of a block's codes
MORE_BLOCKS = 1.1  # times those of the pass before, or the bound would be much the same
MOST_CELLS, ROWS_PER_CELL = 8192, 2  # finer cells fit the rows too well to bound anything
TASK_WORK = 20_000_000
TRIAL_WORK = 20_000_000  # before a pass's own pace means anything


class Pass(Protocol):
    work: int

    @property
    def is_open(self) -> bool: ...

    @property
    def floor(self) -> int:
        """Once it is no longer open, no card costs fewer grains. Until then, it can only fall."""
        ...

    def work_left(self) -> float: ...

    def step(self) -> None: ...


def passes(explorer: CardExplorer, search: CandidateSearch, aim: int) -> Iterator[Pass]:
    """The cheapest first. The last one shows that no card costs less than `aim`, or finds the best."""
    flags, size, rows = explorer.flags, explorer.max_features, len(explorer.table.ticks)
    fewest = size - 1.0
    for levels in LEVELS if flags and size > 1 else ():
        if flags and levels ** (size - 1) <= min(rows // ROWS_PER_CELL, MOST_CELLS):
            making = partial(blocks_of, flags.of_place, levels)
            blocks = search.control.run_interruptibly(making, 6 * flags.of_place.size)
            if len(blocks.ends) >= fewest:
                fewest = MORE_BLOCKS * len(blocks.ends)
                yield BlockPass(explorer, flags, blocks, search.pipeline)
    yield AimedPass(explorer, search, aim)


class BlockPass:
    def __init__(self, explorer: CardExplorer, flags: FlagTable, blocks: Blocks, pipeline: Pipeline) -> None:
        size, (rows, vectors) = explorer.max_features - 1, flags.of_row.shape
        self._explorer, self._pipeline = explorer, pipeline
        self._bound = partial(least_block_bound, *blocks, flags.of_row, explorer.table.ticks)
        self._sets = combinations(range(len(blocks.ends)), size)
        self._set_work = 100 + (rows + 3 * blocks.levels**size) * (3 + vectors // (size + 1))
        self._left, self._least, self.work = comb(len(blocks.ends), size), 0, 6 * flags.of_place.size
        self._is_begun = self._is_tried = False

    @property
    def is_open(self) -> bool:
        return self._left > 0

    @property
    def floor(self) -> int:
        return self._explorer.grains(self._least)

    def work_left(self) -> float:
        return min(self._left * self._set_work, 10**200)

    def step(self) -> None:
        """The first task goes alone. It has the most telling items, so it shows about what all would."""
        while (
            self._pipeline.has_capacity
            and (self._is_tried or not self._is_begun)
            and (sets := [*islice(self._sets, 1 + TASK_WORK // self._set_work)])
        ):
            self._is_begun = True
            self._pipeline.submit(partial(self._bound, np.array(sets)), partial(self._merge, len(sets)))
        self._pipeline.merge_oldest()

    def _merge(self, count: int, least: int) -> None:
        self._left, self._least = self._left - count, min(self._least, least)
        self.work, self._is_tried = self.work + count * self._set_work, True


class AimedPass(CandidateSearch):
    """The search itself, as if a card that costs `aim` were known. It then drops far more."""

    def __init__(self, explorer: CardExplorer, search: CandidateSearch, aim: int) -> None:
        plain, parts = replace(explorer, anneals=False), explorer.all_parts()
        super().__init__(plain, Candidate(aim, (0, 0), ()), parts, search.control, search.pipeline)
        self._search, self._pace = search, Pace(self, explorer.amount_of)

    @property
    def floor(self) -> int:
        return self.best.cost

    def work_left(self) -> float:
        return self._pace.work_left(self.work) if self.is_open and self.work > TRIAL_WORK else 0

    def step(self) -> None:
        self._run_on(self.pipeline)
        if self.best.numbers:
            self._search.best = min(self._search.best, self.best)
