"""Groups of columns, each of which must have points on a card. Their places come first, group by group."""

from ..arrays import Indices
from ..compiling.jit import subroutine
from .merged_table import Table


@subroutine
def place_range(table: Table, places: Indices, depth: int, size: int) -> tuple[int, int]:
    """The first place that may follow `places[:depth]` in a subset of this size, and the end of those.

    It skips no group, and leaves a slot for each of the later ones.
    """
    groups = len(table.group_starts) - 2
    previous = table.group[table.order[places[depth - 1]]] if depth else -1
    end = min(table.group_starts[min(previous + 2, groups + 1)], len(table.order) - size + depth + 1)
    return table.group_starts[max(groups - size + depth, 0)], end


@subroutine
def keeps_group(table: Table, columns: Indices, points: Indices, group: int) -> bool:
    is_kept = group == len(table.group_starts) - 2
    for j in range(len(columns)):
        is_kept |= points[j] != 0 and table.group[columns[j]] == group
    return is_kept
