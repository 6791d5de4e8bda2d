"""First cards, from least squares: add one column at a time, and round at several scales."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Indices
from .merged_table import Table

FEW_COLUMNS, MOST_COLUMNS, MOST_ROWS = 5, 200, 20_000
SCALES = 1, 2, 3, 5, 10, 30, 100, 1000


def rounded_fits(table: Table, max_features: int, max_points: int) -> Iterator[tuple[int, ...]]:
    """The numbers of candidates: columns, in rising order, and then their points."""
    for columns, coef in _forward_fits(table, max_features):
        order = columns.argsort()
        yield from _rounded(table, columns[order], coef[order], max_points)


def _rounded(table: Table, columns: Indices, coef: Floats, max_points: int) -> Iterator[tuple[int, ...]]:
    for scale in sorted({min(scale, max_points) for scale in SCALES}) if coef.any() else ():
        points = np.rint(coef / np.abs(coef).max() * scale).astype(np.int64)
        points = points.clip(table.least[columns], table.most[columns])
        if (count := np.count_nonzero(points)) > 1 or (count and scale == 1):
            yield *columns[points != 0].tolist(), *points[points != 0].tolist()


def _forward_fits(table: Table, max_features: int) -> Iterator[tuple[Indices, Floats]]:
    """On all the columns chosen and, where those are many, on the first half, quarter and so on."""
    some = slice(None, None, 1 + len(table.ticks) // MOST_ROWS)
    columns, ticks = table.order[:MOST_COLUMNS], table.ticks[some]
    values, weight = np.vstack([table.values[columns, some], -np.sign(ticks)]), np.abs(ticks.astype(float))
    weight /= weight.sum() or 1
    values -= (values @ weight)[:, None]
    unit = np.abs(values).max(axis=1).clip(1e-290)
    values *= np.sqrt(weight) / unit[:, None]
    moments = values @ values.T
    left, chosen = moments.copy(), []
    for _ in range(max_features):
        lean, variance = left[-1, :-1], left.diagonal()[:-1]
        allowed = np.where(lean > 0, table.most[columns], table.least[columns]) != 0
        allowed &= variance > 1e-9 * moments.diagonal()[:-1] + 1e-100
        if not allowed.any():
            break
        chosen.append(j := int(np.where(allowed, lean**2 / variance.clip(1e-100), -1).argmax()))
        left -= np.outer(left[j], left[j] / left[j, j])
    while chosen:
        coef = np.linalg.lstsq(moments[np.ix_(chosen, chosen)], moments[chosen, -1], rcond=None)[0]
        yield columns[chosen], coef * (unit[chosen].min() / unit[chosen])
        chosen = chosen[: len(chosen) // 2] if len(chosen) > FEW_COLUMNS else []
