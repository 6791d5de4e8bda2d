"""The one loop of the searches: hand open parts to threads, and merge what comes back."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, count
from typing import Any, Generic, NamedTuple

from .control import Control
from .journal import SavedSearches
from .pipeline import Pipeline
from .queues import Part, Queue


class Task(NamedTuple):
    run: Callable[[], Any]  # on a thread, so it must read nothing that merges change
    merge: Callable[[Any], None]  # takes what that returned, and adds the parts that are left


class PartSearch(ABC, Generic[Part]):
    """Every classifier that might still win lies in an open part.

    A part waits, or runs, or is hard: one task could not settle it, so it gets a search of its own. It stays
    open until its outcome is merged. So between steps, and after a stop, the open parts give a valid bound
    and a whole checkpoint.
    """

    def __init__(self, waiting: Queue[Part], control: Control, pipeline: Pipeline) -> None:
        self.control, self.pipeline = control, pipeline
        self.work = 0
        self.nested = SavedSearches()  # those within the first hard part
        self._waiting, self._hard = waiting, deque[Part]()
        self._running: dict[int, list[Part]] = {}
        self._tickets, self._on_threads = count(), 0

    @property
    def is_open(self) -> bool:
        return bool(self._waiting or self._running or self._hard)

    def open_parts(self, in_order: bool = False) -> Iterator[Part]:
        waiting = self._waiting.in_order() if in_order else self._waiting
        return chain(waiting, self._hard, self._running_parts())

    def start_from(self, parts: Iterable[Part]) -> None:
        """In place of those that wait, before the first step."""
        self._waiting.clear()
        self._add_all(parts)

    def steps(self) -> Iterator[None]:
        while self.is_open:
            yield
            self.control.check()
            if self._hard_part_is_due():
                yield from self._solve_hard_part(self._hard[0])
                self._hard.popleft()
                self.nested = SavedSearches()
            else:
                self._step()

    @abstractmethod
    def _task(self, part: Part) -> Task:
        """It must make some progress, whatever its budget."""

    def _may_win(self, part: Part) -> bool:
        return True

    def _is_hard(self, part: Part) -> bool:
        return False

    def _hard_part_is_due(self) -> bool:
        return bool(self._hard)

    def _solve_hard_part(self, part: Part) -> Iterator[None]:
        """Needed by a search that has any."""
        raise NotImplementedError

    def _may_start_more(self) -> bool:
        return True

    def _add(self, part: Part) -> None:
        if self._may_win(part):
            (self._hard.append if self._is_hard(part) else self._waiting.add)(part)

    def _add_all(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self._add(part)

    def _running_parts(self) -> Iterator[Part]:
        return chain.from_iterable(self._running.values())

    def _step(self) -> None:
        self._run_on(self.pipeline)

    def _run_on(self, pipeline: Pipeline) -> None:
        """Other searches may share the pipeline, so its oldest task need not be ours."""
        while self._waiting and pipeline.has_capacity and self._may_start_more():
            if self._may_win(part := self._waiting.pop()):
                task, self._on_threads = self._task(part), self._on_threads + 1
                pipeline.submit(task.run, partial(self._merge_task, self._ticket_for([part]), task.merge))
        if pipeline.busy:
            pipeline.merge_oldest()

    def _ticket_for(self, parts: list[Part]) -> int:
        self._running[ticket := next(self._tickets)] = parts
        return ticket

    def _merge_task(self, ticket: int, merge: Callable[[Any], None], outcome: Any) -> None:
        merge(outcome)
        self._on_threads -= 1
        del self._running[ticket]
