"""A table prepared once for every card on it."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices
from ..exact_data.places import MOST_PLACES, exact_power, hides_a_place
from ..preparing.ranks import balanced, in_blocks
from ..sweep import as_ticks
from ..tolerances import DECIMAL_ERROR

ROWS_TRIED_FIRST = 64
MOST_SHIFT = 32
COMMON_SHARE = 0.4


class Table(NamedTuple):
    """Equal rows are merged. A column's place is its position in `order`."""

    values: Floats  # (columns, rows)
    ticks: Indices  # what calling each row positive costs
    sums: Indices  # under a goal, each row's gain and then its load; otherwise it has no rows
    order: Indices  # the required columns, and then the others that vary; the most telling first
    group: Indices  # for each column; those that are not required form the last
    group_starts: Indices  # the first place of each group, and the end of the last
    # The last place at which each row differs from the one before. The rows are sorted so that those
    # which agree from any place on are neighbours.
    parted: Indices
    # For each place, a run of rows for each value but the commonest: run r is rows[runs[r]:runs[r + 1]].
    rows: NDArray[np.int32]
    runs: Indices
    first_run: Indices
    commonest: Floats  # for each column
    centre: Floats
    spread: Floats  # the mean distance from it
    blur: Floats  # likewise, with little weight on a few far rows
    step: Floats  # the unit of a column's last decimal place, or 0 where it has too many
    # The power of 10 that makes each exact column whole, or 0. All are 0 unless a margin could hide a place.
    powers: Floats
    least: Indices  # the points that a column may get
    most: Indices
    # A card's ticks are summed exactly, and then rounded to grains: (ticks - offset) >> shift.
    offset: int
    shift: int


TABLE = (
    "Tuple((f8[:, ::1], i8[::1], i8[:, ::1], i8[::1], i8[::1], i8[::1], i8[::1], i4[::1], i8[::1], i8[::1], "
    "f8[::1], f8[::1], f8[::1], f8[::1], f8[::1], f8[::1], i8[::1], i8[::1], i8, i8))"
)


def prepared(
    X: Floats,
    cost: Floats,
    signs: Indices,
    max_points: int,
    tie: float,
    check: Callable[[], None],
    sums: Indices | None = None,
    required: Sequence[Indices] = (),
    in_chains: bool = True,
) -> tuple[Table, float]:
    """The table, and the cost of a grain, which is at most `tie`. `check` may raise, to stop."""
    ticks, tick = as_ticks(cost)
    shift = min(max(math.frexp(tie)[1] - math.frexp(tick)[1], 0), MOST_SHIFT)
    # Equal costs can differ in their last ticks. Half a grain keeps round figures far from a grain's edge.
    offset = (1 << shift) // 2 if (ticks & ((1 << shift) - 1)).any() else 0
    codes, (separation, centre, spread, blur, step, powers, sizes) = [], np.zeros((7, X.shape[1]))
    shares, is_yes_or_no = balanced(cost), True
    for block, ranked in in_blocks(X):
        separation[block] = np.where(ranked.levels > 1, ranked.separations(shares), -1)
        for place, column in enumerate(range(X.shape[1])[block]):
            check()
            distinct, code = ranked.distinct(place), ranked.ranks[place]
            codes.append(code.astype(np.min_scalar_type(len(distinct))))
            is_yes_or_no &= len(distinct) == 1 or distinct.tolist() == [0, 1]
            weight = np.bincount(code, np.abs(shares))
            centre[column], step[column] = _centre(distinct, weight), decimal_step(distinct)
            if step[column] and (power := exact_power(distinct)):
                powers[column], step[column] = power, min(step[column], 1 / power)
                sizes[column] = max(-distinct[0], distinct[-1])
            distance = np.abs(distinct - centre[column])
            spread[column], blur[column] = weight @ distance, (weight @ np.sqrt(distance)) ** 2
    group = np.full(X.shape[1], len(required))
    for number, columns in enumerate(required):
        group[columns], separation[columns] = number, separation[columns].clip(0)
    if in_chains and is_yes_or_no:
        separation = _by_chain(separation, codes, group)
    order = np.lexsort((-separation, group))[: np.count_nonzero(separation >= 0)]
    by_value, parted = _sorted_rows([codes[column] for column in order], len(X), check)
    firsts = np.flatnonzero(parted >= 0)
    kept = by_value[firsts]
    values = np.empty((X.shape[1], len(kept)))
    for column in range(X.shape[1]):
        check()
        values[column] = X[:, column][kept]
    commonest = np.zeros(X.shape[1])
    for column in order:
        check()
        code = codes[column][kept]
        commonest[column] = values[column, np.argmax(code == np.bincount(code).argmax())]
    table = Table(
        values,
        np.add.reduceat(ticks[by_value], firsts),
        np.empty((0, len(kept)), np.int64)
        if sums is None
        else np.ascontiguousarray(np.add.reduceat(sums[:, by_value], firsts, axis=1)),
        order,
        group,
        group[order].searchsorted(np.arange(len(required) + 2)),
        parted[firsts],
        *_runs([codes[column][kept] for column in order], check),
        commonest,
        centre,
        spread,
        blur,
        step,
        powers * hides_a_place(powers, sizes, max_points),
        np.where(signs > 0, 0, -max_points),
        np.where(signs < 0, 0, max_points),
        offset,
        shift,
    )
    return table, math.ldexp(tick, shift)


def _centre(distinct: Floats, weight: np.ndarray) -> float:
    """The mean of the middle half; or the median where many rows have it, which then blurs none of them."""
    below, total = weight.cumsum(), weight.sum()
    if weight[median := below.searchsorted(total / 2)] >= COMMON_SHARE * total:
        return float(distinct[median])
    return float(2 * np.diff((below / total).clip(0.25, 0.75), prepend=0.25) @ distinct)


def _by_chain(separation: Floats, codes: list[np.ndarray], group: Indices) -> Floats:
    """Neighbouring flags of which each implies the one before, as a column's cuts do, all rank as their best.

    They then stay together, and `flag_cells` gets from one to the next by the few rows between their cuts.
    """
    links = [
        group[j - 1] == group[j] and separation[j - 1 : j + 1].min() >= 0 and (codes[j] <= codes[j - 1]).all()
        for j in range(1, len(codes))
    ]
    firsts = np.flatnonzero(~np.array([False, *links]))
    return np.maximum.reduceat(separation, firsts).repeat(np.diff(firsts, append=len(codes)))


def decimal_step(values: Floats) -> float:
    """1 for whole numbers, 0.1 for those of one decimal place, and so on; or 0."""
    with np.errstate(over="ignore", invalid="ignore"):
        for places in range(MOST_PLACES + 1):
            if all(_nearly_whole(some * 10**places) for some in (values[:ROWS_TRIED_FIRST], values)):
                return 1 / 10**places
    return 0.0


def _nearly_whole(values: Floats) -> bool:
    return bool((np.abs(values - np.rint(values)) <= DECIMAL_ERROR * np.abs(values)).all())


def _sorted_rows(codes: list[np.ndarray], count: int, check: Callable[[], None]) -> tuple[Indices, Indices]:
    """Their order, and `parted`, which is -1 for a repeat."""
    by_value, parted = np.arange(count), np.full(count, -1)
    for code in codes:
        check()
        by_value = by_value[code[by_value].argsort(kind="stable")]
    for place, code in enumerate(codes):
        check()
        parted[1:][np.diff(code[by_value]) != 0] = place
    parted[0] = len(codes)
    return by_value, parted


def _runs(codes: list[np.ndarray], check: Callable[[], None]) -> tuple[NDArray[np.int32], Indices, Indices]:
    rows, lengths = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)]
    for code in codes:
        check()
        counts = np.bincount(code)
        others = np.flatnonzero(code != counts.argmax())
        rows.append(others[code[others].argsort(kind="stable")].astype(np.int32))
        lengths.append(np.delete(counts, counts.argmax()))
    return np.concatenate(rows), np.concatenate(lengths).cumsum(), np.cumsum(list(map(len, lengths))) - 1
