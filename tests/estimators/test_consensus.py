import pickle
import signal

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

import erm01
from awkward import overlapping
from erm01 import ConsensusPUClassifier
from erm01_solvers.linear.near_optima.population import Population
from pu_samples import draw

X, S, E, Y = draw(200, 3)
NEW = draw(5000, 3, seed=1)


def fitted(rows=X, sample_weight=None, **options):
    model = ConsensusPUClassifier(**{"threads": 1, "work_limit": 0.02} | options)
    return model.fit(rows, S, None if "prior" in options else E, sample_weight)


def test_it_errs_less_than_the_exact_rule_on_new_rows():
    new, errors = draw(5000, 5, seed=99), []
    for seed in range(6):
        rows, s, e, _ = draw(150, 5, seed=seed)
        result = ConsensusPUClassifier(work_limit=0.05, threads=1).fit(rows, s, e).result_
        errors.append([np.mean(r.classifier.predict(new.X) != new.y) for r in (result, result.exact)])
    consensus, exact = np.mean(errors, axis=0)
    assert consensus < exact - 0.01


def test_the_report_is_of_the_returned_rule():
    model = fitted(work_limit=None)
    result, planes = model.result_, model.result_.near_optima
    assert result.risk == erm01.sar_risk(model.predict(X), S, propensity=E)
    assert result.lower_bound == pytest.approx(erm01.solve(X, S, propensity=E).risk)
    assert result.gap > 0
    assert result.status == "consensus"
    assert np.append(model.coef_, model.intercept_) == pytest.approx(planes.mean(axis=0))
    assert np.append(model.coef_spread_, model.intercept_spread_) == pytest.approx(planes.std(axis=0))
    assert (np.abs(model.coef_) > 3 * model.coef_spread_).tolist() == [[True, False, False]]
    votes = NEW.X[:600] @ planes[:, :-1].T + planes[:, -1] > 0
    assert model.positive_share(NEW.X[:600]).tolist() == votes.mean(axis=1).tolist()
    assert model.predict(NEW.X[:600][votes.mean(axis=1) > 0.8]).all()
    assert not model.predict(NEW.X[:600][votes.mean(axis=1) < 0.2]).any()


def test_the_rule_depends_on_the_seed_and_not_on_the_search():
    assert fitted(time_limit=0).classifier_ == fitted(work_limit=None, threads=2).classifier_
    other = fitted(random_state=1)
    assert other.classifier_ != fitted().classifier_
    assert np.mean(other.predict(NEW.X) == fitted().predict(NEW.X)) > 0.98


def test_signs_and_max_features_hold():
    assert fitted().coef_[0, 0] > 0
    assert (fitted(signs={0: -1, 1: +1}).result_.near_optima[:, :2] * [-1, 1] >= 0).all()
    for most in (1, 2):
        model = fitted(max_features=most, signs={0: +1})
        assert model.coef_[0, 0] > 0
        assert np.count_nonzero(model.coef_) == np.count_nonzero(model.coef_spread_) <= most


def test_a_dearer_miss_calls_more_rows_positive():
    cheap, even, dear = (fitted(miss_cost=cost).predict(NEW.X).mean() for cost in (0.2, 1, 5))
    assert cheap + 0.03 < even < dear - 0.03


@pytest.mark.parametrize("sampling", ["single", "case-control"])
def test_a_prior_serves_as_well(sampling):
    rows, s, _, _ = draw(600, 3, propensity=0.5)
    if sampling == "case-control":
        whole = draw(600, 3, seed=2).X
        rows, s = np.r_[rows[s == 1], whole], np.r_[s[s == 1], np.zeros(600, int)]
    model = ConsensusPUClassifier(prior=0.4, sampling=sampling, time_limit=0).fit(rows, s)
    assert model.score(rows, s) == pytest.approx(1 - model.result_.risk)
    assert np.mean(model.predict(NEW.X) != NEW.y) < 0.125  # the least possible is 0.103


@pytest.mark.parametrize("side", [1, 0])
def test_a_rare_class_is_not_averaged_away(side):
    rows = np.random.default_rng(0).normal(size=(7000, 25))
    y = (rows[:, 0] > 1.9) == side
    model = ConsensusPUClassifier(propensity=1, time_limit=0).fit(rows[:1500], y[:1500])
    assert np.mean(model.predict(rows[1500:]) != y[1500:]) < 0.8 * np.mean(y == side)


def test_weights_count_rows_unless_they_are_shares():
    plain = fitted()
    assert fitted(sample_weight=np.full(200, 1 / 200)).coef_ == pytest.approx(plain.coef_)
    assert (fitted(sample_weight=np.full(200, 9)).coef_spread_ < plain.coef_spread_).all()


@pytest.mark.parametrize("units", [[1e-200, 1, 1e200], [1e250] * 3, [1e-250] * 3])
def test_units_do_not_matter(units):
    model = fitted((X + 5) * units)
    assert model.predict((NEW.X + 5) * units).tolist() == fitted().predict(NEW.X).tolist()
    assert np.isfinite(model.coef_spread_).all()


def test_a_far_value_does_not_silence_its_column():
    rows = X.copy()
    rows[0, 0] = 1e12
    assert np.mean(fitted(rows).predict(NEW.X) == fitted().predict(NEW.X)) > 0.97


def test_columns_that_do_not_vary_are_not_used():
    rounding = np.where(S, 0.3, 0.1 + 0.2)
    assert fitted(np.c_[X, np.ones(200), rounding]).coef_[0, 3:].tolist() == [0, 0]
    assert fitted(np.ones((200, 2))).positive_share([[1, 1]]).tolist() == [0]


def test_the_propensities_of_unlabelled_rows_are_ignored():
    model = ConsensusPUClassifier(time_limit=0).fit(X, S, np.where(S, E, np.nan))
    assert model.classifier_ == fitted().classifier_


def test_a_raw_table_is_fitted_saved_and_pickled(tmp_path):
    table = pd.DataFrame(
        {"a": np.where(X[:, 1] > 1.5, np.nan, X[:, 0]), "b": np.where(X[:, 2] > 0, "u", "v")}
    )
    model = fitted(table, encode=True, signs={"a": +1})
    erm01.save_model(model, tmp_path / "model.json")
    loaded = erm01.load_model(tmp_path / "model.json")
    assert type(loaded) is erm01.LinearClassifier
    assert loaded.predict(table).tolist() == model.predict(table).tolist()
    shares = pickle.loads(pickle.dumps(model)).positive_share(table)
    assert np.mean((shares > 0.5) == loaded.predict(table)) > 0.97


@pytest.mark.parametrize("seed", [-1, 0.5, "0"])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(erm01.InputError, match="random_state"):
        fitted(random_state=seed)


@pytest.mark.parametrize(("finished", "kept"), [(0, 1), (1, 512)])
def test_ctrl_c_keeps_what_was_drawn(monkeypatch, finished, kept):
    cool, cooled = Population.cool, []

    def interrupted(population):
        if len(cooled) == finished:
            signal.raise_signal(signal.SIGINT)
        cooled.append(cool(population))

    monkeypatch.setattr(Population, "cool", interrupted)
    with pytest.warns(ConvergenceWarning, match=f"mean of {kept} "):
        model = fitted()
    assert model.result_.exact.status == "interrupted"
    assert np.mean(model.predict(NEW.X) != NEW.y) < 0.2


def test_its_result_is_saved_and_evaluated_as_any_other(tmp_path):
    rows, s = overlapping(60, 2)
    result = erm01.ConsensusPUClassifier(propensity=1).fit(rows, s).result_
    erm01.save_model(result, tmp_path / "model.json")
    assert erm01.load_model(tmp_path / "model.json") == result.classifier and result.status == "consensus"
    assert erm01.evaluate(result, rows, s, propensity=1).loc["risk", "estimate"] == pytest.approx(result.risk)
