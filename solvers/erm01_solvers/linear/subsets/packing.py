"""A first bound for every subset at once, from circuits on all the columns."""

from collections.abc import Iterator

import numpy as np

from ...sampling import seeded
from ...search.control import Control
from ...tolerances import MOST_SHARES
from ..geometry.rows import Rows
from ..geometry.separation import Separator

# The rows of each class in a linear program. Where they are separable it takes more, but only so many.
ROWS_PER_COLUMN, MOST_GROWTH = 2, 4
MOST_COLUMNS = 200


class CircuitPacking:
    """A subset's directions are among those on all columns, and each of those loses a row of every circuit.

    So circuits that share out the rows' weights, never exceeding one, add up to a bound.
    """

    def __init__(self, rows: Rows, control: Control) -> None:
        self.rows, self.control = rows, control
        self.bound = 0.0
        self.work = 0

    def steps(self) -> Iterator[None]:
        z, left = self.rows.z, self.rows.weight.copy()
        if z.shape[1] > MOST_COLUMNS:
            return
        size, rng, chosen = ROWS_PER_COLUMN * z.shape[1], seeded(), np.empty(0, np.int64)
        waiting = {
            sign: rng.permutation(np.flatnonzero(z[:, -1] == sign))[: MOST_SHARES // 2] for sign in (1, -1)
        }
        while size <= MOST_GROWTH * ROWS_PER_COLUMN * z.shape[1]:
            for sign, rows in waiting.items():
                fresh = size - np.count_nonzero(z[chosen, -1] == sign)
                chosen, waiting[sign] = np.concatenate([chosen, rows[:fresh]]), rows[fresh:]
            if len(chosen) < 2:
                return
            separator = Separator(z[chosen], self.control)
            circuit = chosen[separator.quick_circuit()]
            self.work += separator.work + 200_000 + 2 * len(chosen) * z.shape[1] ** 2
            if len(circuit):
                share = left[circuit].min()
                left[circuit] -= share
                self.bound, chosen = self.bound + share, chosen[left[chosen] > 0]
            else:
                size *= 2
            yield
