"""Close a box whose open rows meet in a flat, or nearly, by solving those rows in a frame of their own."""

from collections.abc import Callable

import numpy as np

from ..arrays import Flags, Indices
from ..geometry.incumbent import Incumbent
from ..geometry.rows import Rows
from ..geometry.separation import Separator

MEMORY = 200_000  # rows, summed over the problems remembered
MOST_ROUNDS = 30


class Flats:
    def __init__(
        self, rows: Rows, incumbent: Incumbent, separator: Separator, search: Callable[[Incumbent], bool]
    ) -> None:
        """`search` minimises the loss on an incumbent's own rows, and says whether that is proved."""
        self.rows, self.incumbent, self.separator, self.search = rows, incumbent, separator, search
        self._solved: dict[tuple[bytes, bytes], Incumbent] = {}
        self._remembered = 0

    def close(self, open_rows: Indices, lost: float, safe_rows: Callable[[], Flags]) -> bool:
        """Whether the box holds nothing better than the incumbent, which this may improve.

        Every point of the box gets its safe rows right. So the least loss on the open rows, with any of
        the safe ones held right, bounds it. Hold more of them until that optimum is a real one.
        """
        held = np.empty(0, np.int64)
        for _ in range(MOST_ROUNDS):
            best = self._solve(open_rows, held, self.incumbent.loss - lost)
            if best is None:
                return False
            if best.direction is None or lost + best.loss >= self.incumbent.cutoff:
                return True
            right = safe_rows()
            right[open_rows] = best.rows.right(best.direction)[: len(open_rows)]
            verdict = self.separator.decide(right)
            if verdict.direction is not None:
                self.incumbent.offer(verdict.direction)
                return lost + best.loss >= self.incumbent.cutoff
            before, held = len(held), np.union1d(held, np.setdiff1d(verdict.circuit, open_rows))
            if len(held) == before or len(open_rows) + len(held) >= len(self.rows):  # no smaller a problem
                return False
        return False

    def _solve(self, open_rows: Indices, held: Indices, ceiling: float) -> Incumbent | None:
        key = open_rows.tobytes(), held.tobytes()
        best = self._solved.get(key)
        if best is None or (best.direction is None and best.loss < ceiling):
            rows = self.rows.take(np.concatenate([open_rows, held]))
            rows.weight[len(open_rows) :] = 2 * ceiling
            best = Incumbent(rows, ceiling)
            if not self.search(best):
                return None
            if self._remembered > MEMORY:
                self._solved, self._remembered = {}, 0
            self._solved[key] = best
            self._remembered += len(rows)
        return best
