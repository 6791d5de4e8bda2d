"""The VC dimension of each family."""

from itertools import count
from math import comb

from ..options import check_family
from .checks import check_count


def vc_dimension(d: int, *, family: str = "linear") -> int:
    """The most points in d dimensions that the family classifies in every way."""
    check_count("d", d)
    check_family(family)
    if family == "linear":
        return int(d) + 1
    # A column cuts off at most two subsets of each size, one at each end, and the middle size has
    # the most subsets. `shattered_points` shows that this count is the only obstacle.
    return next(points for points in count(2) if comb(points, points // 2) > 2 * d) - 1


def vc_upper_bound(d: int, *, max_features: int) -> int:
    """At least the VC dimension of the linear classifiers that use `max_features` of d columns."""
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
