"""How many threads or jobs this machine can run at once."""


def available_cores() -> int:
    """Within the process's CPU affinity and its container's CPU quota."""
    from loky import cpu_count  # here, so that help and a run with given threads do not load it

    return cpu_count()
