import numpy as np
import pytest

from erm01_solvers.linear.near_optima import drawing
from erm01_solvers.linear.near_optima.drawing import near_optima
from erm01_solvers.search.control import Control


def instance(count, nats):
    rng = np.random.default_rng(3)
    rows = np.c_[rng.normal(size=(count, 2)), np.ones(count)]
    return rows, np.where(rows @ [1, -0.5, 0.3] > rng.logistic(size=count), -nats, nats)


def by_weighing(rows, cost, signs):
    """The mean and the spread, from many draws of the prior."""
    points = np.random.default_rng(4).normal(size=(40_000, 3))
    points = points[(points * signs >= 0).all(axis=1)]
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    totals = np.concatenate([cost @ (rows @ part.T > 0) for part in np.array_split(points, 40)])
    weight = np.exp(totals.min() - totals)
    mean = np.average(points, axis=0, weights=weight)
    return mean, np.average((points - mean) ** 2, axis=0, weights=weight) ** 0.5


@pytest.mark.parametrize("signs", [[0, 0, 0], [0, 1, 0], [-1, -1, 0]])
@pytest.mark.parametrize(("count", "nats", "most_rows"), [(60, 0.4, 1000), (1500, 0.03, 1000)])
def test_the_draws_follow_the_stated_weights(monkeypatch, signs, count, nats, most_rows):
    monkeypatch.setattr(drawing, "MOST_ROWS", most_rows)
    rows, cost = instance(count, nats)
    draws = near_optima(rows, cost, np.array(signs), np.zeros(3), 0, Control())
    mean, spread = by_weighing(rows, cost, signs)
    assert (draws * signs >= 0).all()
    assert draws.mean(axis=0) == pytest.approx(mean, abs=0.06)
    assert draws.std(axis=0) == pytest.approx(spread, abs=0.04)


def test_an_optimum_too_narrow_to_find_is_taken_from_the_search():
    rng = np.random.default_rng(0)
    common, apart = rng.normal(size=(1500, 2)), rng.normal(size=(1500, 2))
    rows = np.c_[common, common + 1e-4 * apart, np.ones(1500)]
    cost, best = np.where(apart.sum(axis=1) > 0, -1.0, 1.0), np.array([-1.0, -1, 1, 1, 0])
    mean = near_optima(rows, cost, np.zeros(5, np.int64), best, 0, Control()).mean(axis=0)
    assert np.mean((rows @ mean > 0) == (cost < 0)) > 0.95
