"""A search whose parts go to a cluster's workers, once it has run for long enough to be worth that."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Generic, Self, TypeVar

from .cluster import Batch, Dealer, is_worth_a_cluster
from .control import Control
from .parts import PartSearch
from .queues import Part

Briefing = TypeVar("Briefing")  # what a worker is told with its parts, such as the incumbent's cost
Findings = TypeVar("Findings")  # what it sends back with those that are left


class DistributedSearch(PartSearch[Part], Generic[Part, Briefing, Findings]):
    """A worker runs a search of the same class on its batch of parts, for a budget of work."""

    @property
    def uses_cluster(self) -> bool:
        return self.pipeline.cluster is not None and is_worth_a_cluster(self.work)

    @abstractmethod
    def _worker_factory(self) -> Callable[[Briefing, Control], Self]:
        """It is pickled once, with all that the parts have in common."""

    @abstractmethod
    def _briefing(self, parts: list[Part]) -> Briefing: ...

    @abstractmethod
    def _findings(self) -> Findings: ...

    @abstractmethod
    def _learn(self, findings: Findings, sent: list[Part], work: int) -> None: ...

    def _packed(self, parts: list[Part]) -> Any:
        """The form in which parts travel."""
        return parts

    def _unpacked(self, packed: Any) -> list[Part]:
        return packed

    def _has_done_enough(self, work: int, budget: int) -> bool:
        """On a worker."""
        return work > budget

    @cached_property
    def _dealer(self) -> Dealer:
        assert self.pipeline.cluster
        return Dealer(self.pipeline.cluster, partial(DistributedSearch._work_on, self._worker_factory()))

    def _step(self) -> None:
        if not self.uses_cluster:
            super()._step()
        elif self._on_threads:  # from before the cluster took over
            self.pipeline.merge_oldest()
        else:
            self._deal()

    def _deal(self) -> None:
        dealer, queue = self._dealer, self._waiting
        while (waiting := queue.pieces) and dealer.has_capacity:
            taken = queue.pop_share(dealer.share_of)
            if parts := list(filter(self._may_win, taken)):
                pieces = waiting - queue.pieces - (len(taken) - len(parts))
                merge = partial(self._merge_batch, self._ticket_for(parts))
                dealer.send(Batch(self._packed(parts), self._briefing(parts)), pieces, waiting, merge)
        if dealer.cluster.busy:
            dealer.cluster.merge_oldest()

    @staticmethod
    def _work_on(
        make: Callable[[Any, Control], "DistributedSearch"], batch: Batch, budget: int, control: Control
    ) -> Batch:
        search = make(batch.news, control)
        search.start_from(search._unpacked(batch.parts))
        before = search.work
        for _ in search.steps():
            if search._has_done_enough(search.work - before, budget):
                break
        left = list(search.open_parts(in_order=True))
        return Batch(search._packed(left), search._findings(), search.work)

    def _merge_batch(self, ticket: int, left: Batch) -> None:
        self.work += left.work
        self._learn(left.news, self._running[ticket], left.work)
        self._add_all(self._unpacked(left.parts))
        del self._running[ticket]
