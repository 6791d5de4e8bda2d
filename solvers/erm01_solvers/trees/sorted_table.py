"""All that a search for a tree reads, prepared once from X and the costs."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..arrays import Floats, Indices
from ..goals.goal import Goal
from ..goals.prices import row_costs
from ..preparing.equal_rows import first_equal_rows
from ..search.control import Control
from ..search.pipeline import Pipeline
from ..sweep import as_ticks
from ..tolerances import COST_ROUNDING
from .chains import Chains, restricted
from .sorting import Sorted, sorted_columns
from .stumps import best_stumps
from .triple_sums import FlagRows
from .triples import MOST_WORK, suits_triples, work_to_read

BLOCK_ENTRIES = 200_000


@dataclass(frozen=True, eq=False)
class Table:
    chains: Chains
    origins: Indices  # for each chain, twice its column, plus 1 if it falls
    stumps: Indices  # for each chain, the cost and the level of its best stump
    roots: Indices  # the chains, with the best stumps first
    rows: int  # those that are left once equal ones are merged
    tick: float
    gain: int  # the cost of calling every row rightly; a tree costs this plus its loss
    # Added to the loss for each split. It is more than rounding can put between two equal trees, so the
    # one with fewer leaves wins; and far less than the gap that `optimal` allows.
    split_cost: int

    @cached_property
    def triples_work(self) -> int:
        """Of a pass of `triples`, or 0 where the table does not suit that."""
        if not suits_triples(self.chains):
            return 0
        work = self.flag_rows.plan()[1] + work_to_read(len(self.roots))
        return work if work <= MOST_WORK else 0

    @cached_property
    def flag_rows(self) -> FlagRows:
        return FlagRows.of(self.chains)


def prepared(X: Floats, cost: Floats, control: Control) -> Table:
    blocks = _sorted_blocks(X, control)
    return control.run_interruptibly(partial(_costed, blocks, X, cost), 10 * X.size)


def priced_table(X: Floats, goal: Goal, rates: Floats, control: Control) -> tuple[Table, Indices]:
    """With priced costs and no charge for a split; and the gain and the load of each of its rows."""
    blocks = _sorted_blocks(X, control)

    def joined() -> tuple[Table, Indices]:
        sums = _merged(blocks, X, np.column_stack([goal.gain.values, goal.load.values]))
        return _joined(blocks, row_costs(rates, *sums.T), 1, 0), sums

    return control.run_interruptibly(joined, 10 * X.size)


def _sorted_blocks(X: Floats, control: Control) -> list[Sorted]:
    blocks: list[Sorted] = []
    step = max(BLOCK_ENTRIES // len(X), 1)
    with Pipeline(control.threads if X.size > 2 * BLOCK_ENTRIES else 1, control, X.size) as pipeline:
        for first in range(0, X.shape[1], step):
            control.check()
            pipeline.make_room()
            pipeline.submit(partial(sorted_columns, X[:, first : first + step]), blocks.append)
        pipeline.merge_all()
    return blocks


def _merged(blocks: list[Sorted], X: Floats, ticks: Indices) -> Indices:
    """No tree parts equal rows, so the first of them stands for all."""
    # A chain leaves out one value of its column. With n - 1 others, no two rows are equal.
    if any(block.levels.max(initial=-1) == len(X) - 2 for block in blocks):
        return ticks
    merged = np.zeros_like(ticks)
    np.add.at(merged, first_equal_rows(X), ticks)
    return merged


def _costed(blocks: list[Sorted], X: Floats, cost: Floats) -> Table:
    ticks, tick = as_ticks(cost)
    # A tree worth having loses no more than a constant does, and each row's ticks err by less than 1.
    negative = int(np.minimum(ticks, 0).sum())
    constant_loss = min(int(ticks.sum()) - negative, -negative)
    split_cost = 1 + int(COST_ROUNDING * constant_loss) + int(np.count_nonzero(ticks * tick != cost))
    return _joined(blocks, _merged(blocks, X, ticks), tick, split_cost)


def _joined(blocks: list[Sorted], merged: Indices, tick: float, split_cost: int) -> Table:
    lengths, rows, levels = map(np.concatenate, zip(*blocks, strict=True))
    blocks.clear()
    origins = lengths.nonzero()[0]
    chains = restricted(np.append(0, lengths[origins].cumsum()), rows, levels, merged)
    stumps = best_stumps(*chains)
    roots, gain = stumps[:, 0].argsort(kind="stable"), int(np.minimum(merged, 0).sum())
    return Table(chains, origins, stumps, roots, int(np.count_nonzero(merged)), tick, gain, split_cost)
