"""Budgets and recall floors by brute force, in rationals, over any list of predictions."""

from fractions import Fraction
from functools import cache
from itertools import combinations
from math import lcm

import numpy as np


def amounts(kind, seed, rows):
    """Each row's gain and load, as tenths or quarters that rationals can restore."""
    rng = np.random.default_rng(seed)
    labelled = rng.random(rows) < 0.35
    labelled[:2] = True, False
    weight = rng.integers(1, 8, rows) / 10 if kind == "weighted" else np.ones(rows)
    propensity = rng.choice([0.2, 0.4, 0.8, 1], rows) if kind == "propensities" else 1
    return labelled * weight / propensity, weight * ~labelled if kind == "case-control" else weight


AMOUNTS = ["plain", "weighted", "propensities", "case-control"]


def shares(positive, gain, load):
    """The recall and the workload."""
    exact = (_over_one_denominator(tuple(own)) for own in (gain, load))
    return tuple(Fraction(sum(v for v, p in zip(own, positive, strict=True) if p), sum(own)) for own in exact)


@cache
def _over_one_denominator(values):
    exact = [Fraction(value).limit_denominator(10_000) for value in values]
    unit = lcm(*(value.denominator for value in exact))
    return [int(value * unit) for value in exact]


def best_shares(predictions, gain, load, caps_load, share):
    """The recall and the workload of the best of the predictions, with ties settled by the other figure."""
    points = {shares(positive, gain, load) for positive in set(map(tuple, predictions))}
    limit = Fraction(share).limit_denominator(10_000)
    if caps_load:
        return max((point for point in points if point[1] <= limit), key=lambda point: (point[0], -point[1]))
    return max((point for point in points if point[0] >= limit), key=lambda point: (-point[1], point[0]))


def hyperplane_predictions(X, max_features=None, signs=None):
    """Every labelling by a hyperplane, with the values of X read as they are written."""
    exact = [[Fraction(str(float(value))) for value in row] for row in X]
    unit, width = lcm(*(value.denominator for row in exact for value in row)), len(X[0])
    found = set()
    for columns in combinations(range(width), min(max_features or width, width)):
        rows = [(*(int(row[j] * unit) for j in columns), 1) for row in exact]
        held = [] if signs is None else [j for j in columns if signs[j]]
        axes = [(*(int(signs[j]) * (k == j) for k in columns), 0) for j in held]
        cells = _cells(list(enumerate(rows + axes)))
        found |= {cell for cell in cells if cell >> len(rows) == 2 ** len(axes) - 1}
    return {tuple(bool(cell >> i & 1) for i in range(len(X))) for cell in found}


def _cells(vectors):
    """As bits. Each cell borders on some vector's hyperplane, within which the others are a smaller case."""
    if not vectors:
        return {0}
    cells = set()
    for _, wall in vectors if len(vectors[0][1]) > 1 else vectors[:1]:
        k = next(k for k, x in enumerate(wall) if x)
        rest, sides = [], [0, 0]
        for number, vector in vectors:
            reduced = [(x * wall[k] - vector[k] * w) * wall[k] for x, w in zip(vector, wall, strict=True)]
            if any(reduced):
                rest.append((number, reduced[:k] + reduced[k + 1 :]))
            else:
                sides[vector[k] * wall[k] > 0] |= 1 << number
        cells |= {cell | side for cell in _cells(rest) for side in sides}
    return cells


def whole(amounts):
    """Those of `amounts` are all twentieths."""
    return np.rint(20 * amounts).astype(int)


def best_sums(points, totals, caps_load, share):
    """The best of many pairs of a whole gain and load."""
    gain, load, limit = *points.T, Fraction(share).limit_denominator(10_000)
    if caps_load:
        allowed = points[load * limit.denominator <= limit.numerator * totals[1]].tolist()
        return tuple(max(allowed, key=lambda point: (point[0], -point[1])))
    allowed = points[gain * limit.denominator >= limit.numerator * totals[0]].tolist()
    return tuple(max(allowed, key=lambda point: (-point[1], point[0])))


def assert_proved(reached, goal, positive):
    ticks, main = goal.gain if goal.caps_load else goal.load, goal.sums(positive)[not goal.caps_load]
    assert 0 <= (reached.bound - main) * (1 if goal.caps_load else -1) <= 3 * ticks.tie
