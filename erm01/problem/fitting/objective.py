"""The penalised surrogate risk of a linear score, and its minimiser."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from .losses import LOSSES, Loss, ramp, ramp_derivatives
from .newton import minimise_smooth

# Each solve starts the next, with sharper corners. The last is within about 1e-6 of the true objective.
WIDTHS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6)


@dataclass(frozen=True)
class SurrogateRisk:
    """(positive . loss(z) + negative . loss(-z) + penalty . v^2 / 2) / total, where z = rows @ v.

    `negative` is below 0 on a labelled row. With `non_negative`, its sum counts only where above 0.
    """

    rows: Floats
    positive: Floats
    negative: Floats
    penalty: Floats
    loss: Loss = LOSSES["logistic"]
    non_negative: bool = False
    width: float = WIDTHS[0]

    @cached_property
    def _parts(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The rows with positive weight, and the three weights over the total."""
        total, kept = abs(self.positive.sum() + self.negative.sum()) or 1.0, self.positive > 0
        return self.rows[kept], self.positive[kept] / total, self.negative / total, self.penalty / total

    @property
    def is_all_positive(self) -> bool:
        """Whether the positives so outweigh all rows that the risk only falls as the intercept grows."""
        return bool(self.negative.sum() + (0 if self.loss.linear_tail else self.positive.sum()) <= 0)

    @property
    def is_saddle(self) -> bool:
        """Whether the risk curves down for ever along some direction, and so has no minimum.

        A row's square has the weight `positive + negative`, which a miss cost below 1 can take below 0.
        Only the squared loss grows as fast as the penalty.
        """
        if self.loss is not LOSSES["squared"] or self.non_negative or self.is_all_positive:
            return False
        if (self.positive + self.negative >= 0).all():
            return False
        return bool(np.linalg.eigvalsh(self.derivatives(np.zeros(len(self.penalty)))[1])[0] <= 0)

    def on(self, columns: Flags) -> "SurrogateRisk":
        if columns.all():
            return self
        return replace(self, rows=self.rows[:, columns], penalty=self.penalty[columns])

    def rounded(self, width: float) -> "SurrogateRisk":
        return self if width == self.width else replace(self, width=width)

    def value(self, point: Floats) -> float:
        positive_rows, positive, negative, penalty = self._parts
        on_negatives = negative @ self.loss.value(self.rows @ -point, self.width)
        if self.non_negative:
            on_negatives = ramp(on_negatives, self.width)
        on_positives = positive @ self.loss.value(positive_rows @ point, self.width)
        return float(on_positives + on_negatives + penalty @ point**2 / 2)

    def gradient(self, point: Floats) -> Floats:
        """Without the Hessian, which is dear on many columns."""
        positive_rows, positive, negative, penalty = self._parts
        margins, slope = self.rows @ -point, 1.0
        if self.non_negative:
            slope, _ = ramp_derivatives(negative @ self.loss.value(margins, self.width), self.width)
        falling = (negative * self.loss.derivatives(margins, self.width)[0]) @ self.rows
        rising = (positive * self.loss.derivatives(positive_rows @ point, self.width)[0]) @ positive_rows
        return rising - slope * falling + penalty * point

    def derivatives(self, point: Floats) -> tuple[Floats, Floats]:
        positive_rows, positive, negative, penalty = self._parts
        falling, hessian = self._sum_derivatives(self.rows, negative, -point)
        if self.non_negative:
            on_negatives = negative @ self.loss.value(self.rows @ -point, self.width)
            slope, bend = ramp_derivatives(on_negatives, self.width)
            falling, hessian = slope * falling, slope * hessian + bend * np.outer(falling, falling)
        rising, curvature = self._sum_derivatives(positive_rows, positive, point)
        return rising - falling + penalty * point, curvature + hessian + np.diag(penalty)

    def _sum_derivatives(self, rows: Floats, weight: Floats, point: Floats) -> tuple[Floats, Floats]:
        first, second = self.loss.derivatives(rows @ point, self.width)
        return (weight * first) @ rows, (rows.T * (weight * second)) @ rows


def ridge_penalty(rows: Floats, C: float) -> Floats:
    """scikit-learn's convention: C times the summed loss, plus |coef|^2 / 2, with a free intercept."""
    return np.append(np.full(rows.shape[1] - 1, 1 / C), 0.0)


def best_direction(risk: SurrogateRisk, widths: tuple[float, ...] = WIDTHS) -> tuple[Floats, bool]:
    """The coefficients and the intercept of least risk, and whether the search converged."""
    origin = np.zeros(risk.rows.shape[1])
    if not risk.positive.any():
        return np.append(origin[:-1], -1.0), True
    if risk.is_all_positive:
        return np.append(origin[:-1], 1.0), True
    if risk.is_saddle:
        return origin, False
    widths = widths if risk.loss.has_corners or risk.non_negative else widths[-1:]
    stages = [risk.rounded(width) for width in widths]
    found = [_descend(stages, start) for start in _starts(risk, origin)]
    return min(found, key=lambda end: stages[-1].value(end[0]))


def _starts(risk: SurrogateRisk, origin: Floats) -> list[Floats]:
    if risk.loss is not LOSSES["sigmoid"]:
        return [origin]
    # From the origin, the sigmoid loss can slide to a constant classifier and stay there.
    least_squares, _ = best_direction(replace(risk, loss=LOSSES["squared"], non_negative=False))
    starts = [origin, 4 * least_squares]
    return [*starts, best_direction(replace(risk, non_negative=False))[0]] if risk.non_negative else starts


def _descend(stages: list[SurrogateRisk], point: Floats) -> tuple[Floats, bool]:
    converged = False
    for stage in stages:
        point, converged = minimise_smooth(stage, point)
    return point, converged
