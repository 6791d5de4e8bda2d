"""The order in which a search takes up its waiting parts."""

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, Generic, TypeVar

Part = TypeVar("Part")


class BestFirst(Generic[Part]):
    """The least `key` goes first. Past `limit` parts the newest does, which stops the queue's growth."""

    def __init__(self, key: Callable[[Part], Any], limit: float) -> None:
        self._key, self.limit = key, limit
        self._heap: list[tuple[bool, Any, int, Part]] = []
        self._serials = count()

    def __len__(self) -> int:
        return len(self._heap)

    def __iter__(self) -> Iterator[Part]:
        return (entry[-1] for entry in self._heap)

    def oldest_first(self) -> list[Part]:
        return [entry[-1] for entry in sorted(self._heap, key=lambda entry: entry[2])]

    def add(self, part: Part) -> None:
        serial, has_room = next(self._serials), len(self._heap) < self.limit
        heapq.heappush(self._heap, (has_room, self._key(part) if has_room else -serial, serial, part))

    def pop(self) -> Part:
        return heapq.heappop(self._heap)[-1]

    def clear(self) -> None:
        self._heap.clear()
