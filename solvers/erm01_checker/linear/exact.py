"""Whole numbers and short decimals are data to their last digit, which a clearance of 1e-12 may not reach.

A proof may first change such columns. Where they stay finer than the clearance, its steps count for nothing.
"""

from itertools import combinations

import numpy as np

from .. import Floats, Wholes, require
from ..fields import Watch
from ..numbers import LONG, as_exact

LEAST_GAP, LEAST_THICKNESS = 5e-12, 1e-8
MOST_GROWTH = (
    1.001  # with the 0.05% of reading floats as decimals, within what nudges and circuits leave spare
)


def long_columns(X: Floats, watch: Watch) -> dict[int, Wholes]:
    """Each as whole numbers. There are none if all are small multiples of large numbers."""
    long = {}
    for j, values in enumerate(X.T):
        watch()
        if (whole := _as_long(values)) is not None:
            long[j] = whole
    has_long_steps = any(np.gcd.reduce(own - own[0]) <= np.abs(own).max() // LONG for own in long.values())
    return long if has_long_steps and X.shape[1] > 1 else {}


def _as_long(values: Floats) -> Wholes | None:
    size = np.abs(values).max()
    if size < 100 or values.min() == values.max() or not (exact := as_exact(values)):
        return None
    return exact[0] if size >= 2.0**53 or np.abs(exact[0]).max() >= LONG else None


def changed(long: dict[int, Wholes], differences: Wholes, watch: Watch) -> dict[int, Wholes]:
    """Each long column is then a constant plus multiples of the changed ones, and the reverse.

    Those terms must not cancel, so that no hyperplane has a lower clearance on the changed columns.
    """
    new, place = {j: _shifted(own) for j, own in long.items()}, list(long).index
    parts = np.eye(len(long))
    for target, source, factor in differences.tolist():
        watch()
        require(target != source and {target, source} <= set(long), "a difference is not of two long columns")
        most = int(np.abs(new[target]).max()) + abs(factor) * int(np.abs(new[source]).max())
        new[target] = new[target] - factor * new[source]
        parts[:, place(source)] += factor * parts[:, place(target)]
        require(most < 2**62 and np.abs(parts).max() < 2**52, "a difference is too large")
    new = {j: _shifted(own) for j, own in new.items()}
    if long:
        before, after = np.array(list(long.values()), float).T, np.array(list(new.values()), float).T
        sizes = np.abs(before[0] - parts @ after[0]) + np.abs(after) @ np.abs(parts).T
        require((sizes <= MOST_GROWTH * np.abs(before)).all(), "its differences lower a clearance")
    return new


def _shifted(whole: Wholes) -> Wholes:
    return whole - np.clip(0, whole.min(), whole.max())


def is_too_fine(wholes: list[Wholes], watch: Watch) -> bool:
    """Whether the rows lie very near a hyperplane, or two nearly tie in a column, sum or difference."""
    if not (long := [own for own in wholes if np.abs(own).max() >= LONG]):
        return False
    rows = np.array([*(own / np.median(np.abs(own[own != 0])) for own in long), np.ones(len(long[0]))])
    if (
        np.linalg.svd(rows / np.abs(rows).max(axis=0), compute_uv=False)[-1]
        < LEAST_THICKNESS * len(long[0]) ** 0.5
    ):
        return True
    for a, b in combinations([*long, 0 * long[0]], 2):
        watch()
        for values in (a - b, a + b):
            order = values.argsort()
            gaps, size = np.diff(values[order]), (np.abs(a) + np.abs(b))[order]
            if ((gaps > 0) & (gaps <= LEAST_GAP * np.maximum(size[1:], size[:-1]))).any():
                return True
    return False
