"""Points that the stumps classify in every way."""

import random
from itertools import combinations, count
from math import comb

import numpy as np

from erm01_solvers.arrays import Floats

Subset = frozenset[int]


def stump_vc_dimension(d: int) -> int:
    # A column cuts off at most two subsets of each size, one at each end, and the middle size has
    # the most subsets. `points_for_stumps` shows that this count is the only obstacle.
    return next(points for points in count(2) if comb(points, points // 2) > 2 * d) - 1


def points_for_stumps(d: int) -> Floats:
    """Each column is a ranking, and every subset of up to half the points is at an end of one.

    The larger subsets are their complements, which the opposite stumps cut off.
    """
    size = stump_vc_dimension(d)
    everything = frozenset(range(size))
    points = np.zeros((size, d))
    for column, (low, high) in enumerate(_disjoint_pairs(everything)):
        ranking = [*_chain(low, size), *sorted(everything - low - high), *reversed(_chain(high, size))]
        points[ranking, column] = range(size)
    return points


def _disjoint_pairs(everything: Subset) -> list[tuple[Subset, Subset]]:
    """Pair off the subsets of half the points, each with one disjoint from it; one may be left over.

    Such a pairing exists because the graph of disjoint subsets is vertex-transitive. A single subset
    takes a random partner, whose former partner becomes single, until it is found.
    """
    half, chance = len(everything) // 2, random.Random(0)
    singles = dict.fromkeys(map(frozenset, combinations(sorted(everything), half)))
    partner: dict[Subset, Subset] = {}
    while len(singles) > 1:
        single, _ = singles.popitem()
        chosen = frozenset(chance.sample(sorted(everything - single), half))
        if chosen in singles:
            del singles[chosen]
        else:
            left = partner[chosen]
            del partner[left]
            singles[left] = None
        partner[single], partner[chosen] = chosen, single
    pairs = [(low, high) for low, high in partner.items() if min(low) < min(high)]
    return pairs + [(single, frozenset()) for single in singles]


def _chain(subset: Subset, size: int) -> list[int]:
    """Order a middle-sized subset so that every smaller subset begins some such order.

    Read members as closing brackets and the rest as opening ones. Dropping the unmatched members
    from the right walks down a symmetric chain, and these chains hold every subset.
    """
    matched: list[int] = []
    unmatched: list[int] = []
    opened = 0
    for point in range(size):
        if point not in subset:
            opened += 1
        elif opened:
            opened -= 1
            matched.append(point)
        else:
            unmatched.append(point)
    return matched + unmatched
