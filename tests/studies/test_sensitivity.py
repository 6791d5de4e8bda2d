import numpy as np
import pytest

import erm01
from erm01 import InputError
from pu_samples import draw


def test_a_smaller_propensity_reaches_further_for_a_labelled_row():
    X, s = np.arange(10.0)[:, None], [0, 0, 0, 0, 1, 0, 0, 0, 1, 1]
    table = erm01.sensitivity(X, s, propensities=[1, 0.8, 0.4], family="stump")
    assert table["rule"].tolist() == ["positive if x0 > 7.5", "positive if x0 > 7.5", "positive if x0 > 3.5"]
    assert table["prior"].tolist() == pytest.approx([0.3, 0.375, 0.75])
    assert table["risk"].tolist() == pytest.approx([0.1, 0.075, -0.15])
    assert table["positive_share"].tolist() == pytest.approx([0.2, 0.2, 0.6])
    assert table["changed"].tolist() == pytest.approx([0, 0, 0.4])


@pytest.mark.parametrize("sampling", ["single", "case-control"])
def test_each_prior_is_solved_exactly(sampling):
    X, s, _, _ = draw()
    table = erm01.sensitivity(X, s, priors=[0.3, 0.5], sampling=sampling)
    expected = [erm01.solve(X, s, prior=prior, sampling=sampling).risk for prior in (0.3, 0.5)]
    assert table["risk"].tolist() == pytest.approx(expected)
    assert set(table["status"]) == {"optimal"}
    assert table["propensity"].isna().all() == (sampling == "case-control")


def test_the_default_steps_imply_a_prior_below_1():
    table = erm01.sensitivity(np.arange(4.0)[:, None], [0, 1, 0, 1], family="stump")
    assert table["propensity"].tolist() == [0.6, 0.7, 0.8, 0.9, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"priors": [0.5], "propensities": [0.5]}, "only one"),
        ({"priors": []}, "list of numbers"),
        ({"propensities": ["low"]}, "list of numbers"),
        ({"propensities": [0.5, 1.5]}, "propensity is 1.5"),
        ({"propensities": [0.5], "sampling": "case-control"}, "give a prior"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        erm01.sensitivity([[0], [1]], [0, 1], **options)
