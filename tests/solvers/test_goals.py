import numpy as np
import pytest

from erm01_solvers.goals.bar import clears
from erm01_solvers.goals.goal import Goal, Sums
from erm01_solvers.goals.stumps import best_stump_for
from erm01_solvers.search.control import Control
from goal_oracle import AMOUNTS, amounts, best_shares, shares


@pytest.mark.parametrize("kind", AMOUNTS)
@pytest.mark.parametrize("caps_load", [True, False])
def test_the_stump_agrees_with_brute_force(kind, caps_load):
    for seed, share in enumerate([0.05, 0.1, 0.25, 0.3, 0.5, 0.7, 0.9, 1] * 3):
        X, signs = np.random.default_rng(seed).integers(0, 6, (20, 3)) * 1.0, np.array([0, 1, -1])
        gain, load = amounts(kind, seed, len(X))
        stumps = [
            side * X[:, j] > side * cut
            for j, sides in enumerate([(1, -1), (1,), (-1,)])
            for side in sides
            for cut in np.arange(-0.5, 6)
        ]
        goal = Goal.of(gain, load, caps_load, share)
        reached = best_stump_for(X, goal, Control(), signs)
        positive = reached.classifier.positive(X)
        assert shares(positive, gain, load) == best_shares(stumps, gain, load, caps_load, share)
        ticks = goal.gain if caps_load else goal.load
        assert abs(reached.bound - goal.sums(positive)[not caps_load]) <= 2 * ticks.tie


def test_a_share_is_not_lost_to_its_rounding():
    ones = np.ones(100)
    assert [Goal.of(ones, ones, caps, share).limit for share in (0.07, 0.29) for caps in (1, 0)] == [
        7,
        7,
        29,
        29,
    ]


def test_the_bar_asks_for_a_better_main_figure_or_a_tie_with_a_better_second():
    ones = np.ones(100)
    bar = Goal.of(ones, ones, True, 0.2).bar(Sums(gain=5, load=10))
    assert [clears(bar, *sums) for sums in [(6, 20), (5, 9), (6, 21), (5, 10), (4, 0)]] == [1, 1, 0, 0, 0]
    bar = Goal.of(ones, ones, False, 0.05).bar(Sums(gain=7, load=10))
    assert [clears(bar, *sums) for sums in [(5, 9), (8, 10), (4, 1), (7, 10), (99, 11)]] == [1, 1, 0, 0, 0]
