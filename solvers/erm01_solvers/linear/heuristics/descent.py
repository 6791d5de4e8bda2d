"""Newton's method on smooth stand-ins for the 0-1 loss."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np

from ...arrays import Floats
from ...sampling import seeded, weighted_sample
from ...search.control import Control
from ..geometry.rows import Rows
from .coordinates import Coordinates, set_up_work

DESCENT_ROWS = 4000
LOGISTIC_STEPS, SIGMOID_STEPS, ROUGH_STEPS = 25, 8, 4
STEP_LENGTHS = np.array([0, 0.25, 1, 2.5])


def logistic_path(space: Coordinates, control: Control, rough: bool = False) -> Iterator[Floats]:
    """The weighted logistic regression on all rows, and then ever sharper sigmoid fits from there."""
    unit, length, weight = space.unit, space.length, space.weight
    point, scores, loss = np.zeros(space.rank), np.zeros(len(unit)), np.log(2) * weight.sum()
    for _ in range(ROUGH_STEPS if rough else LOGISTIC_STEPS):
        before, advance = loss, partial(_logistic_step, unit, length, weight, scores, loss)
        step, scores, loss = control.run_interruptibly(advance, _step_work(unit))
        point = point + step
        if not before - loss > 1e-7 * before or not (scores <= 0).any():
            break
    yield space.direction(point)
    for _ in range(ROUGH_STEPS if rough else SIGMOID_STEPS):
        point = _sigmoid_step(unit, weight, (1.7 if rough else 1.3) * point, control)
        yield space.direction(point)


def signed_logistic_path(rows: Rows, control: Control, rough: bool = False) -> Iterator[Floats]:
    """The same, fitted again without the columns whose coefficients break their signs, until none does."""
    signs, points, columns = rows.signs, rows.points, np.arange(rows.z.shape[1] - 1)
    while len(columns):
        kept = Rows(np.ascontiguousarray(points.z[:, [*columns, -1]]), points.weight)
        space = control.run_interruptibly(partial(Coordinates, kept), set_up_work(kept))
        path = logistic_path(space, control, rough)
        broken = signs[columns] * (first := next(path))[:-1] < 0
        if not broken.any():
            yield from (rows.embedded(direction, columns) for direction in chain([first], path))
            return
        columns = columns[~broken]


def resampled_descent(space: Coordinates, rng: np.random.Generator, control: Control) -> Floats:
    """The same on a sample with random weights, which starts in another valley. A point, not a direction."""
    unit, weight = space.sample(max(DESCENT_ROWS, 200 * space.rank), rng)
    weight, point = weight * rng.gamma(rng.choice([1, 4]), size=len(weight)), np.zeros(space.rank)
    for _ in range(3):
        wrong = _sigmoid(-unit @ point)
        step = partial(_newton_step, unit, weight * wrong, weight * wrong * (1 - wrong))
        point = point + control.run_interruptibly(step, _step_work(unit))
    for _ in range(SIGMOID_STEPS):
        point = _sigmoid_step(unit, weight, 1.3 * point, control)
    return point


def interpolating(rows: Rows) -> Floats:
    """Least squares for z . v = 1, which gets every row right where they are independent."""
    points = rows.z * rows.z[:, -1:]
    centre = np.append(points[0, :-1], 0)
    with np.errstate(all="ignore"):
        centred = np.nan_to_num(points - centre)
        size = np.abs(centred).max(axis=0)
        size[size == 0] = 1
        direction = np.linalg.lstsq(centred / size, rows.z[:, -1], rcond=1e-11)[0] / size
        direction[-1] -= direction @ centre
    return direction


def _logistic_step(
    unit: Floats, length: Floats, weight: Floats, scores: Floats, loss: float
) -> tuple[Floats, Floats, float]:
    """The step, and the scores and the loss after it."""
    wrong = _sigmoid(-scores)
    pull = weight * wrong * length
    step = _newton_step(unit, pull, pull * (1 - wrong) * length)
    change = unit @ step * length
    for share in (1, 1 / 4, 1 / 16, 1 / 256):
        if (lower := weight @ _softplus(-scores - share * change)) < loss:
            return share * step, scores + share * change, float(lower)
    return 0 * step, scores, loss


def _sigmoid_step(unit: Floats, weight: Floats, point: Floats, control: Control) -> Floats:
    """Turn the point, keeping its length, which is the sigmoid's sharpness. A sigmoid lets go of outliers."""

    def turn() -> Floats:
        wrong = _sigmoid(-(unit @ point))
        slope = weight * wrong * (1 - wrong)
        trials = point + STEP_LENGTHS[:, None] * _newton_step(unit, slope, slope / 2)
        trials *= np.linalg.norm(point) / (np.linalg.norm(trials, axis=1, keepdims=True) + 1e-300)
        return np.asarray(trials[np.argmin(_sigmoid(-trials @ unit.T) @ weight)])

    return control.run_interruptibly(turn, _step_work(unit))


def _newton_step(unit: Floats, pull: Floats, bend: Floats) -> Floats:
    """The gradient is exact. The curvature needs only a sample."""
    rows, size = unit, max(DESCENT_ROWS, 50 * unit.shape[1])
    if len(unit) > 2 * size:
        chosen, bend = weighted_sample(bend, size, seeded())
        rows = unit[chosen]
    curvature = (rows.T * bend) @ rows
    ridge = (1e-7 * curvature.trace() + 1e-200) * np.eye(len(curvature))
    return np.linalg.solve(curvature + ridge, pull @ unit)


def _step_work(unit: Floats) -> float:
    return 100 * len(unit) + unit.size * (3 + unit.shape[1] / 10)


def _sigmoid(score: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.minimum(np.maximum(score, -30), 30)))


def _softplus(score: Floats) -> Floats:
    return np.maximum(score, 0) + np.log1p(np.exp(-np.abs(score)))
