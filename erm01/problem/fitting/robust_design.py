"""Columns on a common scale that a few far values cannot set."""

import numpy as np

from erm01_solvers.arrays import Floats, Indices

TAIL = 0.02
LEAST_RANGE = 1e-12  # of the values' size: any less is rounding
LEAST_UNIT = 1e-290
FARTHEST = 1e100
INTERCEPT_SCALE = 0.7
RARE = 1 / 3  # of all gains and losses
REACH = 4.0  # in standard deviations: a row pulls on a mean or a trend from no further


class RobustDesign:
    """`rows` holds those of `columns` that vary, standardised, and then a constant."""

    def __init__(self, X: Floats, weight: Floats, columns: Indices, sample: Indices | slice) -> None:
        """The rows in `sample` set the scales."""
        scales = {j: _scale(X[:, j], weight, sample) for j in columns.tolist() if _varies(X[:, j])}
        self.columns, self._width = np.array(list(scales), np.int64), X.shape[1]
        self._centre, self._unit = np.reshape(list(scales.values()), (-1, 2)).T
        self.rows = np.full((len(X), len(scales) + 1), INTERCEPT_SCALE)
        with np.errstate(over="ignore"):
            np.clip((X[:, self.columns] - self._centre) / self._unit, -FARTHEST, FARTHEST, self.rows[:, :-1])

    def lean_to_rare_side(self, cost: Floats) -> None:
        """Move the origin towards the gains, or the losses, where they are rare.

        A boundary then lies far from the mean row, and most hyperplanes near it would call all rows alike.
        """
        side = min(np.maximum(cost, 0), np.maximum(-cost, 0), key=np.sum)
        if 0 < (share := side.sum() / np.abs(cost).sum()) < RARE:
            shift = (1 - share / RARE) * (side / side.sum()) @ np.clip(self.rows[:, :-1], -REACH, REACH)
            self.rows[:, :-1] -= shift
            self._centre += shift * self._unit

    def direction_of(self, hyperplane: Floats) -> Floats:
        """From coefficients and an intercept in the units of X to a direction for `rows`."""
        coef = hyperplane[self.columns]
        with np.errstate(over="ignore", invalid="ignore"):
            return np.append(coef * self._unit, (hyperplane[-1] + coef @ self._centre) / INTERCEPT_SCALE)

    def hyperplanes(self, directions: Floats) -> Floats:
        """The reverse, for a direction in each row."""
        planes = np.zeros((len(directions), self._width + 1))
        planes[:, self.columns] = directions[:, :-1] / self._unit
        planes[:, -1] = INTERCEPT_SCALE * directions[:, -1] - directions[:, :-1] @ (self._centre / self._unit)
        return planes


def _varies(values: Floats) -> bool:
    low, high = float(values.min()), float(values.max())
    return high - low > max(LEAST_RANGE * max(-low, high), LEAST_UNIT)


def _scale(column: Floats, weight: Floats, sample: Indices | slice) -> tuple[float, float]:
    """The mean and the standard deviation, with each tail drawn in."""
    rows = sample if _varies(column[sample]) else slice(None)
    values, weight = column[rows], weight[rows]
    # Just off the tail's share, so that rounding in a sum of weights cannot choose between two rows.
    ends = np.quantile(
        values, [TAIL * (1 + 1e-7), 1 - TAIL * (1 + 1e-7)], weights=weight, method="inverted_cdf"
    )
    is_flag = ((values == values.min()) | (values == values.max())).all()
    if _varies(ends):
        values = np.clip(values, *ends)
    size = float(np.abs(values).max())
    values = values / size  # or the squares might leave the range of floats
    mean = float(np.average(values, weights=weight))
    # A rare flag has a small deviation, but no more claim to a large coefficient than a common one.
    unit = np.ptp(values) / 2 if is_flag else np.average((values - mean) ** 2, weights=weight) ** 0.5
    return mean * size, max(max(float(unit), LEAST_RANGE) * size, LEAST_UNIT)
