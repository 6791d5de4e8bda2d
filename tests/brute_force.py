"""Optimal risks by exhaustion in rational arithmetic. Shares no code with the product; for tiny inputs."""

from fractions import Fraction
from itertools import combinations


def exact(value):
    """The number as it is written."""
    return Fraction(str(float(value)))


def sar_costs(s, propensity):
    """n * risk = constant + the costs of the rows called positive."""
    masses = [1 / exact(e) if label else Fraction(0) for label, e in zip(s, propensity, strict=True)]
    return sum(masses), [1 - 2 * mass for mass in masses]


def linear_risk(X, s, propensity, max_features=None):
    constant, costs = sar_costs(s, propensity)
    width = len(X[0])
    least = min(
        least_halfspace_cost([[exact(row[j]) for j in columns] + [Fraction(1)] for row in X], costs)
        for columns in combinations(range(width), min(max_features or width, width))
    )
    return float((constant + least) / len(X))


def stump_risk(X, s, propensity):
    constant, costs = sar_costs(s, propensity)
    totals = [
        sum(cost for cost, row in zip(costs, X, strict=True) if (row[j] > pivot[j]) == above)
        for j in range(len(X[0]))
        for pivot in X
        for above in (True, False)
    ]
    return float((constant + min(totals)) / len(X))


def least_halfspace_cost(vectors, costs):
    """The least cost of the vectors with v . x > 0, where v is on none of their hyperplanes.

    Each cell of the arrangement borders on some vector's hyperplane. So try each: pay for its multiples
    on the better side, and solve the others within that hyperplane.
    """
    if len(vectors) < 2:
        return sum(min(cost, 0) for cost in costs)
    if len(vectors[0]) == 2:
        return _least_in_the_plane(vectors, costs)
    best = None
    for wall in vectors:
        k = next(k for k, x in enumerate(wall) if x)
        rest, rest_costs, sides = [], [], {True: 0, False: 0}
        for vector, cost in zip(vectors, costs, strict=True):
            ratio = vector[k] / wall[k]
            reduced = [x - ratio * w for j, (x, w) in enumerate(zip(vector, wall, strict=True)) if j != k]
            if any(reduced):
                rest.append(reduced)
                rest_costs.append(cost)
            else:
                sides[ratio > 0] += cost
        total = min(sides.values()) + least_halfspace_cost(rest, rest_costs)
        best = total if best is None else min(best, total)
    return best


def _least_in_the_plane(vectors, costs):
    """Turn v through half a circle, from just above (-1, 0); its opposite takes the other vectors."""
    flips, inside = {}, 0
    for (x, y), cost in zip(vectors, costs, strict=True):
        starts_inside = x < 0 or (x == 0 and y > 0)
        inside += cost * starts_inside
        if x:
            flips[-y / x] = flips.get(-y / x, 0) + (-cost if starts_inside else cost)
    totals = [inside]
    for slope in sorted(flips):
        totals.append(totals[-1] + flips[slope])
    return min(min(totals), sum(costs) - max(totals))
