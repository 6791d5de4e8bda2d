from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy.optimize import linprog

from erm01 import InputError
from erm01.theory import vc_dimension, vc_upper_bound
from erm01.theory.vc import shattered_points


def stump_splits(columns):
    """Every set of points, as a bit mask, that some stump calls positive."""
    found = set()
    for column in columns:
        for threshold in [-np.inf, *column]:
            above = sum(1 << i for i, value in enumerate(column) if value > threshold)
            found |= {above, (1 << len(column)) - 1 - above}
    return found


def stumps_can_shatter(points, d):
    """Try every ranking in every column. Ties only lose splits, and the first ranking is arbitrary."""
    rankings = sorted({frozenset(stump_splits([order])) for order in permutations(range(points))}, key=sorted)

    def completes(found, columns_left):
        missing = set(range(2**points)) - found
        if not missing or not columns_left:
            return not missing
        wanted = min(missing, key=lambda mask: (abs(2 * mask.bit_count() - points), mask))
        return any(completes(found | splits, columns_left - 1) for splits in rankings if wanted in splits)

    return completes(rankings[0], d - 1)


def separable(X, signs):
    rows = -np.array(signs)[:, None] * np.column_stack([X, np.ones(len(X))])
    return linprog(np.zeros(rows.shape[1]), A_ub=rows, b_ub=-np.ones(len(X)), bounds=(None, None)).success


def hyperplanes_shatter(X, columns_used):
    choices = list(combinations(range(X.shape[1]), columns_used))
    return all(any(separable(X[:, c], signs) for c in choices) for signs in product((-1, 1), repeat=len(X)))


@pytest.mark.parametrize("d", [1, 2, 3, 4, 5])
def test_the_stumps_dimension_matches_brute_force(d):
    vc = vc_dimension(d, family="stump")
    assert stumps_can_shatter(vc, d)
    if d < 5:  # six points in five columns take too long
        assert not stumps_can_shatter(vc + 1, d)


def test_the_stumps_dimension_grows_like_log_d():
    steps = [
        d for d in range(2, 500) if vc_dimension(d, family="stump") > vc_dimension(d - 1, family="stump")
    ]
    assert steps == [2, 3, 5, 10, 18, 35, 63, 126, 231, 462]
    assert vc_dimension(10**6, family="stump") == 23


@pytest.mark.parametrize("d", [1, 2, 3, 4, 5, 9, 10, 18, 35, 63, 126, 231, 462, 858])
def test_stumps_shatter_their_points(d):
    points, vc = shattered_points(d, "stump"), vc_dimension(d, family="stump")
    assert points.shape == (vc, d)
    assert len(stump_splits(points.T.tolist())) == 2**vc


@pytest.mark.parametrize("d", [1, 2, 3])
def test_hyperplanes_shatter_their_points_and_no_more(d):
    points = shattered_points(d, "linear")
    assert len(points) == vc_dimension(d) == d + 1
    assert hyperplanes_shatter(points, d)
    assert not hyperplanes_shatter(np.random.default_rng(d).normal(size=(d + 2, d)), d)


def test_the_sparse_bound_by_hand():
    # 4950 column pairs * 2 (1 + 20 + 190) < 2**21, but 4950 * 2 (1 + 19 + 171) >= 2**20.
    assert vc_upper_bound(100, max_features=2) == 20
    assert vc_upper_bound(5, max_features=2) == 6
    assert vc_upper_bound(5, max_features=9) == 6
    assert vc_upper_bound(100, max_features=1) == vc_dimension(100, family="stump")


def test_the_sparse_bound_covers_the_families_inside_it():
    for d in (1, 2, 3, 7, 40):
        bounds = [vc_upper_bound(d, max_features=k) for k in range(1, d + 1)]
        assert bounds == sorted(bounds)
        assert all(bound >= k + 1 for k, bound in enumerate(bounds, 1))
        assert bounds[-1] == d + 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vc_dimension(0), "d is 0"),
        (lambda: vc_dimension(2.5), "d is 2.5"),
        (lambda: vc_dimension(2, family="tree"), "family is 'tree'"),
        (lambda: vc_upper_bound(2, max_features=0), "max_features is 0"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
