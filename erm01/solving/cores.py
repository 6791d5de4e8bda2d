"""How many threads or jobs this machine can run at once."""

import time
from collections.abc import Callable
from functools import lru_cache


def available_cores() -> int:
    """Within the process's CPU affinity and its container's CPU quota."""
    import loky  # here, so that help and a run with given threads do not load it

    return _once_a_second(loky.cpu_count, int(time.monotonic()))


@lru_cache(1)
def _once_a_second(count: Callable[[], int], _second: int) -> int:
    """Reading the quota takes as long as a small solve, and it may change while the process lives."""
    return count()
