"""Two simulated instances on which exactness loses and wins. Other seeds give other draws of the same law."""

from collections.abc import Callable

import numpy as np
import pandas as pd


def few_labels(seed: int = 0, rows: int = 200) -> pd.DataFrame:
    """Two overlapping Gaussian classes and three columns of noise, with one positive in five labelled.

    Each labelled row outweighs nine unlabelled ones, so the exact minimiser bends to single rows.
    """
    random = np.random.default_rng(seed)
    y = random.random(rows) < 0.5
    X = random.normal(size=(rows, 5)) + np.outer(y, [2, 2, 0, 0, 0])
    return _table(X, y, 0.2, random)


def outliers(seed: int = 0, rows: int = 300) -> pd.DataFrame:
    """Two classes that barely overlap, but one negative in twelve lies far out on the positives' side.

    A convex loss grows with the distance of a wrong row, and the 0-1 loss does not.
    """
    random = np.random.default_rng(seed)
    y = random.random(rows) < 0.4
    X = random.normal(size=(rows, 2)) + np.outer(y, [3.0, 3.0])
    X[~y & (random.random(rows) < 1 / 12)] += 15
    return _table(X, y, 0.7, random)


def _table(X: np.ndarray, y: np.ndarray, propensity: float, random: np.random.Generator) -> pd.DataFrame:
    s = y & (random.random(len(y)) < propensity)
    features = {f"x{j + 1}": column for j, column in enumerate(X.round(3).T)}
    return pd.DataFrame(features | {"s": s.astype(int), "propensity": propensity, "y": y.astype(int)})


CONTRASTS: dict[str, Callable[[], pd.DataFrame]] = {"few_labels": few_labels, "outliers": outliers}
