"""Close a box on a flat whose lemma is too long a search for the kernel, or shows a better point."""

from collections.abc import Callable, Generator

import numpy as np

from ...arrays import Flags, Indices
from ..geometry.incumbent import Incumbent
from ..geometry.rows import Rows
from ..geometry.separation import Separator
from .explore import LEMMA_EXCESS
from .lemma_pool import Lemma, LemmaPool

MEMORY = 200_000  # rows, summed over the problems remembered
MOST_ROUNDS = 30

Search = Callable[[Incumbent], Generator[None, None, bool]]


class Flats:
    def __init__(self, rows: Rows, incumbent: Incumbent, separator: Separator, lemmas: LemmaPool) -> None:
        self.rows, self.incumbent, self.separator, self.lemmas = rows, incumbent, separator, lemmas
        self._solved: dict[tuple[bytes, bytes], Incumbent] = {}
        self._remembered = 0

    def close(
        self, open_rows: Indices, lost: float, safe_rows: Callable[[], Flags], search: Search
    ) -> Generator[None, None, bool]:
        """Whether the box holds nothing better than the incumbent, which this may improve.

        Every point of the box gets its safe rows right. So the least loss on the open rows, with any of
        the safe ones held right, bounds it. Hold more of them until that optimum is a real one.
        `search` minimises the loss on an incumbent's own rows, and says whether that is proved.
        """
        held = np.empty(0, np.int64)
        for _ in range(MOST_ROUNDS):
            best = yield from self._solve(open_rows, held, lost, search)
            if best is None:
                return False
            if best.direction is None or lost + best.cutoff >= self.incumbent.cutoff:
                return True
            right = safe_rows()
            right[open_rows] = best.rows.right(best.direction)[: len(open_rows)]
            verdict = self.separator.decide(right)
            if verdict.direction is not None:
                self.incumbent.offer(verdict.direction)
                return lost + best.cutoff >= self.incumbent.cutoff
            before, held = len(held), np.union1d(held, np.setdiff1d(verdict.circuit, open_rows))
            if len(held) == before or len(open_rows) + len(held) >= len(self.rows):  # no smaller a problem
                return False
        return False

    def _solve(
        self, open_rows: Indices, held: Indices, lost: float, search: Search
    ) -> Generator[None, None, Incumbent | None]:
        key, need = (open_rows.tobytes(), held.tobytes()), self.incumbent.loss - lost
        best = self._solved.get(key)
        if best is None or (best.direction is None and best.loss < need):
            rows = self.rows.take(np.concatenate([open_rows, held]))
            rows.weight[len(open_rows) :] = 2 * need
            best = self.incumbent.nested(rows, need if len(held) else need + LEMMA_EXCESS * lost)
            if not (yield from search(best)):
                return None
            if not len(held):
                self.lemmas.add([Lemma(open_rows.astype(np.int32), best.cutoff, best.direction is not None)])
            if self._remembered > MEMORY:
                self._solved, self._remembered = {}, 0
            self._solved[key] = best
            self._remembered += len(rows)
        return best
