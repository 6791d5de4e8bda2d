"""The boxes that wait for a thread, with a limit on the rows that they list."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from ...search.queues import BestFirst
from .nodes import Node

AnyNode = TypeVar("AnyNode", bound=Node)

# The boxes list at most so many rows in all, or else so many copies of the table's.
LISTED_ROWS, LISTED_COPIES = 10_000_000, 16
# A call of the kernel needs some hundred bytes for each open row. So however many threads there are, the
# running boxes have a limit of the same kind.
RUNNING_ROWS, RUNNING_COPIES = 2_000_000, 4


def has_memory_for_more(running: Iterable[Node], rows: int) -> bool:
    return sum(len(node.members) for node in running) < max(RUNNING_ROWS, RUNNING_COPIES * rows)


class BoxPool(BestFirst[AnyNode]):
    """On a long table, each box's list of open rows is large. Those whose turn comes last give theirs up."""

    def __init__(self, rows: int, key: Callable[[AnyNode], Any], limit: float) -> None:
        super().__init__(key, limit)
        self.every_row = np.arange(rows, dtype=np.int32)
        self.listed, self._most_listed = 0, max(LISTED_ROWS, LISTED_COPIES * rows)

    def add(self, node: AnyNode) -> None:
        super().add(node)
        self.listed += self._own_rows(node)
        if self.listed > self._most_listed:
            self._shorten_lists()

    def pop(self) -> AnyNode:
        self.listed -= self._own_rows(node := super().pop())
        return node

    def clear(self) -> None:
        super().clear()
        self.listed = 0

    def _own_rows(self, node: Node) -> int:
        return 0 if node.members is self.every_row else len(node.members)

    def _shorten_lists(self) -> None:
        """Well below the limit, so that this is seldom needed."""
        self._heap.sort()  # a sorted list is a heap
        for place, (has_room, key, serial, node) in reversed(list(enumerate(self._heap))):
            if self.listed <= 0.75 * self._most_listed:
                return
            self.listed -= self._own_rows(node)
            self._heap[place] = has_room, key, serial, node.with_all_rows(self.every_row)
