"""The usual way to a scorecard: fit a sparse logistic rule, scale its coefficients and round them."""

import numpy as np

from erm01_solvers.arrays import Floats, Indices
from erm01_solvers.search.control import Control
from erm01_solvers.sweep import sweep

from ..estimators.surrogate import choose_C
from ..families.scorecard.classifier import Cuts, Scorecard
from ..families.scorecard.family import Scorecards
from ..problem.checked import GivenRows, Problem
from ..problem.fitting.folds import DEFAULT_FOLDS
from ..problem.fitting.surrogate import Surrogate

LEVELS = 100  # sizes of points at which a scale is tried; up to 25 points, that is all of them


def rounded_logistic(problem: Problem, family: Scorecards) -> Scorecard:
    """Of all the scales, each with its best threshold, the card of least training risk."""
    items, terms = family.settled(problem, Control()).items, problem.terms
    cuts, X, signs = items.cuts, items.X, items.signs
    kept = [_most_telling(X, terms.cost, signs, own) for own in items.required]
    surrogate = Surrogate("logistic", "unbiased", family.max_features, signs, kept)
    on_items = Problem(X, None, terms, GivenRows(X, terms.labelled, slice(None)))
    coef = surrogate.fit(X, terms, choose_C(surrogate, on_items, DEFAULT_FOLDS)).coef
    least = np.zeros(len(coef), np.int64)  # an included item gets a point where it would round to none
    least[kept] = np.where(signs, signs, np.where(coef < 0, -1, 1))[kept]
    rounded = (np.where(points, points, least) for points in roundings(coef, family.max_points))
    cards = (_card(points, cuts, problem) for points in rounded)
    return min(cards, key=lambda card: round(problem.risk_of(card), 12))  # of equals, the smallest points


def _most_telling(X: Floats, cost: Floats, signs: Indices, items: Indices) -> int:
    """The one that goes most with the costs, in a direction that its sign allows."""
    lean = (cost.mean() - cost) @ X[:, items]
    return int(items[np.where(signs[items], signs[items] * lean, np.abs(lean)).argmax()])


def roundings(coef: Floats, max_points: int) -> list[Indices]:
    """From no points upwards. A coefficient that outgrows `max_points` stays there."""
    levels = np.unique(np.rint(np.geomspace(1, max_points, LEVELS)))
    # The points change only where a coefficient passes a half, so the scales just beyond give every rounding.
    with np.errstate(over="ignore"):
        scaled = [coef / size * (level - 0.5 + 1e-6) for size in np.abs(coef[coef != 0]) for level in levels]
    points = np.rint(np.clip([np.zeros(len(coef)), *scaled], -max_points, max_points)).astype(np.int64)
    return sorted(np.unique(points, axis=0), key=lambda own: np.abs(own).sum())


def _card(points: Indices, cuts: Cuts, problem: Problem) -> Scorecard:
    totals = Scorecard(points, 0, None, cuts).totals(problem.X)
    split = sweep(totals[:, None], problem.terms.cost, Control(), signs=np.array([1])).classifier
    if split.threshold == -np.inf:
        return Scorecard(0 * points, -0.5 if split.positive_above else 0.5, problem.names, cuts)
    return Scorecard(points, split.threshold, problem.names, cuts)
