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
        for group in range(len(table.group_starts) - 2):
            own = np.flatnonzero(table.group[columns] == group)
            if not points[own].any():
                most, least = table.most[columns[own[0]]], table.least[columns[own[0]]]
                points[own[0]] = 1 if most and (coef[own[0]] >= 0 or not least) else -1
        if (count := np.count_nonzero(points)) > 1 or (count and scale == 1):
            yield *columns[points != 0].tolist(), *points[points != 0].tolist()


def _forward_fits(table: Table, max_features: int) -> Iterator[tuple[Indices, Floats]]:
    """On all the columns chosen and, where those are many, on the first half, quarter and so on."""
    some = slice(None, None, 1 + len(table.ticks) // MOST_ROWS)
    groups = len(table.group_starts) - 2
    telling = np.arange(len(table.order)) - table.group_starts[table.group[table.order]]
    columns, ticks = table.order[telling < max(MOST_COLUMNS // (groups + 1), 1)], table.ticks[some]
    values, weight = np.vstack([table.values[columns, some], -np.sign(ticks)]), np.abs(ticks.astype(float))
    weight /= weight.sum() or 1
    values -= (values @ weight)[:, None]
    unit = np.abs(values).max(axis=1).clip(1e-290)
    values *= np.sqrt(weight) / unit[:, None]
    moments = values @ values.T
    left, chosen = moments.copy(), []
    for slot in range(max_features):
        lean, variance = left[-1, :-1], left.diagonal()[:-1]
        allowed = np.where(lean > 0, table.most[columns], table.least[columns]) != 0
        is_new = variance > 1e-9 * moments.diagonal()[:-1] + 1e-100
        promise = np.where(allowed & is_new, lean**2 / variance.clip(1e-100), -1)
        if slot < groups:
            promise[table.group[columns] != slot] = -2
        elif promise.max() < 0:
            break
        chosen.append(j := int(promise.argmax()))
        if is_new[j]:
            left -= np.outer(left[j], left[j] / left[j, j])
    while len(chosen) >= max(groups, 1):
        coef = np.linalg.lstsq(moments[np.ix_(chosen, chosen)], moments[chosen, -1], rcond=None)[0]
        yield columns[chosen], coef * (unit[chosen].min() / unit[chosen])
        chosen = chosen[: len(chosen) // 2] if len(chosen) > FEW_COLUMNS else []
