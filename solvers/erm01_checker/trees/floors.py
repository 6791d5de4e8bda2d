"""A *floor* is what no tree of some rows gets under. Fewer rows have a floor that is no higher."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .. import MOST, Flags, Wholes
from .table import Sides, Table

# From a table's `sides` and a bar, to a floor for the stumps before each cut and one for those after it.
Stumps = Callable[[Sides, Any], list[tuple[Any, Any]]]


class Totals:
    """A floor is one number: a loss. The table's amounts are the costs."""

    nothing = 0

    def gets_under(self, before: int, after: int, bar: int) -> bool:
        return before + after < bar

    def lowered(self, bar: int, before: int, after: int) -> int:
        return min(bar, before + after)

    def less(self, bar: int, other: int) -> int:
        return max(bar - other, 0)

    def stumps_of(self, table: Table) -> Stumps:
        """Along costs of one sign, a running sum moves one way, so it is least and most at the ends."""
        (cost,) = table.amounts
        sums, gains = table.summing(cost, np.sign(cost)), np.maximum(-cost, 0)
        whole = sums(np.ones((table.size, 1), np.int64))

        def losses(own: Wholes, gained: Wholes) -> list[int]:
            least = np.minimum(own.min(axis=1, initial=0), own[:, -1] - own.max(axis=1, initial=0))
            return (gained + least).tolist()

        def stumps(sides: Sides, _: int) -> list[tuple[int, int]]:
            before, gained = sums(sides), gains @ sides
            return list(
                zip(losses(before, gained), losses(whole - before, gains.sum() - gained), strict=True)
            )

        return stumps


class Fronts:
    """A tree is a point: the gain that it *misses*, and its load. The table's amounts are gains and loads.

    A floor is a *front* of points, with misses that rise from 0 and loads that fall to 0, in two rows. A
    point gets under it unless some point of the front is as low in both.
    """

    nothing = np.zeros((2, 1), np.int64)

    def gets_under(self, before: Wholes, after: Wholes, bar: Wholes) -> bool:
        return bool(_may_get_under(before, after, bar).any())

    def lowered(self, bar: Wholes, before: Wholes, after: Wholes) -> Wholes:
        before = before[:, _may_get_under(before, after, bar)]
        for sums in _sums(before, after[:, _may_get_under(after, before, bar)]):
            bar = _lowest(np.hstack([bar, sums[:, ~_has_as_low(bar, sums)]]))
        return bar

    def less(self, bar: Wholes, other: Wholes) -> Wholes:
        """The bar for one side, given the other's floor. No bound rests on it: any bar gives a floor."""
        highest = np.zeros((2, 0), np.int64)
        for sums in _sums(-_highest_under(bar), other):
            highest = _lowest(np.hstack([highest, sums[:, (sums <= 0).all(axis=0)]]))
        missed, load = 1 - highest[:, ::-1]
        return np.array([np.append(0, missed), np.append(load, 0)])

    def stumps_of(self, table: Table) -> Stumps:
        """Along rows with no gain, a cut at one end or the other does as well as any between."""
        has_no_gain = (table.amounts[0] == 0).astype(np.int64)
        summers = [table.summing(own, has_no_gain) for own in table.amounts]

        def sums(sides: Sides) -> Wholes:
            return np.array([summer(sides) for summer in summers]).swapaxes(0, 1)

        def front(own: Wholes, bar: Wholes) -> Wholes:
            """Either side of a cut may be the positive one. The bar's ends stand for all beyond them."""
            gain, load = own
            missed, load = np.append(gain[-1] - gain, gain), np.append(load, load[-1] - load)
            near = np.flatnonzero((load < bar[1, 0]) & (missed < bar[0, -1]))
            return _lowest(np.hstack([bar[:, [0, -1]], [missed[near], load[near]]]))

        (whole,) = sums(np.ones((table.size, 1), np.int64))
        return lambda sides, bar: [(front(own, bar), front(whole - own, bar)) for own in sums(sides)]


Measure = Totals | Fronts


def _lowest(points: Wholes) -> Wholes:
    """Those that no other is as low as, in order."""
    points = points[:, np.lexsort(points[::-1])]
    is_lower = np.ones(points.shape[1], bool)
    is_lower[1:] = points[1, 1:] < np.minimum.accumulate(points[1, :-1])
    return points[:, is_lower]


def _has_as_low(front: Wholes, points: Wholes) -> Flags:
    return (points[0] >= 0) & (front[1, np.searchsorted(front[0], points[0], "right") - 1] <= points[1])


def _highest_under(bar: Wholes) -> Wholes:
    """A point gets under the bar just where it is as low as one of these."""
    return np.array([bar[0, 1:], bar[1, :-1]]) - 1


def _may_get_under(points: Wholes, front: Wholes, bar: Wholes) -> Flags:
    """For each point, whether it does once some point of the front is added."""
    flags = np.zeros(points.shape[1], bool)
    for room in _sums(_highest_under(bar), -points):
        flags |= _has_as_low(front, room).reshape(-1, len(flags)).any(axis=0)
    return flags


def _sums(first: Wholes, second: Wholes) -> Iterator[Wholes]:
    """Of each pair of points, for a few of the first at a time."""
    step = MOST // second.shape[1] + 1
    for at in range(0, first.shape[1], step):
        yield (first[:, at : at + step, None] + second[:, None]).reshape(2, -1)
