"""The best direction so far. Nothing gets in without a recount in the caller's units."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats
from ...sampling import seeded
from ...tolerances import TIE
from .rows import Rows


class Incumbent:
    def __init__(self, rows: Rows, loss: float, direction: Floats | None = None, tie: float = TIE) -> None:
        """With no direction, `loss` is a ceiling: only directions below it are of interest."""
        self.rows, self.loss, self.direction, self.tie = rows, loss, direction, tie

    @property
    def cutoff(self) -> float:
        """A part of the search whose bound reaches this holds nothing better."""
        return self.loss * (1 - self.tie)

    def nested(self, rows: Rows, ceiling: float) -> "Incumbent":
        """For a search on some of the rows, whose cutoff is to count towards this one's."""
        return Incumbent(rows, ceiling, None, self.tie / 2)

    def offer(self, direction: Floats) -> float:
        """Keep the direction if it is better. Returns its loss, or inf where it cannot clear the rows."""
        direction = np.ascontiguousarray(direction)
        loss, clear = self.rows.loss(direction)
        if loss >= self.cutoff:
            return loss
        if not clear:
            for moved in self._nudges(direction):
                moved_loss, clear = self.rows.loss(moved)
                if clear and moved_loss <= loss:
                    loss, direction = moved_loss, moved
                    break
            else:
                return np.inf
        self.loss, self.direction = loss, direction
        return loss

    def adopt(self, direction: Floats | None) -> None:
        """One that an incumbent on these same rows has held, which may be a stump or only just better."""
        if direction is not None and (loss := self.rows.loss(direction)[0]) < self.loss:
            self.loss, self.direction = loss, direction

    def _nudges(self, direction: Floats) -> Iterator[Floats]:
        """Nearby directions, for one that passes through a row."""
        rng = seeded()
        with np.errstate(all="ignore"):
            sizes = np.abs(self.rows.z) @ np.abs(direction)
            smallest = np.min(sizes, where=sizes > 0, initial=1e300)
            for share in [1e-4, 1e-7, 1e-10] * 2 + [1e-13] * 12:
                moved = direction * (1 + share * rng.uniform(-1, 1, len(direction)))
                moved[-1] += share / 10 * smallest * rng.choice([-1, 1])
                yield moved
