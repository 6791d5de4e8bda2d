"""The solver on the caller's own signed costs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import erm01
from vertices import least_cost


def tied_rows(seed, rows=24):
    """The third column is the sum of the first two, and some costs are 0."""
    random = np.random.default_rng(seed)
    a, b, c = random.integers(0, 3, (3, rows))
    return np.c_[a, b, a + b, c], random.normal(size=rows) * (random.random(rows) < 0.8)


@pytest.mark.parametrize("unit", [1, 1e-300, 1e-12, 1e12, 1e300])
@pytest.mark.parametrize("search", [{}, {"max_features": 2}, {"family": "stump"}])
def test_the_optimum_is_that_of_brute_force_in_any_unit(unit, search):
    for seed in range(3):
        X, cost = tied_rows(seed)
        result = erm01.solve_costs(X, cost * unit, **search)
        columns = 1 if "family" in search else search.get("max_features")
        assert result.status == "optimal"
        assert result.risk / unit == pytest.approx(least_cost(X, cost, columns) / len(X))
        assert result.risk / unit == pytest.approx(np.mean(cost * result.classifier.predict(X)))


@pytest.mark.parametrize("family", ["linear", "stump"])
@pytest.mark.parametrize(("cost", "risk"), [([0, 0, 0], 0), ([1, 2, 3], 0), ([-1, -2, -3], -2)])
@pytest.mark.filterwarnings("error")
def test_costs_of_one_sign(family, cost, risk):
    result = erm01.solve_costs([[0], [1], [2]], cost, family=family)
    assert (result.status, result.risk, result.lower_bound) == ("optimal", risk, pytest.approx(risk))


def test_a_weight_repeats_its_row():
    X, cost = tied_rows(0)
    weight = np.arange(len(X)) % 3
    repeated = erm01.solve_costs(X.repeat(weight, axis=0), cost.repeat(weight))
    assert erm01.solve_costs(X, cost, sample_weight=weight).risk == pytest.approx(repeated.risk)


def test_a_raw_table():
    X = pd.DataFrame({"site": ["north", "south", None] * 10})
    result = erm01.solve_costs(X, [2, -3, 1] * 10, encode=True)
    assert (result.risk, result.classifier.predict(X[:3]).tolist()) == (-1, [0, 1, 0])


@pytest.mark.parametrize(
    ("cost", "options", "message"),
    [
        ([1, np.nan], {}, "cost, row 1"),
        ([1, "dear"], {}, "cost, row 1"),
        (3, {}, "one value per row"),
        ([1, 2, 3], {}, "cost has 3 rows but X has 2"),
        ([1, 2, 3], {"encode": True}, "cost has 3 rows but X has 2"),
        ([1, 2], {"sample_weight": [1]}, "sample_weight has 1 rows but cost has 2"),
    ],
)
def test_bad_costs(cost, options, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.solve_costs([[0], [1]], cost, **options)


@pytest.fixture
def offers(tmp_path):
    (tmp_path / "a.csv").write_text("age,net,w\n20,3,1\n30,-1,1\n40,2,1\n50,-6,1\n60,9,0\n")


@pytest.mark.usefixtures("offers")
def test_the_command(cli):
    flags = "a.csv", "--cost", "net", "--sample-weight", "w", "--family", "stump"
    run = cli("solve", *flags, "--save", "m.json", "--out", "results")
    assert (run.code, "warning" in run.err, "negative risk" in run.out) == (0, False, False)
    assert "positive if age > 45" in run.out and "calls 1 of 4 rows positive" in run.out
    (record,) = cli("solve", *flags, "--format", "json", "--out", "results").records
    assert (record["risk"], record["features"], record["columns"]["cost"]) == (-1.5, ["age"], "net")
    assert cli("predict", "m.json", "a.csv").out.endswith("4,0\n5,1\n6,1\n")
    assert cli("export", *flags, "--to", "m.lp").code == 0 and Path("m.lp").exists()
    assert erm01.read_instance("a.csv", cost="net").cost.tolist() == [3, -1, 2, -6, 9]


@pytest.mark.usefixtures("offers")
@pytest.mark.parametrize(
    "flag", ["--propensity=1", "--prior=0.5", "--miss-cost=2", "--label=w", "--unlabelled=a.csv"]
)
def test_the_flags_of_a_pu_risk_are_refused_beside_it(cli, flag):
    run = cli("solve", "a.csv", "--cost", "net", flag)
    assert run.code == 2 and f"leave {flag.split('=')[0]} out" in run.err


@pytest.mark.usefixtures("offers")
def test_a_column_of_costs_is_whole_and_no_feature(cli):
    assert "is the cost" in cli("solve", "a.csv", "--cost", "net", "--features", "age,net").err
    assert "a cost is a finite number" in cli("solve", "a.csv", "--cost", "net", "--missing", "9").err
