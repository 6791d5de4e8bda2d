import io

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gamma

from erm01 import InputError
from erm01.theory import Rates
from erm01.theory.design import grid
from erm01.theory.summary import summarise

SETTING = {"family": "linear", "labelling": "constant", "steepness": 2, "separation": None}


def cells(distribution="massart", n=(100, 400, 1600), propensity=0.5, margin=None, d=2):
    return grid(distribution, **SETTING, n=n, propensity=propensity, margin=margin, d=d)


def runs(excess, member=0, status="optimal"):
    return pd.DataFrame({"member": member, "status": status, "excess_risk": np.array(excess, dtype=float)})


def following(law, grid_cells, noise=(0.9, 1.1), status="optimal"):
    rows = [summarise(cell, "sar", runs(law(cell) * np.array(noise), status=status)) for cell in grid_cells]
    return Rates(table=pd.DataFrame(rows), runs=pd.DataFrame())


def test_the_interval_is_students_with_room_for_skew():
    row = summarise(cells()[0], "sar", runs([1, 2, 3, 4, 5]))
    reach = 2.776445 * np.sqrt(2.5 / 5)
    high = gamma.ppf(0.975, 4**2 / 1.5, scale=1.5 / 4)  # the 5 once more adds 1 to the mean and the variance
    assert [row["low"], row["excess_risk"], row["high"]] == pytest.approx([3 - reach, 3, high])


def test_the_interval_covers_a_skewed_mean():
    rng, cell = np.random.default_rng(0), cells()[0]
    rows = [summarise(cell, "sar", runs(rng.chisquare(1, 20))) for _ in range(200)]
    assert np.mean([row["low"] < 1 < row["high"] for row in rows]) >= 0.92


def test_the_worst_members_interval_allows_for_the_choice():
    members = pd.concat([runs([1, 2, 3, 4, 5], member=0), runs([11, 12, 13, 14, 15], member=1)])
    row = summarise(cells("assouad", d=1)[0], "sar", members)
    reach = 3.495406 * np.sqrt(2.5 / 5)  # 97.5% for each of the two
    high = gamma.ppf(0.9875, 16**2 / 9.5, scale=9.5 / 16)
    assert [row["low"], row["excess_risk"], row["high"]] == pytest.approx([13 - reach, 13, high])


def test_each_axis_gets_its_own_slope():
    def law(cell):
        return cell.vc / (cell.n * cell.propensity**2 * cell.margin**0.5)

    slopes = following(law, cells(propensity=[0.2, 1], margin=[0.3, 0.9], d=[1, 4])).slopes
    assert slopes["against"].value_counts().to_dict() == {"n": 8, "propensity": 12, "margin": 12, "vc": 12}
    expected = slopes["against"].map({"n": -1, "propensity": -2, "margin": -0.5, "vc": 1})
    assert slopes["slope"].tolist() == pytest.approx(expected.tolist())
    assert slopes.query("against == 'n'")["minimax_lower_bound_slope"].max() < -0.5


def test_the_slopes_interval_covers_the_truth():
    rng, line = np.random.default_rng(0), cells()
    covered = []
    for _ in range(100):
        rows = [summarise(cell, "sar", runs(rng.exponential(1 / cell.n, 100))) for cell in line]
        (slope,) = Rates(table=pd.DataFrame(rows), runs=pd.DataFrame()).slopes.itertuples()
        covered.append(slope.low < -1 < slope.high)
    assert 90 <= sum(covered) < 100


def test_the_figure_holds_the_means_and_both_bounds():
    result = following(lambda cell: 1 / cell.n, cells(d=[2, 3]))
    (axes,) = result.figure().axes
    drawn = [np.asarray(line.get_ydata(), dtype=float).tolist() for line in axes.lines]
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    for column in ("excess_risk", "upper_rate", "minimax_lower_bound"):
        assert result.table.query("d == 3")[column].tolist() in drawn
    assert "d = 3: slope -1.00" in [text.get_text() for text in axes.figure.legends[0].texts]
    assert result.figure("d").axes[0].get_xticks().tolist() == [3, 4]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("noise", "status", "remark"), [((0, 0), "optimal", "mean 0"), ((1, 1), "time_limit", "unproved")]
)
def test_cells_that_a_log_axis_cannot_show_are_mentioned(noise, status, remark):
    result = following(lambda cell: 1, cells(), noise, status)
    figure = result.figure()
    figure.savefig(io.BytesIO(), dpi=20)
    assert result.slopes.empty
    assert remark in figure.legends[0].texts[-1].get_text()


@pytest.mark.parametrize(("against", "message"), [("h", "against is 'h'"), ("margin", "Every margin is 0")])
def test_an_axis_that_cannot_be_drawn(against, message):
    with pytest.raises(InputError, match=message):
        following(lambda cell: 1, cells("gaussians")).figure(against)
