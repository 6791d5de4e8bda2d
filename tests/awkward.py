"""Small instances that break careless solvers. Each has the optimum of its `plain` twin."""

from dataclasses import dataclass

import numpy as np

PROPENSITIES = [[1.0], [0.4], [0.15, 0.45, 0.8], [0.002, 0.9], [1.0, 0.9999999, 0.9999997, 0.9999994]]


@dataclass(frozen=True)
class Case:
    X: np.ndarray
    plain: np.ndarray
    s: np.ndarray
    propensity: np.ndarray


def _twins(rng, rows, columns):
    levels = rng.integers(0, 4, (rows, columns)).astype(float)
    normal = rng.normal(size=(rows, columns))
    category = np.eye(3)[rng.integers(0, 3, rows)]
    decimals = 7.3 + levels / 10
    start, length = 1.6e9 + 10.1 * levels[:, 0], 10.3 * levels[:, -1]
    pairs = np.repeat(normal[: (rows + 1) // 2].round(2), 2, axis=0)[:rows]
    return {
        "continuous": (normal, None),
        "ordinal": (levels, None),
        "flags": (levels % 2, None),
        "decimals": (decimals.round(1), None),
        "duplicates": (pairs, None),
        "close pairs": ((pairs + 1e-6 * levels).round(6), None),
        "sparse": (normal * (levels < 2), None),
        "heavy tails": (np.exp(5 * normal), None),
        "missing code": (np.where(levels == 0, -9999999, normal.round(1)), None),
        "scaled decimals": ((decimals - 7.43) / 0.117, levels),
        "extreme units": (levels * 10.0 ** rng.choice([-250, -8, 8, 250], columns), levels),
        "offsets": (levels + rng.choice([1e6, -1e9], columns), levels),
        "one-hot": (np.c_[category, levels[:, 0]], np.c_[category[:, 1:], levels[:, 0]]),
        "redundant": (
            np.c_[levels / 10, np.full(rows, 2.5), (levels / 10).sum(axis=1), np.zeros(rows)],
            levels,
        ),
        "duration": (np.c_[start, start + length, length], levels[:, [0, -1]]),
        "embedded": (levels @ rng.normal(size=(columns, columns + 3)) + 1, levels),
        "two rows": (normal[:2], None),
    }


KINDS = list(_twins(np.random.default_rng(0), 4, 2))


def draw(kind, seed, rows=None):
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    X, plain = _twins(rng, rows or rng.integers(9, 17), 1 + (seed + 2) % 3)[kind]
    s = (rng.uniform(size=len(X)) < 0.45).astype(int)
    propensity = rng.choice(PROPENSITIES[rng.integers(len(PROPENSITIES))], len(X))
    return Case(X, X if plain is None else plain, s, propensity)


def overlapping(rows, columns, seed=0, distance=1.0):
    """X and s for two Gaussian classes, fully labelled."""
    rng = np.random.default_rng(seed)
    s = rng.uniform(size=rows) < 0.5
    return rng.normal(size=(rows, columns)) + np.outer(s, np.full(columns, distance / columns**0.5)), s


def table(kind, seed, rows, columns):
    """Whole-numbered X and signed costs, with the flats that each kind of table has."""
    rng = np.random.default_rng([seed, rows, columns])
    measured, flags = (12 * rng.normal(size=(rows, columns))).round(), rng.integers(0, 2, (rows, columns))
    few = rng.uniform(size=(rows, columns)) < 0.35
    X = {
        "continuous": measured,
        "ordinal": (measured / 10).round(),
        "binary": flags,
        "sparse": np.abs(measured) * few,
        "mixed": np.where(np.arange(columns) % 2, few, measured),
        "lines": np.c_[measured[:, 0], flags[:, 1:]],
        "groups": np.c_[
            flags[:, 0], measured[:, : columns // 2], (flags[:, :1] * measured)[:, : (columns - 1) // 2]
        ],
    }[kind].astype(float)
    score = (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-9) @ rng.normal(size=columns)
    positive = score + rng.choice([0.7, 2, 20]) * rng.normal(size=rows) > 0
    gains = [np.ones(rows), np.full(rows, 13 / 7), rng.uniform(1, 4, rows)][seed % 3]
    return X, np.where(positive, -gains, 1.0)


TABLES = ["continuous", "ordinal", "binary", "sparse", "mixed", "lines", "groups"]
