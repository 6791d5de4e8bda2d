"""Scratch memory for the box kernel. Fresh pages are slow to touch, so calls pass it on."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from .records import Singles
from .workspace import spare_size

SMALLEST_SIZE_ROWS = 100_000


class Scratch:
    """Arrays come in a few sizes, so that only as many are large as there are large calls at once."""

    def __init__(self) -> None:
        self._idle: defaultdict[int, list[Singles]] = defaultdict(list)

    @contextmanager
    def borrowed(self, members: int, rows: int, rank: int) -> Iterator[Singles]:
        """For a call on so many `members` of a search's `rows`. Any thread may ask."""
        while rows // 4 >= max(members, SMALLEST_SIZE_ROWS):
            rows //= 4
        idle = self._idle[size := spare_size(max(rows, SMALLEST_SIZE_ROWS), rank)]
        try:
            spare = idle.pop()
        except IndexError:
            spare = np.empty(size, np.float32)
        yield spare
        idle.append(spare)
