"""Samples of rows. Each is drawn at random, so that no order of the rows can bias it, and is seeded."""

from itertools import count
from math import gcd

import numpy as np

from .arrays import Floats, Indices
from .compiling.jit import allocator


def seeded(number: int = 0) -> np.random.Generator:
    """A stream of our own. Simulated rows often come from the seed 0, and samples from it follow them."""
    return np.random.default_rng([int.from_bytes(b"erm01"), number])


CHANCES = seeded().random(1021)
HEAVIEST = 5
GOLDEN_SECTION = 0.6180339887


@allocator
def spread_sample(z: Floats, size: int) -> Floats:
    """One row from each of `size` equal stretches. For the rows' shape, in which weights play no part."""
    if len(z) <= size:
        return z
    sample = np.empty((size, z.shape[1]))
    for i in range(size):
        row = min(int((i + CHANCES[i % len(CHANCES)]) * len(z) / size), len(z) - 1)
        for k in range(z.shape[1]):
            sample[i, k] = z[row, k]
    return sample


@allocator
def spread_by_weight(z: Floats, weight: Floats, size: int) -> Floats:
    """One row from each of `size` stretches of equal weight. No row counts for over `HEAVIEST` mean ones."""
    most = total = 0.0
    for own in weight:
        most += HEAVIEST * own / len(weight)
    for own in weight:
        total += min(own, most)
    sample, row, passed = np.empty((size, z.shape[1])), 0, 0.0
    for i in range(size):
        while row + 1 < len(z) and passed + min(weight[row], most) <= (i + 0.5) * total / size:
            row, passed = row + 1, passed + min(weight[row], most)
        for k in range(z.shape[1]):
            sample[i, k] = z[row, k]
    return sample


def interleaved(order: Indices) -> Indices:
    """The same rows, so that each stretch of them draws evenly on the whole order."""
    rows = len(order)
    step = next(step for step in count(int(GOLDEN_SECTION * rows)) if gcd(step, rows) == 1)
    return order[np.arange(rows) * step % rows]


def weighted_sample(weight: Floats, size: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """About `size` rows, drawn by weight, and weights for them under which every loss is unbiased."""
    if len(weight) <= size:
        return np.arange(len(weight)), weight
    threshold = weight.sum() / size
    for _ in range(8):  # rows above the threshold are certain, and leave their spare chance to the others
        heavy = weight >= threshold
        lower = np.sum(weight, where=~heavy) / max(size - int(heavy.sum()), 1)
        if not 0 < lower < 0.95 * threshold:
            break
        threshold = lower
    chosen = np.flatnonzero(rng.random(len(weight)) * threshold < weight)
    return chosen, np.maximum(weight[chosen], threshold)
