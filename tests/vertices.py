"""The least cost inside a halfspace, by trying every vertex of the rows' arrangement.

It shares no code with the product, and reaches more rows than `brute_force`, but takes only whole numbers.
"""

from itertools import combinations

import numpy as np


def least_cost(X, cost, max_features=None, signs=None):
    X, cost = np.asarray(X, float), np.asarray(cost, float)
    assert np.array_equal(X, X.round())
    subsets = combinations(range(X.shape[1]), min(max_features or X.shape[1], X.shape[1]))
    signs = np.zeros(X.shape[1]) if signs is None else signs
    return min(_on_points(X[:, columns], cost, signs[columns]) for columns in map(list, subsets))


def least_risk(X, s, propensity=1.0, max_features=None):
    positives = np.asarray(s) / propensity
    return (positives.sum() + least_cost(X, 1 - 2 * positives, max_features)) / len(X)


def _on_points(X, cost, signs):
    """An axis that pays more than all the rows together holds each sign."""
    points, place = np.unique(X, axis=0, return_inverse=True)
    axes, prize = np.diag(np.append(signs, 0))[np.flatnonzero(signs)], np.ceil(np.abs(cost).sum()) + 1
    costs = np.r_[np.bincount(place.ravel(), cost), np.full(len(axes), -prize)]
    return _least(np.r_[np.c_[points, np.ones(len(points))], axes], costs) + prize * len(axes)


def _least(rows, cost):
    """Every cell touches a ray on which rank - 1 independent rows vanish. Those are solved alone."""
    kept = []
    for k in range(rows.shape[1]):
        kept += [k] * int(np.linalg.matrix_rank(rows[:, [*kept, k]]) > len(kept))
    rows, rank, gains = rows[:, kept], len(kept), np.minimum(cost, 0)
    if rank == len(rows):
        return gains.sum()
    chosen = rows[np.array(list(combinations(range(len(rows)), rank - 1)))]
    rays = np.stack([(-1) ** k * np.linalg.det(np.delete(chosen, k, axis=2)) for k in range(rank)], axis=1)
    assert np.abs(rays - rays.round()).max() < 0.01 and np.abs(rays).max() * np.abs(rows).max() < 1e14
    sides = rays[rays.round().any(axis=1)].round() @ rows.T
    on, off = sides == 0, np.minimum((sides > 0) @ cost, (sides < 0) @ cost)
    hoped, best, seen = off + on @ gains, np.inf, set()
    for ray in np.argsort(hoped):
        if hoped[ray] >= best:
            break
        if (key := on[ray].tobytes()) not in seen:
            seen.add(key)
            best = min(best, off[ray] + _least(rows[on[ray]], cost[on[ray]]))
    return best
