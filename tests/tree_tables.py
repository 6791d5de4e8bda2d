"""Columns on which a tree's thresholds tie, or barely differ; and what a found tree does."""

import numpy as np


def continuous(rng, shape):
    return rng.normal(size=shape)


def tied(rng, shape):
    return rng.integers(0, rng.integers(2, 9, shape[1]), shape).astype(float)


def sparse(rng, shape):
    return rng.normal(size=shape).round(1) * (rng.random(shape) < 0.5)


def neighbouring(rng, shape):
    """Floats with none between them: at 1, at 0 and at the end of the range."""
    base = rng.choice([1.0, 0.0, -1e100], shape[1])
    return base + rng.integers(-6, 7, shape) * np.abs(np.spacing(base))


def binary(rng, shape):
    """With a constant column, a copy and a complement."""
    X = (rng.random((shape[0], 4 * shape[1])) < rng.random(4 * shape[1])).astype(float)
    return np.c_[np.ones(len(X)), X, X[:, 0], 1 - X[:, 1]]


KINDS = [continuous, tied, sparse, neighbouring, binary]


def scores_of(fork, scores, X):
    if fork is None:
        return np.full(len(X), next(scores))
    below, above = (scores_of(side, scores, X) for side in (fork.below, fork.above))
    return np.where(X[:, fork.column] > fork.threshold, above, below)


def depth_of(fork):
    return 1 + max(depth_of(fork.below), depth_of(fork.above)) if fork else 0
