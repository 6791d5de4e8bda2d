"""Under a budget or a recall floor, the checker searches for a stump or hyperplane that beats the bound."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, groupby, islice, product
from math import comb

import numpy as np

from .. import Floats, Wholes, require
from ..fields import Fields, Watch
from ..rules import Target
from .batches import Cones, Points
from .cones import AT_ONCE, LEAST_ENTRY, MOST_RAYS, close_all, orthants
from .faces import CLEARANCE, faces
from .scope import Scope
from .table import changes

SUBSETS, FACES = range(2)
POOLED = 200_000  # the rows of so many subsets are searched together; this decides only the speed


def rule_out_stumps(scope: Scope, target: Target, watch: Watch) -> None:
    """They need no clearance. The two constant rules are among them."""
    for column, sign in zip(scope.X.T, scope.signs.tolist(), strict=True):
        watch()
        order = column.argsort()
        cuts = np.append(np.flatnonzero(changes(column[None, order])), len(order))
        gain, load = (np.append(0, own[order].cumsum())[cuts] for own in (target.gain, target.load))
        below = (gain >= target.least_gain) & (load <= target.most_load)
        above = (gain[-1] - gain >= target.least_gain) & (load[-1] - load <= target.most_load)
        require(not ((sign <= 0) & below | (sign >= 0) & above).any(), "a stump beats its bound")


class Rows:
    """The *coordinates* are the columns that vary, each scaled by a power of 2, and last the intercept.

    Neither that nor moving a constant column into the intercept lowers a clearance.
    """

    def __init__(self, scope: Scope, target: Target, watch: Watch) -> None:
        self.columns = np.flatnonzero(scope.X.min(axis=0) < scope.X.max(axis=0))
        self.target, self.signs = target, np.append(scope.signs[self.columns], 0)
        self.z = np.ones((len(self.signs), len(scope.X)))
        self._ranks: list[np.ndarray] = [np.zeros(len(scope.X), np.uint8)] * len(self.signs)
        for place, j in enumerate(self.columns.tolist()):
            watch()
            values, ranks = np.unique(scope.X[:, j], return_inverse=True)
            scaled = np.ldexp(values, -np.frexp(np.abs(values).max())[1])
            require((np.abs(scaled[values != 0]) > LEAST_ENTRY).all(), "a column spans too many powers of 10")
            self.z[place], self._ranks[place] = scaled[ranks], ranks.astype(np.min_scalar_type(len(values)))

    def points(self, coordinates: Sequence[int]) -> Points:
        """Equal rows are merged, and those of most gain for their load come first."""
        ranks = np.array([self._ranks[k] for k in coordinates])
        order = np.lexsort(ranks)
        firsts = np.flatnonzero(changes(ranks.take(order, axis=1)))
        gain, load = (np.add.reduceat(own[order], firsts) for own in (self.target.gain, self.target.load))
        best = np.divide(load, gain, np.full(len(gain), np.inf), where=gain > 0).argsort(kind="stable")
        return Points(self.z[np.ix_(coordinates, order[firsts[best]])], gain[best], load[best])


def rule_out_planes(fields: Fields, scope: Scope, target: Target) -> None:
    fields.begin("the cones")
    rows = Rows(scope, target, fields.watch)
    if fields.whole(SUBSETS, FACES) == FACES:
        found = faces(rows.z, rows.signs, lambda face, _: fields.floats(len(face)))
        require(max(map(len, found)) <= scope.size + 1, "a face has more columns than a rule")
        search(rows, sorted(found, key=len), len(found), min(found.values()), fields.watch)
    else:
        search(rows, *subsets_of(rows, scope), CLEARANCE, fields.watch)


def subsets_of(rows: Rows, scope: Scope) -> tuple[Iterable[Sequence[int]], int]:
    """As coordinates, and how many there are."""
    is_held = np.isin(rows.columns, scope.included)
    held, others = np.flatnonzero(is_held).tolist(), np.flatnonzero(~is_held).tolist()
    size = min(scope.size - len(scope.included), len(others))
    return ((*own, *held, len(rows.columns)) for own in combinations(others, size)), comb(len(others), size)


def search(
    rows: Rows, sets: Iterable[Sequence[int]], count: int, clearance: float, watch: Callable[..., None]
) -> None:
    """All the orthants of each set of coordinates, but for those that break a sign."""
    done = 0

    def roots(z: Floats, pool: list[Sequence[int]], ends: Wholes) -> Iterator[Cones]:
        nonlocal done
        for coordinates, first, end in zip(pool, ends, ends[1:], strict=False):
            allowed = ([sign] if sign else [1, -1] for sign in rows.signs[list(coordinates)].tolist())
            signs, step = np.array(list(product(*allowed))), AT_ONCE // (end - first) + 1
            for at in range(0, len(signs), step):
                watch((done + at / len(signs)) / count)
                yield orthants(z, np.arange(first, end), signs[at : at + step])
            done += 1

    for rank, alike in groupby(sets, len):
        require(rank <= MOST_RAYS, "its cones have too many columns")
        while pool := list(islice(alike, POOLED // rows.z.shape[1] + 1)):
            parts = [rows.points(coordinates) for coordinates in pool]
            points = Points(*(np.concatenate(own, axis=-1) for own in zip(*parts, strict=True)))
            ends = np.cumsum([0, *(len(part.gain) for part in parts)])
            close_all(points, roots(points.z, pool, ends), rows.target, clearance, watch)
