"""The order in which a search takes up its waiting parts."""

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, Generic, Protocol, TypeVar

Part = TypeVar("Part")


class Queue(Protocol[Part]):
    def __bool__(self) -> bool:
        """Whether a part is due."""
        ...

    def __iter__(self) -> Iterator[Part]: ...

    @property
    def pieces(self) -> int:
        """How finely the waiting work can be shared out."""
        ...

    def in_order(self) -> list[Part]:
        """Added to an empty queue in this order, the parts wait as they do now."""
        ...

    def add(self, part: Part) -> None: ...

    def pop(self) -> Part: ...

    def pop_share(self, share_of: Callable[[int], int]) -> list[Part]:
        """For a worker, which is to get `share_of(n)` out of n like pieces."""
        ...

    def clear(self) -> None: ...


class BestFirst(Generic[Part]):
    """The least `key` goes first. Past `limit` parts the newest does, which stops the queue's growth."""

    def __init__(self, key: Callable[[Part], Any], limit: float) -> None:
        self._key, self.limit = key, limit
        self._heap: list[tuple[bool, Any, int, Part]] = []
        self._serials = count()

    def __bool__(self) -> bool:
        return bool(self._heap)

    def __iter__(self) -> Iterator[Part]:
        return (entry[-1] for entry in self._heap)

    @property
    def pieces(self) -> int:
        return len(self._heap)

    def in_order(self) -> list[Part]:
        return [entry[-1] for entry in sorted(self._heap, key=lambda entry: entry[2])]

    def add(self, part: Part) -> None:
        serial, has_room = next(self._serials), len(self._heap) < self.limit
        heapq.heappush(self._heap, (has_room, self._key(part) if has_room else -serial, serial, part))

    def pop(self) -> Part:
        return heapq.heappop(self._heap)[-1]

    def pop_share(self, share_of: Callable[[int], int]) -> list[Part]:
        return [self.pop() for _ in range(share_of(self.pieces))]

    def clear(self) -> None:
        self._heap.clear()
