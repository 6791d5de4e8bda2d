import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import erm01
from brute_force import linear_risk, stump_risk

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
families = st.sampled_from(["linear", "stump"])


@st.composite
def instances(draw):
    rows, columns = draw(st.integers(1, 12)), draw(st.integers(1, 3))

    def column(values):
        return np.array(draw(st.lists(values, min_size=rows, max_size=rows)))

    X = np.column_stack([column(st.integers(-6, 6)) / 10 for _ in range(columns)])
    return X, column(st.integers(0, 1)), column(st.sampled_from([0.1, 0.5, 0.75, 1.0]))


def proved_risk(X, s, propensity, family, **options):
    result = erm01.solve(X, s, propensity=propensity, family=family, **options)
    assert result.status == "optimal"
    return pytest.approx(result.risk, abs=1e-10)


def brute_force(instance, family):
    return (linear_risk if family == "linear" else stump_risk)(*instance)


@seeded
@given(instances(), families)
def test_the_risk_is_brute_forces(instance, family):
    assert brute_force(instance, family) == proved_risk(*instance, family)


@seeded
@given(instances(), families, st.integers(0, 1000), st.sampled_from([-1e-12, -3.0, 0.7, 1e15]))
def test_order_and_scale_change_no_risk(instance, family, seed, scale):
    (X, s, propensity), rng = instance, np.random.default_rng(seed)
    rows, moved = rng.permutation(len(X)), X[:, rng.permutation(X.shape[1])]
    moved[:, 0] *= scale
    assert proved_risk(*instance, family).expected == proved_risk(
        moved[rows], s[rows], propensity[rows], family
    )


@seeded
@given(instances(), families, st.floats(0, 0.004))
def test_the_bound_at_any_time_limit_is_at_most_the_optimum(instance, family, time_limit):
    X, s, propensity = instance
    result = erm01.solve(X, s, propensity=propensity, family=family, time_limit=time_limit)
    assert result.lower_bound - 1e-12 <= brute_force(instance, family) <= result.risk + 1e-12


@seeded
@given(instances(), families, st.integers(0, 1000))
def test_a_weight_equals_repeating_the_row(instance, family, seed):
    X, s, propensity = instance
    weight = np.random.default_rng(seed).integers(0, 4, len(X))
    weight[0] += 1
    rows = np.repeat(np.arange(len(X)), weight)
    repeated = proved_risk(X[rows], s[rows], propensity[rows], family).expected
    assert repeated == proved_risk(*instance, family, sample_weight=weight)


@seeded
@given(instances(), families)
def test_the_printed_rule_classifies_the_rows_as_predict_does(instance, family):
    X, s, propensity = instance
    X = X * 3.14159 + 1000
    classifier = erm01.solve(X, s, propensity=propensity, family=family).classifier
    for rule in (classifier.rule(X), str(classifier)):
        condition = {"always positive": "True", "always negative": "False"}.get(
            rule, rule[len("positive if") :]
        )
        printed = [eval(condition, {f"x{j}": value for j, value in enumerate(row)}) for row in X]
        assert printed == classifier.predict(X).tolist()
