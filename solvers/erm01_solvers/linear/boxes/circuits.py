"""Branch on circuits, in the rows' own units: the search of last resort, and the one for many columns."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Indices
from ..geometry.incumbent import Incumbent
from ..geometry.separation import Separator
from .covers import BITS, COVERED, ENDED, FREE, CoverTree, search_covers

MOST_WORDS, MOST_ENTRIES = 1024, 1 << 24
DEEPEST = 500
SLICE = 5_000_000
STEP = 0.1  # of the incumbent's loss, where that is more than a typical row's weight


class Progress(NamedTuple):
    bound: float
    circuits: int
    depth: int
    target: float | None
    within_reach: float


@dataclass(frozen=True)
class CircuitState:
    figures: Progress
    tree: list[np.ndarray]


class CircuitSearch:
    """Least loss among the directions that get the `safe` rows right; only `free` rows may be given up.

    It looks for a set of rows, lighter than a target, that meets all the circuits found so far. Either the
    other rows are separable, or they hold a new circuit. Where there is no such set, the target is a bound.
    """

    name, state_type = "bnb", CircuitState

    def __init__(
        self,
        separator: Separator,
        weight: Floats,
        incumbent: Incumbent,
        safe: Flags,
        free: Indices,
        lost: float,
    ) -> None:
        self.separator, self.incumbent, self.safe, self.free, self.lost = (
            separator,
            incumbent,
            safe,
            free,
            lost,
        )
        self.bound, self.work = lost, 0
        self._variable = np.full(len(weight), -1)
        self._variable[free] = np.arange(len(free))
        longest, depths = min(len(free), 2 * separator.z.shape[1]) + 1, min(len(free) + 2, DEEPEST)
        words = int(np.clip(MOST_ENTRIES // max(len(free), BITS * longest), depths // BITS + 2, MOST_WORDS))
        self._tree = CoverTree(
            weight[free],
            np.zeros((words * BITS, longest), np.int32),
            np.zeros((len(free), words), np.int64),
            np.full(len(free), FREE),
            weight[free],
            np.zeros((depths, words), np.int64),
            np.full(depths, lost, np.float64),
            np.zeros(depths, np.int64),
            np.zeros(depths, np.int64),
        )
        self._circuits = self._depth = 0
        # The target under way, if any; and that or a lower loss whose direction floats cannot express.
        self._target: float | None = None
        self._within_reach = np.inf

    def steps(self) -> Iterator[None]:
        typical = float(np.median(self._tree.weight)) if len(self.free) else np.inf
        while self.bound < self.incumbent.cutoff:
            if self._target is None:
                # Just short of the step, so that rows of equal weight are given up one more at a time.
                target = self.bound + max(STEP * (self.incumbent.loss - self.lost), typical) * (1 - 1e-6)
                if target > self.incumbent.cutoff - 1e-3 * typical:
                    target = np.inf
                self._target = self._within_reach = target
                self._depth, self._tree.branching[0] = 0, -1
            if (yield from self._prove()) < min(self._target, self.incumbent.cutoff):
                return
            self._target = None

    def state(self) -> CircuitState:
        figures = Progress(self.bound, self._circuits, self._depth, self._target, self._within_reach)
        return CircuitState(figures, [array.copy() for array in self._arrays_in_use()])

    def resume(self, state: CircuitState) -> None:
        self.bound, self._circuits, self._depth, self._target, self._within_reach = state.figures
        for array, earlier in zip(self._arrays_in_use(), state.tree, strict=True):
            array[...] = earlier

    @property
    def _words(self) -> int:
        return int(min(self._circuits // BITS + 1, self._tree.unmet.shape[1]))

    def _arrays_in_use(self) -> list[np.ndarray]:
        tree, words = self._tree, self._words
        circuits = tree.members[: self._circuits], tree.circuits_of[:, :words]
        unmet = tree.unmet[: max(self._depth, 0) + 1, :words]
        return [*circuits, unmet, tree.kept_from, tree.loss, tree.branching, tree.place]

    def _prove(self) -> Generator[None, None, float]:
        """Raise the bound to what is within reach."""
        tree = self._tree
        while True:
            self.separator.control.check()
            cutoff = min(self._within_reach, self.incumbent.cutoff)
            outcome, self._depth, work = search_covers(tuple(tree), self._words, self._depth, cutoff, SLICE)
            self.work += work + 20_000
            if outcome == ENDED:
                self.bound = max(self.bound, cutoff)
                return cutoff
            if outcome == COVERED and not self._cut_off(self._depth):
                self._within_reach = min(self._within_reach, float(tree.loss[self._depth]))
                self._depth -= 1
            yield

    def _cut_off(self, depth: int) -> bool:
        """Add a circuit that the rows given up do not meet. If there is none, the others give a direction."""
        tree, chosen, before = self._tree, self.safe.copy(), self.separator.work
        chosen[self.free] = True
        chosen[self.free[tree.members[tree.branching[:depth], tree.place[:depth] - 1]]] = False
        verdict = self.separator.decide(chosen)
        self.work += self.separator.work - before + 50_000
        if verdict.direction is not None:
            self.incumbent.offer(verdict.direction)
        if verdict.direction is not None or depth + 1 == len(tree.loss):
            return False
        rows = np.unique(self._variable[verdict.circuit])
        self._add(rows[rows >= 0], depth)
        return True

    def _add(self, rows: Indices, depth: int) -> None:
        """Once there is no room, the oldest circuit goes, unless the path branches on it."""
        tree = self._tree
        while (circuit := self._circuits % len(tree.members)) in tree.branching[:depth]:
            self._circuits += 1
        word, bit = circuit // BITS, 1 << circuit % BITS
        if self._circuits >= len(tree.members):
            tree.circuits_of[:, word] &= ~bit
        tree.members[circuit, : len(rows)] = rows[np.argsort(tree.weight[rows], kind="stable")]
        tree.members[circuit, len(rows)] = -1
        tree.circuits_of[rows, word] |= bit
        tree.unmet[: depth + 1, word] |= bit
        self._circuits += 1
