"""The core's part in F1, budgets and floors, on stumps, whose rules can all be listed."""

import numpy as np
import pytest

import erm01
from awkward import overlapping
from proof_checks import OBJECTIVES, assert_verifies_at, least_risk, with_uneven_weights

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")


def stumps(X):
    above = np.array([column >= value for column in X.T for value in np.unique(column)])
    return np.r_[above, ~above]


@pytest.mark.parametrize("is_uneven", [False, True])
@pytest.mark.parametrize("name", OBJECTIVES)
def test_every_objective_certifies_no_more_than_the_optimum(name, is_uneven, tmp_path):
    for seed in range(4):
        X, s = overlapping(30, 2, seed)
        options = with_uneven_weights(OBJECTIVES[name], s) if is_uneven else OBJECTIVES[name]
        optimum = least_risk(stumps(X), s, **options)
        if name in ("risk", "f1"):
            assert_verifies_at(optimum, tmp_path / "p", X, s, family="stump", **options)
        result = erm01.solve(X, s, family="stump", proof=tmp_path / "p", **options)
        verified = erm01.verify(tmp_path / "p", X, s, family="stump", **options)
        assert result.certified_bound - 2e-10 <= verified.lower_bound <= optimum
