"""A rule's chances from its training rows: one for each leaf or whole total, or else a curve on the score."""

from dataclasses import replace

import numpy as np

from erm01_solvers.arrays import Floats, Indices

from .bands import band_starts
from .fit import Evidence, rising_chances
from .layout import Layout
from .rows import PlacedRows, Shares
from .table import Chances, Curve, comparable

# The knots of a curve, in units of the typical score. They are even near 0, and spread out in the tails.
STEP, KNOTS_A_SIDE = 0.125, 36
KNOTS = np.sinh(STEP * np.arange(-KNOTS_A_SIDE, KNOTS_A_SIDE + 1))
LEAST_SCALE, MOST_SCALE = 1e-290, 1e290
# What is believed of the log odds before any row is seen, as standard deviations: of a curve's slope, of
# that slope's change along one unit, and of a leaf's distance from the mean.
SLOPE, BEND, LEAF_SPREAD = 2.0, 2.0, 2.2
MOST_BANDS, MOST_TOTALS, WIDEST_TOTALS = 8, 20, 60
CLEAR_OF_EVEN, JUST_ABOVE_0 = 1e-9, 1e-300


def estimated_chances(rows: PlacedRows, layout: Layout, break_even: float | None) -> Chances:
    """A rule of least risk is meant to be positive where the chance is above `break_even`."""
    shares = Shares.of(rows)
    if layout.leaf_scores is not None:
        chances = _of_leaves(rows, shares, layout, break_even)
    else:
        chances = _of_scores(rows._replace(places=comparable(rows.places)), shares, layout, break_even)
    return chances if rows.has_prior else _as_lifts(chances)


def _of_leaves(rows: PlacedRows, shares: Shares, layout: Layout, break_even: float | None) -> Chances:
    """Leaves of one score share a chance."""
    scores, level = np.unique(np.array(layout.leaf_scores), return_inverse=True)
    leaf, count = rows.places.astype(np.intp), len(scores)
    positive, marginal = (_sums(level, _sums(leaf, own, len(level))) for own in shares[:2])
    evidence = Evidence.of(shares, positive, marginal, layout.freedom)
    chances = rising_chances(evidence, (np.eye(count) - 1 / count) / LEAF_SPREAD**2, layout.freedom)
    negatives = scores <= 0
    chances = _on_own_sides(chances, evidence.population, int(negatives.sum()), break_even)
    edges = np.arange(0.5, len(level) - 1, dtype=np.float64)
    first_positive = int(negatives[level].sum())
    return _table(rows, evidence.prior, leaf, np.arange(len(level)), first_positive, edges, chances[level])


def _of_scores(rows: PlacedRows, shares: Shares, layout: Layout, break_even: float | None) -> Chances:
    knots, cell, along = _knots_around(rows.places, rows.weight)

    def at_ends(weights: Floats) -> tuple[Floats, Floats]:
        """What each cell's rows give to its lower knot and to its upper one, by their nearness."""
        upper = _sums(cell, weights * along, len(knots) - 1)
        return _sums(cell, weights * (1 - along), len(knots) - 1), upper

    population, first_positive = at_ends(shares.marginal), int(np.sum(knots < 0))
    positive, marginal = (
        np.append(lower, 0) + np.append(0, upper) for lower, upper in (at_ends(shares.positive), population)
    )
    evidence = Evidence.of(shares, positive, marginal, layout.freedom)
    chances = rising_chances(evidence, _roughness(len(knots)), layout.freedom)
    # Each cell has two ends of its own, so that the curve can step at a score of 0.
    ends, masses = np.column_stack([chances[:-1], chances[1:]]).ravel(), np.column_stack(population).ravel()
    ends = _on_own_sides(ends, masses, 2 * first_positive, break_even)
    curve = _curve(knots, ends[::2], ends[1::2])
    if (totals := _whole_totals(rows.places, layout.threshold)) is not None:
        assert layout.threshold is not None
        return _of_totals(rows, shares, totals, layout.threshold, curve, evidence.prior)
    mass, found = (own[::2] + own[1::2] for own in (masses, masses * ends))
    means = _means(found, mass, ends[::2])
    starts = band_starts(_sums(cell, shares.draws, len(means)), means, first_positive, MOST_BANDS)
    values = _means(np.add.reduceat(found, starts), np.add.reduceat(mass, starts), means[starts])
    table = _table(rows, evidence.prior, cell, starts, first_positive, knots[starts[1:]], values)
    return replace(table, curve=curve)


def _of_totals(
    rows: PlacedRows, shares: Shares, totals: Floats, threshold: float, curve: Curve, prior: float
) -> Chances:
    """Steps in place of the curve, so that the printed table gives the very chances that the rule does."""
    cell = (totals - totals.min()).astype(np.intp)
    scores = totals.min() + np.arange(cell.max() + 1) - threshold
    chances, mass = np.interp(scores, curve.scores, curve.values), _sums(cell, shares.marginal)
    first_positive = int(np.sum(scores <= 0))
    starts = band_starts(_sums(cell, shares.draws), chances, first_positive, MOST_TOTALS)
    values = _means(np.add.reduceat(mass * chances, starts), np.add.reduceat(mass, starts), chances[starts])
    edges = np.where(starts == first_positive, 0, scores[starts] - 0.5)[1:]
    return _table(rows, prior, cell, starts, first_positive, edges, values)


def _whole_totals(scores: Floats, threshold: float | None) -> Floats | None:
    if threshold is None or not max(abs(threshold), np.abs(scores).max()) < 2**31:
        return None
    totals = np.rint(scores + threshold)
    return totals if np.ptp(totals) <= WIDEST_TOTALS and (totals - threshold == scores).all() else None


def _knots_around(scores: Floats, weight: Floats) -> tuple[Floats, Indices, Floats]:
    """The knots; and for each score the cell between two of them that holds it, and how far along.

    The knots are round numbers, so that they give away no row's score.
    """
    sizes = np.abs(scores).clip(LEAST_SCALE, MOST_SCALE)
    # A mean of roots is swayed neither by a few huge scores nor by a few tiny ones.
    scale = np.average(sizes**0.25, weights=weight / weight.max()) ** 4
    knots = np.array([float(f"{knot:.2g}") for knot in float(f"{scale:.2g}") * KNOTS])
    cell = knots[1:-1].searchsorted(scores)
    lower = knots[cell]
    along = (scores.clip(knots[0], knots[-1]) - lower) / np.diff(knots)[cell]
    return knots[cell.min() : cell.max() + 2], cell - cell.min(), along


def _roughness(knots: int) -> Floats:
    slopes, bends = (np.diff(np.eye(knots), order, axis=0) for order in (1, 2))
    return slopes.T @ slopes / (SLOPE * STEP) ** 2 / (knots - 1) + bends.T @ bends / (BEND**2 * STEP**3)


def _on_own_sides(chances: Floats, mass: Floats, first_positive: int, break_even: float | None) -> Floats:
    """So that the chances and `predict` agree, unless a whole side of the rule may be no more than noise."""
    if break_even is None:
        return chances
    excess = mass * (chances - break_even)
    if excess[:first_positive].sum() > CLEAR_OF_EVEN or excess[first_positive:].sum() < -CLEAR_OF_EVEN:
        return chances
    return np.append(
        chances[:first_positive].clip(max=break_even * (1 - CLEAR_OF_EVEN)),
        chances[first_positive:].clip(min=break_even * (1 + CLEAR_OF_EVEN)),
    )


def _curve(knots: Floats, at_lower: Floats, at_upper: Floats) -> Curve:
    points = dict(zip(knots.tolist(), [float(at_lower[0]), *at_upper.tolist()], strict=True))
    for cell in np.flatnonzero(at_lower[1:] != at_upper[:-1]) + 1:  # only at 0 can it step
        points[JUST_ABOVE_0] = float(at_lower[cell])
    return Curve(*zip(*sorted(points.items()), strict=True))


def _sums(cell: Indices, weights: Floats, cells: int = 0) -> Floats:
    return np.bincount(cell, weights, cells).astype(np.float64, copy=False)


def _means(sums: Floats, mass: Floats, otherwise: Floats) -> Floats:
    """Rounding must not let them fall."""
    return np.maximum.accumulate(np.divide(sums, mass, out=otherwise.copy(), where=mass > 0)).clip(max=1)


def _table(
    rows: PlacedRows,
    prior: float,
    cell: Indices,
    starts: Indices,
    first_positive: int,
    edges: Floats,
    values: Floats,
) -> Chances:
    """Each row has a `cell`. `starts` has each band's first, and `first_positive` is a cell too."""
    counts, labelled = (
        tuple(np.add.reduceat(np.bincount(own, minlength=starts[-1] + 1), starts).tolist())
        for own in (cell, cell[rows.labelled])
    )
    negatives = int(np.sum(starts < first_positive))
    return Chances(prior, tuple(edges.tolist()), negatives, counts, labelled, tuple(values.tolist()))


def _as_lifts(chances: Chances) -> Chances:
    prior = chances.prior
    assert prior

    def lifts(values: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(value / prior for value in values)

    curve = chances.curve and replace(chances.curve, values=lifts(chances.curve.values))
    return replace(chances, prior=None, values=lifts(chances.values), curve=curve)
