"""A review list: the rows of highest score."""

import math
from fractions import Fraction

import numpy as np

from erm01_solvers.arrays import Floats, Indices

from ..errors import warn
from ..problem.objectives import SCORE_ROUNDING
from ..wording import option


def top_rows(scores: Floats, top: int | Fraction) -> Indices:
    """So many, or that share of them rounded down, and at least one. Tied rows keep their order."""
    order = np.argsort(-scores, kind="stable")
    count = top if isinstance(top, int) else max(math.floor(top * len(scores)), 1)
    if count < len(scores):
        _warn_of_ties(scores[order], count)
    return order[:count]


def _warn_of_ties(falling: Floats, count: int) -> None:
    with np.errstate(over="ignore"):
        tied = np.flatnonzero(np.isclose(falling, falling[count - 1], rtol=SCORE_ROUNDING, atol=0))
    above, through = int(tied[0]), int(tied[-1]) + 1
    if through > count:
        clean_cuts = " or ".join(option("top", rows) for rows in (above, through) if rows)
        warn(
            f"The cut falls among {len(tied):,} rows with the same score. The list has the first "
            f"{count - above:,} of them in the file, and leaves out {through - count:,} that are as likely "
            f"to be positive. To keep tied rows together, give {clean_cuts}."
        )
