"""Checks a proof that no rule of a family has a lower risk. See docs/internals/proof-format.md.

It shares no code with the solvers. Weights are whole numbers, and are added exactly. A comparison of floats
allows for all their rounding, and where it cannot tell, the proof gains nothing.

The modules beside this one are the core; start at `claim.check`. Beyond those, a proof rests only on its own
family's module, which answers the two questions in `rules.py`.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Wholes = NDArray[np.int64]
Flags = NDArray[np.bool_]

# One float64 operation errs by at most this share of its result. A sum of k products, in any order, errs by
# at most (k + 1) * ROUNDOFF of the sum of their sizes.
ROUNDOFF = 2.0**-53
# Rows, frames and multipliers are 0 or in this range, so that no product of them underflows or overflows.
SMALLEST, LARGEST = 2.0**-200, 2.0**200
# The most numbers in a field, and in an array that a step makes.
MOST = 1 << 21
MOST_ENTRIES = 1 << 25


class ProofError(ValueError):
    """A proof is damaged, or does not show what it claims of these rows."""


def require(holds: bool | np.bool_, otherwise: str) -> None:
    if not holds:
        raise ProofError(otherwise)


def in_range(values: Floats) -> bool:
    sizes = np.abs(values)
    return bool(((sizes == 0) | ((sizes >= SMALLEST) & (sizes <= LARGEST))).all())
