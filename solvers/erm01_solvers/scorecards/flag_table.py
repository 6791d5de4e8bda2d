"""A table of yes/no columns as bits, so that one pass over some rows adds them to eight columns at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from ..compiling.simd import WIDTH
from .merged_table import Table

LARGEST_SUBSET = 8  # a cell's number is one byte, and all 2**size cells are kept
MOST_MOVES = 1 << 21  # sums that a walk may keep for its later moves


class FlagTable(NamedTuple):
    """Columns are in the order of their places. A figure is the ticks or, under a goal, one of the sums."""

    of_place: NDArray[np.uint8]  # (places, rows)
    of_row: NDArray[np.uint8]  # (rows, vectors), with a bit for each place
    amounts: Indices  # (figures, rows)
    with_flag: Indices  # (figures, vectors * WIDTH): the summed amounts of the rows that have each flag
    commonest: Indices  # the value that the table's runs leave out
    # The rows where a place differs from the one before are changes[starts[place] : starts[place + 1]].
    # They are kept only if it `follows`, which is where they are fewer than the rows of its run.
    follows: Indices
    changes: NDArray[np.int32]
    starts: Indices
    # For each row from its `first_mover` on: twice each place that moves it, plus its flag there, from the
    # last place down. A place moves the rows where it changes if it follows, and otherwise those of its run.
    movers: NDArray[np.int32]
    first_mover: Indices


FLAG_TABLE = (
    "Tuple((u1[:, ::1], u1[:, ::1], i8[:, ::1], i8[:, ::1], i8[::1], i8[::1], i4[::1], i8[::1], "
    "i4[::1], i8[::1]))"
)


def flag_table(table: Table) -> FlagTable | None:
    """None unless every column is 0 or 1."""
    places, rows = len(table.order), len(table.ticks)
    of_place = np.empty((places, rows), np.uint8)
    for place, column in enumerate(table.order):
        of_place[place] = table.values[column] == 1
        if (of_place[place] != table.values[column]).any():
            return None
    of_row = np.ascontiguousarray(np.packbits(of_place, axis=0, bitorder="little").T)
    amounts = np.vstack([table.ticks, table.sums])
    with_flag = np.zeros((len(amounts), of_row.shape[1] * WIDTH), np.int64)
    counts = of_place.sum(axis=1, dtype=np.int64)
    follows, changes = np.zeros(places, np.int64), [np.zeros(0, np.int32)] * (places + 1)
    for place in range(places):
        with_flag[:, place] = amounts @ of_place[place]
        changed = np.flatnonzero(of_place[place] != of_place[place - 1])
        if place and len(changed) < min(counts[place], rows - counts[place]):
            follows[place], changes[place + 1] = True, changed.astype(np.int32)
    commonest, starts = (2 * counts > rows).astype(np.int64), np.cumsum(list(map(len, changes)))
    movers = _movers(of_place[: places if places**2 <= MOST_MOVES else 0], follows, commonest)
    return FlagTable(
        of_place, of_row, amounts, with_flag, commonest, follows, np.concatenate(changes), starts, *movers
    )


def _movers(
    of_place: NDArray[np.uint8], follows: Indices, commonest: Indices
) -> tuple[NDArray[np.int32], Indices]:
    def moved(place: int) -> Indices:
        return np.flatnonzero(
            of_place[place] != (of_place[place - 1] if follows[place] else commonest[place])
        )

    first = np.zeros(of_place.shape[1] + 1, np.int64)
    for place in range(len(of_place)):
        first[moved(place)] += 1
    first = first.cumsum()  # the end of each row's, until they are filled in from there
    movers = np.empty(first[-1], np.int32)
    for place in range(len(of_place)):
        first[rows := moved(place)] -= 1
        movers[first[rows]] = 2 * place + of_place[place, rows].astype(np.int32)
    return movers, first
