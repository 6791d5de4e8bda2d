"""Rows in independent subspaces, as with a group's flag and its products, are separate problems."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Indices
from ..sampling import seeded, weighted_sample
from ..search.control import Control
from ..search.journal import SavedSearches, Stored
from ..search.pipeline import Pipeline
from .geometry.frame import Frame
from .geometry.incumbent import Incumbent
from .geometry.prover import MakeProver, Prover, resume_and_follow
from .geometry.rows import Rows
from .geometry.separation import Separator

ZERO = 1e-7
SAMPLE_ROWS = 100
BLOCK_COLUMNS = range(4, 201)  # with fewer, lemmas do as well; with more, looking for blocks costs too much


def find_blocks(rows: Rows) -> list[Indices]:
    """The rows of each block, smallest first. Only a proposal: any parting gives a valid bound."""
    if idle := _idle_sign_rows(rows):
        rest = np.delete(np.arange(len(rows)), idle)
        return [np.array(idle), *(rest[block] for block in find_blocks(rows.take(rest)))]
    if len(rows.dependence.columns) - 1 not in BLOCK_COLUMNS:
        return [np.arange(len(rows))]
    frame, size = Frame.located(rows.z, rows.dependence), SAMPLE_ROWS + 4 * rows.z.shape[1]
    if len(rows) > 2 * size:
        labels, rank = _components(frame.view(rows.z[weighted_sample(rows.weight, size, seeded())[0]]).unit)
        if rank == frame.rank and not labels.any():
            return [np.arange(len(rows))]
    labels, _ = _components(frame.view(rows.z).unit)
    return sorted((np.flatnonzero(labels == label) for label in np.unique(labels)), key=len)


def _idle_sign_rows(rows: Rows) -> list[int]:
    """A sign on a column that the others explain holds nothing back: they can stand in for it.

    Its row would keep that column in the search, rounding and all.
    """
    everything, points, rank = np.arange(len(rows)), rows.points, len(rows.dependence.columns)
    if points is rows or not len(points) or len(points.dependence.columns) >= rank:
        return []
    held = np.flatnonzero(rows.z[:, -1] == 0).tolist()
    return [row for row in held if len(rows.take(np.delete(everything, row)).dependence.columns) < rank]


def _components(unit: Floats) -> tuple[Indices, int]:
    """Eliminate until each row is a mix of basis rows. Basis rows that meet in a mix share a block."""
    mixes, basis = unit.T.copy(), []
    free = list(range(len(mixes)))
    while free:
        place, row = divmod(int(np.abs(mixes[free]).argmax()), len(unit))
        if abs(mixes[free[place], row]) < ZERO:
            break
        basis.append(axis := free.pop(place))
        pivot = mixes[axis] / mixes[axis, row]
        mixes -= mixes[:, row : row + 1] * pivot
        mixes[axis] = pivot
    if not basis:
        return np.zeros(len(unit), np.int64), 0
    used = np.abs(mixes[basis]) > ZERO
    linked = (used * 1.0) @ used.T > 0
    for _ in range(len(basis).bit_length()):
        linked = (linked * 1.0) @ linked > 0
    return linked.argmax(axis=1)[used.argmax(axis=0)], len(basis)


class BlockSearch:
    """Every direction loses at least each block's own optimum, so their sum is a bound.

    Where the blocks are independent, one direction attains them all. Where none does, all rows are searched.
    """

    state_type = Stored

    def __init__(
        self,
        rows: Rows,
        blocks: list[Indices],
        make: MakeProver,
        incumbent: Incumbent,
        control: Control,
        pipeline: Pipeline,
    ) -> None:
        self.rows, self.blocks, self.make = rows, blocks, make
        self.incumbent, self.control, self.pipeline = incumbent, control, pipeline
        self._searches: list[tuple[Prover, Incumbent]] = []
        self._whole: Prover | None = None
        self._saved = SavedSearches()

    @property
    def name(self) -> str:
        return (self._whole or self._searches[-1][0]).name if self._searches else "bnb"

    @property
    def work(self) -> int:
        return sum(prover.work for prover, _ in self._searches) + (self._whole.work if self._whole else 0)

    @property
    def bound(self) -> float:
        summed = sum(min(prover.bound, best.cutoff) for prover, best in self._searches)
        return max(summed, self._whole.bound if self._whole else 0.0)

    @property
    def running(self) -> tuple[Prover, Incumbent] | None:
        return (self._whole, self.incumbent) if self._whole else next(reversed(self._searches), None)

    def steps(self) -> Iterator[None]:
        right, attained = np.zeros(len(self.rows), bool), 0.0
        for block in self.blocks:
            best = self.incumbent.nested(self.rows.take(block), self.incumbent.loss - attained)
            if self.incumbent.direction is not None:
                best.offer(self.incumbent.direction)
            self._searches.append((self._search(best.rows, best, block), best))
            offered = self.incumbent.direction
            for _ in self._searches[-1][0].steps():
                if self.incumbent.direction is not None and self.incumbent.direction is not offered:
                    best.offer(offered := self.incumbent.direction)
                yield
            attained += best.loss
            if best.direction is None or attained >= self.incumbent.loss:
                return
            right[block] = best.rows.right(best.direction)
        if (direction := Separator(self.rows.z, self.control).decide(right).direction) is not None:
            self.incumbent.offer(direction)
        if attained < self.incumbent.cutoff:
            self._whole = self._search(self.rows, self.incumbent, None)
            yield from self._whole.steps()

    def state(self) -> Stored:
        return self._saved.state()

    def resume(self, state: Stored) -> None:
        self._saved = SavedSearches(state)

    def _search(self, rows: Rows, best: Incumbent, block: Indices | None) -> Prover:
        prover = self.make(rows, best, self.control, self.pipeline)
        resume_and_follow(self._saved, prover, best, self.control, block)
        return prover
