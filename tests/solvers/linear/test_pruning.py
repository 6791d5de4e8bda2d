"""Pruning rules on inputs made to sit at their edge, which random tables seldom do."""

from fractions import Fraction
from itertools import islice

import numpy as np
import pytest

from awkward import table
from erm01_solvers.linear.boxes import anytime, search
from erm01_solvers.linear.boxes.explore import SETTINGS, explore, faces, new_call
from erm01_solvers.linear.boxes.flats import Flats
from erm01_solvers.linear.boxes.layout import lay_out
from erm01_solvers.linear.boxes.lemma_pool import NO_LEMMAS, LemmaPool
from erm01_solvers.linear.boxes.records import BOUNDING, Geometry
from erm01_solvers.linear.geometry.incumbent import Incumbent
from erm01_solvers.linear.geometry.perturbation import row_perturbations
from erm01_solvers.linear.geometry.rows import signed_rows
from erm01_solvers.linear.geometry.separation import Separator
from erm01_solvers.linear.methods import method_named
from erm01_solvers.linear.subsets.columns import by_columns
from erm01_solvers.linear.subsets.screener import Screener
from erm01_solvers.linear.subsets.search import SubsetSearch
from erm01_solvers.search.control import Control
from erm01_solvers.search.pipeline import Pipeline
from vertices import least_cost


class Refusing(Incumbent):
    """As where no direction that is offered can clear the rows."""

    def offer(self, direction):
        return np.inf


def solved(seed, max_features=None):
    """The rows, and their least loss."""
    X, cost = table("continuous", seed, 40, 3)
    rows = signed_rows(X, cost).nonzero_weight()
    return rows, least_cost(X, cost, max_features) - rows.perfect_cost


def bound_around_a_speck(point, count, error=0.0):
    """The kernel's bound on a face, for rows that are all right only within about 1e-10 of a point of it.

    The frame shows each row's value too low by `error`, which its noise admits to.
    """
    angles = 0.3 + 2 * np.pi * np.arange(count) / count
    slopes = np.c_[np.cos(angles), np.sin(angles)] / 2
    z = np.c_[1e-10 - slopes @ point, slopes]
    assert (z @ [1, *point] > 0.9e-10).all()
    ones, call = np.ones(count), new_call(1e-10)
    geometry = Geometry(z - [error, 0, 0], ones, z, ones, np.empty(0), 3e-14 + 2 * error)
    call["cutoff"], call["mode"], call["budget"] = 0.5, BOUNDING, 10**7
    explore(
        tuple(geometry),
        np.arange(count, dtype=np.int32),
        faces(3, count)[:1],
        NO_LEMMAS,
        call,
        np.empty(0, np.float32),
    )
    return call["cutoff"][0]


@pytest.mark.parametrize("conflict_rows", [0, 100])
@pytest.mark.parametrize("point", [(0, 0), (0.5, -0.25), (-0.375, 0.625)])
def test_rows_that_are_right_only_at_a_corner_are_not_lost(point, conflict_rows, monkeypatch):
    monkeypatch.setitem(SETTINGS, "conflict_rows", [conflict_rows] * 17)
    monkeypatch.setitem(SETTINGS, "lemma_rows", 100)
    assert bound_around_a_speck(point, 40) == 0


@pytest.mark.parametrize("levels", [2, 6])
def test_the_lookahead_loses_no_row_that_is_right_at_a_corner(levels, monkeypatch):
    monkeypatch.setitem(SETTINGS, "lookahead_levels", levels)
    monkeypatch.setitem(SETTINGS, "lemma_rows", 100)
    for point in np.random.default_rng(0).integers(-15, 16, (20, 2)) / 16:
        assert bound_around_a_speck(point, 40) == 0


@pytest.mark.parametrize("error", [0, 1e-9])
def test_a_leaf_takes_no_conflict_from_within_the_noise(error):
    assert bound_around_a_speck((0.3, -0.2), 5, error) == 0


def test_the_noise_covers_the_rounding_of_a_frame():
    rng = np.random.default_rng(0)
    start = rng.normal(size=30)
    layout = lay_out(signed_rows(np.c_[start, start + 1e-7 * rng.normal(size=30)], np.ones(30)))
    frame, geometry, exact = layout.view.frame, Geometry(*layout.geometry), np.vectorize(Fraction, [object])
    z = exact(geometry.z)
    mixed = (z[:, frame.columns] - z[:, -1:] * exact(frame.centre)) * exact(frame.scale) @ exact(frame.mixing)
    errors = np.abs(mixed / exact(geometry.length)[:, None] - exact(geometry.unit)).sum(axis=1)
    assert 1e-12 < errors.max() < geometry.noise


def test_relations_that_contradict_each_other_by_very_little_explain_no_row():
    """On this row the third is a mix of the others, plus a constant that no move can take up."""
    rng = np.random.default_rng(0)
    for _ in range(50):
        slopes = rng.integers(1, 30, (3, 2)) * 1.0
        mixes = np.c_[slopes, -slopes.sum(axis=1), [0, 0, 2.0**-150]]
        relations = np.array([0, 1, 2, 6]), np.arange(3, 6), mixes, np.ones(7)
        assert row_perturbations(np.array([[1.0, 1, 1, 0, 0, 0, 1]]), relations)[0] == np.inf


def test_rows_that_miss_a_circuit_by_more_than_the_clearance_are_separable():
    z = np.array([[1.0, 1, 1], [-2, -2 - 1e-10, -1], [3, 3, 1], [0, -5, -1]])
    assert (z @ [1, -1, 5e-11] > 1e-12 * np.abs(z) @ [1, 1, 5e-11]).all()
    assert not len(Separator(z, Control()).decide(np.ones(len(z), bool)).circuit)


def test_a_point_that_is_refused_still_limits_the_bound():
    rows, right = solved(0)
    best = Refusing(rows, right + 1e-6)
    list((prover := search.BoxSearch(lay_out(rows), best, Control(60), Pipeline(1))).steps())
    assert prover.bound <= right + 1e-12


def test_a_subsets_point_that_is_refused_still_limits_the_bound():
    rows, right = solved(0, max_features=2)
    best = Refusing(rows, right + 1e-6, np.eye(4)[-1])
    list((prover := SubsetSearch(best, 2, method_named("bnb"), Control(60), Pipeline(1))).steps())
    assert prover.bound <= right + 1e-12


def test_a_target_above_the_optimum_is_not_proved(monkeypatch):
    monkeypatch.setattr(anytime, "HEAD_START", -(10**10))
    rows, right = solved(0)
    prover = anytime.AnytimeSearch(rows, Refusing(rows, 3 * right), Control(60), Pipeline(1))
    assert max(prover.bound for _ in islice(prover.steps(), 40)) == pytest.approx(right)


@pytest.mark.parametrize("seed", range(3))
def test_boxes_that_threads_hold_count_towards_the_bound(seed, monkeypatch):
    monkeypatch.setattr(search, "FIRST_BUDGET", 0)
    monkeypatch.setattr(search, "FULL_BUDGET", 0)
    rows, right = solved(seed)
    best = Incumbent(rows, right + 1e-6)
    with Pipeline(8) as pipeline:
        prover = search.BoxSearch(lay_out(rows), best, Control(60), pipeline)
        assert all(min(prover.bound, best.cutoff) <= right + 1e-12 for _ in prover.steps())


@pytest.mark.parametrize("kind", [Incumbent, Refusing])
def test_a_flat_closes_only_once_the_incumbent_is_as_good(kind):
    rows, right = solved(0)
    best = kind(rows, right + 1e-6)

    def search_within(inner):
        list(search.BoxSearch(lay_out(inner.rows), inner, Control(60), Pipeline(1)).steps())
        yield
        return True

    flats = Flats(rows, best, Separator(rows.z, Control()), LemmaPool(len(rows)))
    steps = flats.close(np.arange(len(rows)), 0.0, lambda: np.zeros(len(rows), bool), search_within)
    next(steps)
    with pytest.raises(StopIteration) as end:
        next(steps)
    assert end.value.value == (best.cutoff <= right) == (kind is Incumbent)


def test_the_screen_allows_for_a_row_that_only_a_dropped_column_gets_right():
    plain = np.r_[[[-1e-6, 0], [0, 1], [0, -1]], np.random.default_rng(0).normal(size=(60, 2))]
    plain[3:, 0] += np.sign(plain[3:, 0])
    X = np.c_[plain, plain[:, 0]]
    X[0, 2] += 1e-14
    positive = X @ [1 - 1e10, 0, 1e10] - 5e-5 > 0
    columns, _ = by_columns(signed_rows(X, np.where(positive, -1.0, 1.0)), np.arange(0))
    subsets = Screener(columns, 3, 1e-10)
    assert not subsets.screen(subsets.alone(0), 0.5, 0.5, 10**7).passed
