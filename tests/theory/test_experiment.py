import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm

import erm01
from erm01 import InputError, PUWarning
from erm01.solving.pipeline import solve_or_stop
from erm01.theory import Assouad, Labelling, Massart, rates, simulate, trials

STUMPS = {"family": "stump", "d": 1}
SMALL = {"family": "stump", "d": [1, 3], "n": [60, 120], "repeats": 30}


def test_the_stumps_slope_is_minus_one_under_a_margin():
    result = rates(**STUMPS, n=[250, 1000, 4000], margin=0.8, propensity=0.5, repeats=400)
    (slope,) = result.slopes.itertuples()
    assert slope.low < -1 < slope.high
    assert slope.high - slope.low < 0.2
    # The cut is where a random walk of drift h and variance 2/e - 1 is least: 3/4 (2 - e) in the limit.
    assert (result.table.eval("n * propensity * margin * excess_risk")).mean() == pytest.approx(
        1.125, rel=0.1
    )


def test_the_slope_is_minus_a_half_on_assouads_family():
    # Ties raise the risk of small samples: the exact slope from 200 to 3,200 rows is -0.53.
    result = rates("assouad", **STUMPS, n=[1000, 16000], repeats=300)
    (slope,) = result.slopes.itertuples()
    assert slope.low < -0.5 < slope.high
    assert slope.high - slope.low < 0.2
    assert (result.table["low"] > result.table["minimax_lower_bound"]).all()


@pytest.mark.parametrize("family", ["linear", "stump"])
def test_assouads_worst_case_matches_the_binomial_sum(family):
    n, e, d = 400, 0.7, 2
    member = Assouad.for_sample(n, d=d, family=family, propensity=e)
    rows, labelled = np.ogrid[1:100, 0:100]
    called_negative = rows - 2 * labelled / e > 1e-9
    untied = np.abs(rows - 2 * labelled / e) > 1e-9
    errors = []
    for positive in (False, True):
        eta = (1 + (2 * positive - 1) * member.margin) / 2
        chance = binom.pmf(rows, n, member.mass) * binom.pmf(labelled, rows, eta * e)
        wrong = chance[untied & (called_negative == positive)].sum()
        errors.append([wrong, wrong + chance[~untied].sum()])  # a tie may go either way
    least, most = np.max(errors, axis=0) * d * member.mass * member.margin
    (cell,) = rates("assouad", family=family, d=d, n=n, propensity=e, repeats=200).table.itertuples()
    assert cell.low < most and least < cell.high
    assert cell.high < 1.5 * cell.low
    assert cell.proved == 3 * 200


def test_the_wrong_weightings_level_off_where_the_propensity_says():
    methods = ["sar", "scar", "naive"]
    setting = {"labelling": "boundary", "propensity": 0.1, "margin": 0.6, "n": 20_000, "repeats": 20}
    excess = rates(**STUMPS, **setting, method=methods).table.set_index("method")["excess_risk"]
    mean_propensity = 1 - 0.9 * 2 * np.exp(2) * norm.cdf(-2)
    for method, assumed in (("scar", mean_propensity), ("naive", 1)):
        cut = -np.log((1 - assumed / 1.6) / 0.9) / 2  # where 0.8 e(x) / assumed reaches 1/2
        assert excess[method] == pytest.approx(0.6 * (norm.cdf(cut) - 0.5), rel=0.1)
    assert excess["sar"] < 0.003


def test_a_run_can_be_repeated_from_its_seed():
    run = rates(**STUMPS, n=300, labelling="logistic", propensity=0.2, repeats=2).runs.iloc[1]
    distribution, labelling = Massart(d=1, family="stump"), Labelling("logistic", propensity=0.2)
    sample = simulate(distribution, 300, labelling=labelling, seed=run["seed"])
    found = erm01.solve(sample.X, sample.s, propensity=sample.propensity, family="stump").classifier
    assert distribution.excess_risk(found) == run["excess_risk"]


def test_a_cells_samples_depend_only_on_the_cell_and_the_seed():
    whole = rates(**SMALL, method=["naive", "sar"]).runs
    part = rates(family="stump", d=np.int64(3), n=np.array([120]), repeats=5).runs
    same = whole.query("d == 3 and n == 120 and repeat < 5")
    assert same.query("method == 'sar'").reset_index(drop=True).equals(part)
    assert same.query("method == 'naive'")["seed"].tolist() == part["seed"].tolist()
    assert whole["seed"].nunique() == 4 * 30
    assert not set(rates(**SMALL, seed=1).runs["seed"]) & set(whole["seed"])


def test_the_number_of_jobs_changes_nothing():
    grid = {"d": 2, "n": [50, 200], "repeats": 6}
    assert rates(**grid, jobs=2).runs.equals(rates(**grid).runs)


def test_an_interrupted_experiment_resumes(tmp_path, monkeypatch):
    solved = []

    def solve(problem, search):
        solved.append(solve_or_stop(problem, search))
        if len(solved) == 70:
            raise KeyboardInterrupt
        return solved[-1]

    unbroken = rates(**SMALL)
    monkeypatch.setattr(trials, "solve_or_stop", solve)
    with pytest.raises(KeyboardInterrupt):
        rates(**SMALL, out=tmp_path)
    resumed = rates(**SMALL, out=tmp_path)
    assert len(solved) == 70 + 60  # two cells of four were finished
    assert resumed.runs.equals(unbroken.runs)
    saved = pd.read_csv(tmp_path / "rates.csv", engine="pyarrow")
    pd.testing.assert_frame_equal(saved, unbroken.table, check_exact=True)


def test_unproved_solves_are_counted_and_kept_out(monkeypatch):
    def solve(problem, search):
        is_stopped = len(problem.X) == 200 and problem.X[0, 0] > 0
        return solve_or_stop(problem, replace(search, time_limit=0 if is_stopped else None))

    monkeypatch.setattr(trials, "solve_or_stop", solve)
    with pytest.warns(PUWarning, match=r"\d+ of 60 solves were not proved"):
        result = rates(**STUMPS, n=[50, 100, 200], repeats=20)
    last = result.runs.query("n == 200")
    proved = last.query("status == 'optimal'")
    assert 0 < len(proved) < 20
    assert result.table["unproved"].tolist() == [0, 0, 20 - len(proved)]
    assert result.table["excess_risk"].iloc[-1] == pytest.approx(proved["excess_risk"].mean())
    assert result.slopes["cells"].tolist() == [2]
    assert any("unproved" in text.get_text() for text in result.figure().legends[0].texts)


def test_a_failed_block_is_counted_and_the_rest_goes_on(monkeypatch):
    def solve(problem, search):
        if len(problem.X) == 100:
            raise MemoryError
        return solve_or_stop(problem, search)

    monkeypatch.setattr(trials, "solve_or_stop", solve)
    with pytest.warns(PUWarning, match="not enough memory"):
        table = rates(**STUMPS, n=[50, 100], repeats=4).table
    assert table[["proved", "failed"]].to_numpy().tolist() == [[4, 0], [0, 4]]
    assert table["excess_risk"].isna().tolist() == [False, True]


def test_samples_without_a_label_are_part_of_the_measurement():
    with warnings.catch_warnings(action="error"):
        table = rates(**STUMPS, n=2, propensity=0.001, method=["sar", "scar"], repeats=5).table
    assert table["excess_risk"].tolist() == pytest.approx([0.4, 0.4])
    assert table["minimax_lower_bound"].isna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distribution": "uniform"}, "distribution is 'uniform'"),
        ({"n": []}, "n is empty"),
        ({"n": [100, 2.5]}, "n is 2.5"),
        ({"n": "100"}, "n is '100'"),
        ({"margin": [0.5, 0]}, "margin is 0"),
        ({"propensity": 0}, "propensity is 0"),
        ({"family": "tree"}, "family is 'tree'"),
        ({"method": ["sar", "svm"]}, "method is 'svm'"),
        ({"repeats": 1}, "repeats is 1"),
        ({"jobs": 0}, "jobs is 0"),
        ({"time_limit": -1}, "time_limit is -1"),
        ({"separation": 1}, "Only the Gaussians"),
        ({"distribution": "gaussians", "margin": 0.5}, "have no margin"),
        ({"distribution": "assouad", "n": 4}, "raise n"),
        ({"distribution": "assouad", "labelling": "boundary"}, "no boundary"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        rates(**options)
