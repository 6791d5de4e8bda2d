"""A huge cost is how people forbid a row. It must not blur the others."""

import numpy as np
import pytest

import erm01


@pytest.mark.parametrize("family", ["linear", "stump", "tree", "scorecard"])
@pytest.mark.parametrize("huge", [1e12, 1e30])
def test_forbidden_rows_leave_the_optimum_proved(family, huge):
    rng = np.random.default_rng(0)
    X, cost = rng.normal(size=(60, 3)), rng.normal(size=60) - 0.3
    forbidden = X[:, 0] > 1
    mild, result = (erm01.solve_costs(X, np.where(forbidden, c, cost), family=family) for c in (50, huge))
    assert mild.status == result.status == "optimal"
    assert result.risk == pytest.approx(mild.risk) and result.risk < 0


def test_weights_at_the_ends_of_the_floats():
    X = [[0], [1], [2], [3]]
    huge = erm01.solve_costs(X, [1, 1, 1, -1e200], sample_weight=[1, 1, 1, 1e-150])
    assert (huge.status, huge.risk) == ("optimal", pytest.approx(-1e50 / 3))
    options = {"sampling": "case-control", "prior": 0.2, "sample_weight": [5e-324, 5e-324, 1, 1]}
    tiny = erm01.solve(X, [0, 0, 1, 1], **options)
    assert (tiny.status, tiny.risk) == ("optimal", pytest.approx(-0.2))
