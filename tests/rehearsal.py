"""A stand-in for a Dask cluster."""

import pickle
from collections import deque

import cloudpickle

from erm01_solvers.search.control import Control


class Rehearsal:
    """A cluster in this process, whose parts share no memory with the search."""

    threads = 2

    def __init__(self):
        self.work, self._pending = 0, deque()

    has_capacity = property(lambda self: len(self._pending) < 3)
    busy = property(lambda self: bool(self._pending))

    def share(self, work_on):
        return pickle.loads(cloudpickle.dumps(work_on))

    def submit(self, work_on, batch, budget, merge):
        self._pending.append((work_on, pickle.dumps(batch), budget, merge))

    def merge_oldest(self):
        work_on, batch, budget, merge = self._pending.popleft()
        left = pickle.loads(pickle.dumps(work_on(pickle.loads(batch), budget, Control())))
        self.work += left.work
        merge(left)
