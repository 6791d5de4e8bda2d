"""The VC dimension of each family."""

from functools import lru_cache
from itertools import count
from math import comb

from erm01_solvers.arrays import Floats

from ..checks import check_count
from .families import theory_of


def vc_dimension(d: int, *, family: str = "linear") -> int:
    """The most points in d dimensions that the family classifies in every way.

    For hyperplanes it is d + 1. For stumps it is the largest V with C(V, V // 2) <= 2 d.
    """
    check_count("d", d)
    return theory_of(family).vc_dimension(int(d))


@lru_cache(maxsize=8)
def shattered_points(d: int, family: str) -> Floats:
    points = theory_of(family).shattered_points(d)
    points.flags.writeable = False
    return points


def vc_upper_bound(d: int, *, max_features: int) -> int:
    """At least the VC dimension of the linear classifiers that use `max_features` of d columns.

    For k columns, it is the largest m with 2^m <= 2 C(d, k) sum(C(m - 1, i) for i <= k), and at most d + 1.
    It is exact for k = 1 and for k >= d.
    """
    check_count("d", d)
    check_count("max_features", max_features)
    if max_features == 1:
        return vc_dimension(d, family="stump")
    if max_features >= d:
        return vc_dimension(d)
    choices = comb(d, max_features)
    too_many = next(points for points in count(1) if choices * _splits(points, max_features) < 2**points)
    return min(too_many - 1, vc_dimension(d))


def _splits(points: int, dimensions: int) -> int:
    """The most ways in which hyperplanes can classify that many points."""
    return 2 * sum(comb(points - 1, i) for i in range(dimensions + 1))
