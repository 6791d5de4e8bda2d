"""A missed positive may cost more or less than a false alarm, by every way in."""

import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import erm01
from cli_support import write_instance
from pu_samples import draw
from vertices import least_cost

X, S, E, Y = draw(200, shift=1.5)


def mean_cost(called, positives, miss_cost):
    return np.mean(miss_cost * positives * (1 - called) + (1 - positives) * called)


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
@pytest.mark.parametrize("miss_cost", [1e-4, 0.3, 4, 1e4])
@pytest.mark.parametrize("search", [{}, {"max_features": 2}, {"family": "stump"}])
def test_the_optimum_is_that_of_brute_force_on_tied_and_dependent_columns(miss_cost, search):
    for seed in range(4):
        random = np.random.default_rng(seed)
        a, b, c = random.integers(0, 3, (3, 24))
        rows, s, e = np.c_[a, b, a + b, c], random.random(24) < 0.3, random.choice([0.5, 0.8, 1], 24)
        result = erm01.solve(rows, s, propensity=e, miss_cost=miss_cost, **search)
        columns = 1 if "family" in search else search.get("max_features")
        least = miss_cost * np.sum(s / e) + least_cost(rows, 1 - (miss_cost + 1) * s / e, columns)
        assert result.status == "optimal"
        assert result.risk == pytest.approx(least / 24, rel=1e-9, abs=1e-9)
        assert result.risk == pytest.approx(mean_cost(result.classifier.predict(rows), s / e, miss_cost))


@pytest.mark.parametrize(("sampling", "population"), [("single", S >= 0), ("case-control", S == 0)])
def test_the_risk_under_a_prior(sampling, population):
    called = X[:, 0] > 1
    found = 0.4 * called[S == 1].mean()
    risk = erm01.sar_risk(called, S, prior=0.4, sampling=sampling, miss_cost=3)
    assert risk == pytest.approx(3 * (0.4 - found) + called[population].mean() - found)


@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf, 1e7, "4", None, True, [1, 2]])
def test_a_bad_miss_cost_is_refused(value):
    for call in (
        lambda: erm01.solve(X, S, propensity=E, miss_cost=value),
        lambda: erm01.sar_scorer(miss_cost=value),
        lambda: erm01.ElkanNotoClassifier(miss_cost=value).fit(X, S),
    ):
        with pytest.raises(erm01.InputError, match="miss_cost is"):
            call()


def test_on_full_labels_it_is_a_class_weight():
    scaled, weights = StandardScaler().fit_transform(X), {0: 1, 1: 4}
    ours = erm01.SurrogatePUClassifier(propensity=1, C=1, miss_cost=4).fit(scaled, Y)
    theirs = LogisticRegression(class_weight=weights, tol=1e-10).fit(scaled, Y)
    assert ours.decision_function(scaled) == pytest.approx(theirs.decision_function(scaled), abs=1e-4)
    stump = erm01.ImpurityStumpClassifier(propensity=1, miss_cost=4).fit(X, Y)
    tree = DecisionTreeClassifier(max_depth=1, class_weight=weights, random_state=0).fit(X, Y)
    assert stump.predict(X).tolist() == tree.predict(X).tolist()


def test_elkan_and_noto_move_their_threshold():
    model = erm01.ElkanNotoClassifier(miss_cost=4).fit(X, S)
    assert model.predict(X).tolist() == (model.predict_proba(X)[:, 1] > 0.2).tolist()


def test_scores_count_it():
    model = erm01.ExactPUClassifier(propensity=0.6, family="stump", miss_cost=4).fit(X, S)
    assert model.score(X, S) == pytest.approx(1 - model.result_.risk)
    expected = pytest.approx(1 - mean_cost(model.predict(X), S / E, 4))
    assert model.score(X, S, propensity=E) == expected
    assert erm01.sar_scorer(miss_cost=4)(model, X, S, propensity=E) == expected


def test_a_scorer_pickled_without_it_counts_errors():
    scorer, model = erm01.sar_scorer(propensity=1), LogisticRegression().fit(X, Y)
    del vars(scorer)["miss_cost"]
    assert pickle.loads(pickle.dumps(scorer))(model, X, Y) == pytest.approx(model.score(X, Y))


@pytest.mark.parametrize(
    "options", [{"propensity": "elkan-noto"}, {"propensity": "sar-em", "propensity_features": [1]}]
)
def test_it_does_not_move_estimated_propensities(options):
    plain, costly = (erm01.solve(X, S, family="stump", miss_cost=cost, **options) for cost in (1, 5))
    assert plain.estimated_propensity.values.tolist() == costly.estimated_propensity.values.tolist()


def test_every_method_of_a_comparison_heeds_it():
    new = draw(300, shift=1.5, seed=1)
    options = {
        "methods": ["squared", "naive", "elkan-noto", "impurity-stump"],
        "test": {"X": new.X, "s": new.s, "propensity": new.e, "truth": new.y},
    }
    plain, costly = (erm01.compare(X, S, propensity=E, miss_cost=cost, **options) for cost in (1, 6))
    assert "true_risk" not in plain
    for before, row in zip(plain["classifier"], costly.itertuples(), strict=True):
        called = row.classifier.predict(new.X)
        assert called.sum() > before.predict(new.X).sum(), row.method
        assert row.heldout_risk == pytest.approx(mean_cost(called, new.s / new.e, 6))
        assert row.true_risk == pytest.approx(mean_cost(called, new.y, 6))
    assert erm01.plot_comparison(costly).axes[0].get_xlabel().startswith("mean cost")


def test_a_sweep_trades_precision_for_recall():
    table = erm01.sensitivity(X, S, propensity=E, miss_costs=[0.25, 1, 16])
    assert table["recall"].is_monotonic_increasing and table["recall"].nunique() == 3
    for step in table.itertuples():
        called = step.classifier.predict(X)
        assert step.risk == pytest.approx(erm01.solve(X, S, propensity=E, miss_cost=step.miss_cost).risk)
        assert step.recall == pytest.approx(called @ (S / E) / np.sum(S / E))
        assert step.precision == pytest.approx(called @ (S / E) / called.sum())
    (line,) = erm01.plot_sensitivity(table).axes[0].lines
    assert line.get_xydata().tolist() == table[["recall", "precision"]].to_numpy().tolist()


def test_a_sweep_of_priors_keeps_one_miss_cost():
    table = erm01.sensitivity(X, S, priors=[0.4], miss_cost=3, family="stump")
    assert table["risk"][0] == erm01.solve(X, S, prior=0.4, miss_cost=3, family="stump").risk
    (line,) = erm01.plot_sensitivity(table).axes[0].lines
    assert line.get_xydata().tolist() == [[0.4, table["positive_share"][0]]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"miss_costs": [1, 2]}, "give propensity='auto'"),
        ({"miss_costs": [1, 0], "prior": 0.4}, "miss_cost is 0"),
        ({"miss_costs": [1], "miss_cost": 2, "prior": 0.4}, "only one"),
        ({"miss_costs": [1], "priors": [0.4]}, "only one"),
        ({"priors": [0.4], "propensity": 0.5}, "replaced at every step"),
    ],
)
def test_sweeps_that_make_no_sense(options, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.sensitivity(X, S, **options)


def test_the_commands(cli, tmp_path):
    rows, s, e, y = write_instance(tmp_path / "a.csv", signal=0.3)
    expected = erm01.solve(rows, s, propensity=e, miss_cost=4, family="stump")
    flags = "a.csv", "--family", "stump"
    cli("solve", *flags, "--out", "results")
    (record,) = cli("solve", *flags, "--miss-cost", 4, "--out", "results", "--format", "json").records
    assert (record["miss_cost"], record["risk"]) == (4, pytest.approx(expected.risk))
    assert record["true_risk"] == pytest.approx(mean_cost(expected.classifier.predict(rows), y, 4))
    for command in ("solve", "compare"):
        assert "4 for a missed positive" in cli(command, *flags, "--miss-cost", 4).out
        flat = pd.read_csv(io.StringIO(cli(command, *flags, "--miss-cost", 4, "--format", "csv").out))
        assert set(flat["miss_cost"]) == {4} and flat["true_risk"].notna().all()
    run = cli("sensitivity", *flags, "--miss-costs", "1,4", "--plot", "a.svg", "--format", "csv")
    assert pd.read_csv(io.StringIO(run.out)).set_index("miss_cost")["risk"][4] == pytest.approx(expected.risk)
    assert "precision" in Path("a.svg").read_text()
    refused = cli("solve", *flags, "--miss-cost", 0)
    assert refused.code == 2 and "--miss-cost is 0" in refused.err
