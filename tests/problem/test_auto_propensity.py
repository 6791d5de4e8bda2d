import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

import erm01
from erm01 import InputError, PUWarning, estimate_propensity
from erm01.problem.checked import Problem
from erm01.problem.options import RiskOptions
from erm01.problem.propensity.clock import UNLIMITED, Clock
from erm01.problem.propensity.prior_range import highest_prior
from erm01.problem.propensity.ranking import Ranker
from pu_samples import draw

pytestmark = pytest.mark.filterwarnings("error")
METHODS = [{"method": "auto"}, {"method": "elkan-noto"}, {"method": "sar-em", "propensity_features": []}]


def planted(rows, prior, distance, propensity):
    random = np.random.default_rng(0)
    y = random.random(rows) < prior
    X = random.normal(size=(rows, 3)) + np.outer(y, [distance, 0, 0])
    return X, y & (random.random(rows) < propensity), y


def holds(estimate, prior):
    return estimate.prior_range[0] <= prior <= estimate.prior_range[1]


@pytest.mark.parametrize(
    ("rows", "prior", "distance", "propensity"),
    [(2000, 0.4, 2, 0.3), (8000, 0.05, 2.5, 0.5), (1000, 0.3, 6, 1)],
)
def test_it_finds_the_prior_within_a_quarter(rows, prior, distance, propensity):
    X, s, y = planted(rows, prior, distance, propensity)
    estimate = estimate_propensity(X, s)
    assert (estimate.method, estimate.cut_short) == ("auto", False)
    assert estimate.prior == pytest.approx(y.mean(), rel=0.25)
    assert holds(estimate, y.mean()) and estimate.prior_range[1] < 2.5 * y.mean()


def test_it_needs_no_hyperplane_and_takes_text():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"size": random.normal(size=1500), "site": random.choice(["north", "south"], 1500)})
    y = (X["size"] > 0) == (X["site"] == "north")
    estimate = estimate_propensity(X, y & (random.random(1500) < 0.4), encode=True)
    assert estimate.prior == pytest.approx(y.mean(), abs=0.06)


def test_weights_undo_a_thinning_of_the_unlabelled_rows():
    X, s, y = planted(6000, 0.2, 4, 0.3)
    kept = s | (np.arange(len(s)) % 5 == 0)
    estimate = estimate_propensity(X[kept], s[kept], sample_weight=np.where(s, 1, 5)[kept])
    assert estimate.prior == pytest.approx(y.mean(), abs=0.04) and holds(estimate, y.mean())


def test_weights_may_be_counts():
    X, s, y = planted(20_000, 0.3, 4, 0.4)
    rows, counts = np.unique(np.c_[X[:, 0].round(1), X[:, 1].round(), s], axis=0, return_counts=True)
    estimate = estimate_propensity(rows[:, :2], rows[:, 2], sample_weight=counts)
    assert estimate.prior == pytest.approx(y.mean(), abs=0.05) and holds(estimate, y.mean())


@pytest.mark.parametrize("method", METHODS)
def test_every_method_has_a_range_from_the_labelled_share(method):
    X, s, y = planted(1000, 0.2, 5, 0.5)
    estimate = estimate_propensity(X, s, **method)
    assert estimate.prior_range[0] == pytest.approx(s.mean())
    assert holds(estimate, y.mean()) and holds(estimate, estimate.prior) and estimate.prior_range[1] < 0.4
    assert f"allow a prior of {s.mean():.3g} to" in str(estimate)


def test_the_range_holds_where_a_perfect_ranking_makes_it_tightest(monkeypatch):
    monkeypatch.setattr("erm01.problem.propensity.ranking._chances", lambda *fit: fit[-1][:, 0])
    y, held = np.arange(400) < 100, []
    for seed in range(60):
        s = y & (np.random.default_rng(seed).random(400) < 0.5)
        counted = Problem.checked(1.0 * y[:, None], s, RiskOptions(propensity=1))
        held.append(highest_prior(Ranker(counted.X, counted.terms), counted.terms, Clock(UNLIMITED)))
    assert min(held) >= 0.25 and np.median(held) < 0.55


def test_columns_that_tell_nothing_rule_no_prior_out():
    X, s, _ = planted(500, 0.3, 0, 0.5)
    assert estimate_propensity(X, s).prior_range[1] == estimate_propensity(0 * X, s).prior_range[1] == 1


@pytest.mark.parametrize("method", METHODS)
def test_an_estimate_that_a_limit_cut_short_says_so(method):
    X, s, _, _ = draw()
    with pytest.warns(PUWarning, match="cut short; give a longer time_limit"):
        estimate = estimate_propensity(X, s, time_limit=0, **method)
    assert estimate.cut_short and "the time limit cut short" in str(estimate)
    assert estimate.prior_range == pytest.approx((s.mean(), 1))


def test_a_solve_on_such_an_estimate_is_not_optimal_and_leaves_no_files(tmp_path):
    X, s, _, _ = draw()
    options = {"propensity": "auto", "family": "stump", "time_limit": 0}
    result = erm01.solve(X, s, **options)
    assert result.status == "time_limit" and "cut short" in result.note
    with pytest.raises(InputError, match="cut short"):
        erm01.solve(X, s, checkpoint=tmp_path / "search", **options)
    with pytest.raises(erm01.ProofNotWrittenError, match="cut short"):
        erm01.solve(X, s, proof=tmp_path / "proof", **options)
    assert not list(tmp_path.iterdir())


def test_estimators_studies_and_commands_keep_to_the_limit(cli):
    X, s, _, _ = draw()
    options = {"propensity": "auto", "family": "stump", "time_limit": 0}
    with pytest.warns(ConvergenceWarning, match="cut short"):
        assert erm01.ExactPUClassifier(**options).fit(X, s).estimated_propensity_.cut_short
    with pytest.warns(UserWarning, match="cut short|unproved"):
        assert erm01.compare(X, s, folds=2, **options).attrs["estimated_propensity"].cut_short
    assert erm01.sensitivity(X, s, miss_costs=[2], **options).attrs["estimated_propensity"].cut_short
    pd.DataFrame(X, columns=["a", "b"]).assign(s=s).to_csv("a.csv", index=False)
    for command in (["solve"], ["trade-off"], ["compare", "--folds=2"], ["sensitivity", "--miss-costs=2"]):
        run = cli(*command, "a.csv", "--propensity=auto", "--family=stump", "--time-limit=0", "--format=json")
        assert run.code == 3 and run.records[0]["estimated_propensity"]["cut_short"]


@pytest.mark.parametrize("method", METHODS)
def test_it_reports_its_steps_and_stops_at_ctrl_c(method):
    def interrupt(progress):
        assert progress.estimating in ("fold 1 of 5", "round 0")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        estimate_propensity(*draw()[:2], on_progress=interrupt, **method)
