"""Many cells as the few lines of a table."""

import numpy as np

from erm01_solvers.arrays import Floats, Indices

FEWEST_ROWS = 5  # a line of fewer would tell of single rows' labels


def band_starts(rows: Floats, chances: Floats, first_positive: int, most: int) -> Indices:
    """The first cell of each band. No band holds cells from both sides of the rule.

    Neighbours join until none is thin and `most` remain, those first that lose least by sharing a chance.
    """
    starts = np.arange(len(rows))
    while len(starts) > 1:
        counts = np.add.reduceat(rows, starts)
        roots = np.sqrt(np.add.reduceat(rows * chances, starts) / np.maximum(counts, 1))
        pairs = counts[:-1] * counts[1:] / np.maximum(counts[:-1] + counts[1:], 1)
        loss = pairs * (np.diff(np.arcsin(roots.clip(max=1))) ** 2 + 1e-6)
        may_join = starts[1:] != first_positive
        must_join = may_join & (np.minimum(counts[:-1], counts[1:]) < FEWEST_ROWS)
        if not (must_join.any() or len(starts) > most):
            break
        chosen = np.where(must_join if must_join.any() else may_join, loss, np.inf).argmin()
        starts = np.delete(starts, chosen + 1)
    return starts
