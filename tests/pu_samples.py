"""Simulated PU rows for the tests of the estimators."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit


class Drawn(NamedTuple):
    X: np.ndarray
    s: np.ndarray
    e: np.ndarray
    y: np.ndarray


def draw(rows=150, columns=2, *, shift=2.5, propensity=None, seed=0):
    """Gaussian classes, apart in the first column. By default the propensity is logistic in the last."""
    random = np.random.default_rng(seed)
    y = random.random(rows) < 0.4
    X = random.normal(size=(rows, columns))
    X[:, 0] += shift * y
    e = expit(0.3 + X[:, -1]) if propensity is None else np.full(rows, float(propensity))
    return Drawn(X, (y & (random.random(rows) < e)).astype(int), e, y.astype(int))


def with_labels(count, rows=40):
    """Rows of which exactly `count` are labelled, all of them positive."""
    X, _, _, y = draw(rows, shift=4)
    return X, y * (np.cumsum(y) <= count)
