"""Columns on which a scorecard's totals tie, round or underflow."""

import numpy as np


def nudged(rng, X):
    return np.where(X == 0, 0, np.nextafter(X, X + rng.integers(-1, 2, X.shape)))


def mixed(rng, shape):
    """Flags, beside a column or two of many values."""
    W = rng.integers(0, 2, shape)
    W[:, rng.integers(shape[1], size=2)[: rng.integers(1, 3)]] = rng.binomial(9, 0.4, (shape[0], 1)) - 4
    return W, W / 2


# Each gives whole numbers, and the floats that stand for them on one scale.
KINDS = {
    "binary": lambda rng, shape: (W := (rng.random(shape) < rng.uniform(0.1, 0.9, shape[1])) * 1, W * 1.0),
    "ordinal": lambda rng, shape: (W := rng.integers(-2, 4, shape), W * 1.0),
    "tenths": lambda rng, shape: (W := rng.integers(0, 7, shape), W / 10),
    "sevenths": lambda rng, shape: (W := rng.integers(-3, 4, shape), W / 7),
    "neighbours": lambda rng, shape: (W := rng.integers(0, 4, shape), nudged(rng, W / 10)),
    "real": lambda rng, shape: (W := rng.integers(-(2**30), 2**30, shape), W / 2**30),
    "far": lambda rng, shape: (W := rng.integers(0, 5, shape) + 10**9, W / 10),
    "tiny": lambda rng, shape: (W := rng.integers(-3, 4, shape), W * 5e-324),
    "scales": lambda rng, shape: (
        W := rng.integers(0, 6, shape) * 10 ** rng.integers(0, 3, shape[1]),
        W / 100,
    ),
    "outliers": lambda rng, shape: (
        W := rng.integers(0, 4, shape) * 1000 ** (rng.random(shape) < 0.05),
        W / 3,
    ),
    "mixed": mixed,
}
