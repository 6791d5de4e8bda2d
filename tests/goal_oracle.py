"""Budgets and recall floors by brute force, in rationals, over any list of predictions."""

from fractions import Fraction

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
    exact = ([Fraction(value).limit_denominator(10_000) for value in own] for own in (gain, load))
    return tuple(sum(v for v, p in zip(own, positive, strict=True) if p) / sum(own) for own in exact)


def best_shares(predictions, gain, load, caps_load, share):
    """The recall and the workload of the best of the predictions, with ties settled by the other figure."""
    points = {shares(positive, gain, load) for positive in set(map(tuple, predictions))}
    limit = Fraction(share).limit_denominator(10_000)
    if caps_load:
        return max((point for point in points if point[1] <= limit), key=lambda point: (point[0], -point[1]))
    return max((point for point in points if point[0] >= limit), key=lambda point: (-point[1], point[0]))
