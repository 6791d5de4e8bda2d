"""A first look at many roots of depth 2 for the price of one, so that the bound rises early.

One pass over the table solves eight cuts. Spent on one or two cuts of each chain, it leaves spans that
already hold about two thirds of the rows on their outer sides.
"""

import numpy as np

from ..arrays import Indices
from ..compiling.simd import WIDTH
from .numbers import Numbers
from .sorted_table import Table
from .two_levels import CHAIN, HIGH, LOW, PROBES, SPAN_FIELDS

# With less, the search is over in a moment, or the calls for single passes would slow it.
LEAST_WORK, LEAST_ENTRIES = 30_000_000, 100_000
NEXT_PROBES = 2  # in each third, which makes the nine pieces that one pass for a single root gives


def is_worth_first_cuts(table: Table) -> bool:
    entries = len(table.chains.rows)
    return entries >= LEAST_ENTRIES and entries * len(table.roots) >= LEAST_WORK


def spans_for_one_pass(table: Table, first: int, end: int) -> Indices:
    """The whole chains of as many of these roots as fit, from the first on."""
    chains, starts, levels = (
        table.roots[first : min(first + WIDTH, end)],
        table.chains.starts,
        table.chains.levels,
    )
    spans = np.zeros((len(chains), SPAN_FIELDS), np.int64)
    spans[:, CHAIN], spans[:, LOW], spans[:, HIGH] = chains, starts[chains], starts[chains + 1]
    has_one_cut = levels.take(spans[:, LOW], mode="clip") == levels.take(spans[:, HIGH] - 1, mode="clip")
    is_short = 3 * (spans[:, HIGH] - spans[:, LOW]) < table.rows  # it is cut at its end
    spans[:, PROBES] = np.where(has_one_cut | is_short, 1, 2)
    return spans[spans[:, PROBES].cumsum() <= WIDTH]


def with_few_probes(spans: Numbers) -> Numbers:
    """The kernel's guess of how many cuts a span needs is too high for such wide ones."""
    fields = np.array(spans, np.int64).reshape(-1, SPAN_FIELDS)
    fields[:, PROBES] = fields[:, PROBES].clip(max=NEXT_PROBES)
    return tuple(fields.ravel().tolist())
