"""Whole numbers beyond 2**53, which float64 may merge."""

import re
from collections.abc import Callable

import numpy as np

from erm01_solvers.arrays import Floats

from ..errors import InputError

WHOLE = re.compile(r"[+-]?\d+")


def may_be_merged(values: Floats) -> bool:
    return bool(max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None)) >= 2**53)


def require_unmerged(name: str | int, values: Floats, cells: Callable[[], np.ndarray]) -> None:
    """No classifier could part such rows, so none is optimal. `cells` gives the column as it came."""
    if not len(values) or not may_be_merged(values):
        return
    rows = np.flatnonzero(np.abs(values) >= 2**53)
    _, group, counts = np.unique(values[rows], return_inverse=True, return_counts=True)
    if not len(rows := rows[counts[group] > 1]):
        return
    seen: dict[float, int] = {}
    for value, text in zip(values[rows].tolist(), map(str, cells()[rows].tolist()), strict=True):
        if WHOLE.fullmatch(text) and (other := seen.setdefault(value, int(text))) != int(text):
            raise InputError(
                f"Column {name!r} holds {other} and {text}, which float64 cannot tell apart. Subtract the "
                "column's offset, round it to a coarser unit, or leave it out."
            )
