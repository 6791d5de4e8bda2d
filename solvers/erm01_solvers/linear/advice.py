"""What would help a search that ended unproved."""

from math import comb

import numpy as np

from ..arrays import Floats
from ..preparing.ranks import Ranked
from ..sampling import seeded
from .geometry.rows import Rows

# By the number of columns, for overlapping classes with PU labels, on one core of the machine in
# docs/internals/performance.md: the seconds a row to rule out a subset, and the rows proved in a second.
SECONDS_PER_ROW = {1: 1e-8, 2: 8e-8, 3: 1.5e-7, 4: 7e-7, 5: 3.5e-6, 6: 2.5e-5, 7: 1.5e-4, 8: 1e-3}
ROWS_IN_A_SECOND = {1: 3e6, 2: 8e5, 3: 1.5e5, 4: 2e4, 5: 5000, 6: 1500, 7: 400, 8: 200}
DEFAULT_SECONDS = 60
ROWS_COUNTED = 100_000


def feasible_columns(X: Floats, tried: int, seconds: float, included: int = 0) -> int | None:
    """The most columns, below those tried, whose search would likely end within these seconds of one core.

    Where not even two would, it is judged by the default limit.
    """
    rows, columns = _distinct_rows(X), X.shape[1]

    def likely(k: int, seconds: float) -> bool:
        screening = comb(columns - included, k - included) * (rows + 50) * SECONDS_PER_ROW[k]
        return screening + 3 * (rows / ROWS_IN_A_SECOND[k]) ** max(k / 2.5, 1) < seconds / 2

    sizes = [k for k in SECONDS_PER_ROW if included <= k < tried]
    if not seconds or not sizes:
        return None
    return max(
        [k for k in sizes if likely(k, seconds)]
        + [k for k in sizes[:2] if likely(k, DEFAULT_SECONDS)]
        + sizes[:1]
    )


def _distinct_rows(X: Floats) -> float:
    some = X[:: 1 + len(X) // ROWS_COUNTED]
    with np.errstate(all="ignore"):
        return len(np.unique(some @ seeded().random(X.shape[1]))) * len(X) / len(some)


def single_precision_obstacle(rows: Rows) -> str | None:
    """Tied values that were scaled in float32 lie almost, but not quite, on common hyperplanes."""
    sample = rows.take(seeded().choice(len(rows), min(len(rows), 1000), replace=False)).features
    with np.errstate(all="ignore"):
        single = (sample.astype(np.float32) == sample).all(axis=0)
        rounded = (np.ldexp(np.frexp(sample)[0], 20) % 1 != 0).any(axis=0) & (sample % 1 != 0).any(axis=0)
    values = Ranked.of(sample).levels
    if np.count_nonzero(single & rounded & (values > 2) & (values < len(sample) / 5)) < 2:
        return None
    return (
        "Columns with tied values were rounded to float32, and a proof must cover the hyperplanes that use "
        "that rounding; give them unscaled, or scale them in float64."
    )
