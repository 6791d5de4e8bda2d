"""The contract, on every solver and back end."""

import signal
import subprocess
import sys
import threading
from functools import cache
from importlib.util import find_spec

import numpy as np
import pytest

import erm01
from awkward import KINDS, draw, overlapping
from brute_force import linear_risk, stump_risk
from erm01_solvers.linear.milp.backend import Backend
from erm01_solvers.linear.milp.cover import CoverSearch
from vertices import least_risk

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")


@cache
def has_cbc():
    check = "import pulp, sys; sys.exit(not {'PULP_CBC_CMD', 'COIN_CMD'} & set(pulp.listSolvers(True)))"
    return subprocess.run([sys.executable, "-c", check]).returncode == 0


BACKENDS = [
    "milp:scip",
    "milp:cp-sat",
    pytest.param("milp:cbc", marks=pytest.mark.skipif("not has_cbc()", reason="PuLP 4 bundles no CBC")),
    *(
        pytest.param(f"milp:{name}", marks=pytest.mark.skipif(not find_spec(package), reason=f"no {package}"))
        for name, package in (("highs", "highspy"), ("gurobi", "gurobipy"), ("copt", "coptpy"))
    ),
]


INSTALLED = [
    backend for backend in BACKENDS if isinstance(backend, str) or backend.marks[0].args[0] is not True
]


@pytest.fixture(params=["auto", "own", *INSTALLED])
def solver(request):
    return request.param


@pytest.fixture(params=["linear", "stump"])
def options(request, solver):
    own = {"linear": "bnb", "stump": "sweep"}[request.param]
    return {"family": request.param, "solver": own if solver == "own" else solver}


@cache
def optimum(kind, seed, family):
    case = draw(kind, seed)
    if family == "stump":
        return stump_risk(case.X, case.s, case.propensity)
    return linear_risk(case.plain, case.s, case.propensity)


def assert_proves(result, right):
    assert result.status == "optimal"
    assert result.risk == pytest.approx(right, rel=1e-11, abs=1e-11)
    assert right - 1e-9 * max(1, abs(right)) <= result.lower_bound <= right + 1e-12 * max(1, abs(right))


def assert_is_clear(classifier, X):
    if isinstance(classifier, erm01.LinearClassifier):
        values = X @ classifier.coef + classifier.intercept
        assert np.array_equal(classifier.predict(X), values > 0)
        if np.count_nonzero(classifier.coef) > 1:
            assert (abs(values) > 1e-14 * (abs(X) @ abs(classifier.coef) + abs(classifier.intercept))).all()


@pytest.mark.parametrize("kind", KINDS)
def test_awkward_rows_get_the_brute_force_optimum(options, kind):
    for seed in range(3):
        case = draw(kind, seed)
        result = erm01.solve(case.X, case.s, propensity=case.propensity, **options)
        assert_proves(result, optimum(kind, seed, options["family"]))
        assert result.risk == erm01.sar_risk(
            result.classifier.predict(case.X), case.s, propensity=case.propensity
        )
        assert_is_clear(result.classifier, case.X)


def test_the_risk_may_be_negative(options):
    assert_proves(erm01.solve([[0], [1]], [0, 1], propensity=0.1, **options), -4.5)


@pytest.mark.parametrize("s", [[0, 1], [1, 0]])
def test_neighbouring_floats_are_parted_also_after_saving(options, s, tmp_path):
    X = [[1.0], [np.nextafter(1, 2)]]
    result = erm01.solve(X, s, propensity=1, **options)
    assert_proves(result, 0)
    erm01.save_model(result.classifier, tmp_path / "model.json")
    assert erm01.load_model(tmp_path / "model.json").predict(X).tolist() == s


def test_rounding_opens_no_gap_between_collinear_rows(options):
    result = erm01.solve([[0.1, 0.3], [0.2, 0.6], [0.3, 0.9]], [1, 0, 1], propensity=1, **options)
    assert_proves(result, 1 / 3)


@pytest.mark.parametrize(("s", "prediction"), [([0, 0, 0], 0), ([1, 1, 1], 1)])
def test_a_constant_classifier_is_constant_on_new_rows_too(options, s, prediction):
    result = erm01.solve([[1], [2], [3]], s, propensity=1, **options)
    assert result.classifier.predict([[-1e300], [1e300]]).tolist() == [prediction] * 2


@pytest.mark.parametrize("threads", [1, 3])
def test_two_runs_give_the_same_classifier(options, threads):
    X, s = overlapping(40, 2)
    first, second = (erm01.solve(X.round(), s, propensity=1, threads=threads, **options) for _ in range(2))
    assert first.status == "optimal"
    assert first.classifier == second.classifier


@cache
def whole_numbers(family):
    X, s = overlapping(90, 3)
    X = (100 * X).round()
    return X, s, least_risk(X, s, 1, 1 if family == "stump" else None)


@pytest.mark.parametrize("time_limit", [0, 0.02, 0.2])
def test_a_time_limit_leaves_a_valid_bound(options, time_limit):
    X, s, best = whole_numbers(options["family"])
    result = erm01.solve(X, s, propensity=1, time_limit=time_limit, **options)
    assert result.lower_bound <= best + 1e-12 <= result.risk + 2e-12
    assert result.status == ("optimal" if result.gap <= 1e-9 else "time_limit")
    assert time_limit or result.status == "time_limit"


def test_ctrl_c_returns_the_best_so_far(solver):
    X, s = overlapping(400, 12)
    timer = threading.Timer(0.7, signal.raise_signal, [signal.SIGINT])

    def start_timer(progress):
        if not progress.compiling and timer.ident is None:
            timer.start()

    options = {"solver": solver.replace("own", "bnb"), "time_limit": None, "on_progress": start_timer}
    result = erm01.solve(X, s, propensity=1, **options)
    assert result.status == "interrupted"
    assert 0 <= result.lower_bound < result.risk < min(s.mean(), 1 - s.mean())
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("propensities", [[1.0], [0.3, 0.55, 0.8], [1, 0.9999999, 0.9999996]])
def test_a_back_end_proves_the_optimum_with_no_help_from_the_relaxation(
    backend, propensities, monkeypatch, capfd
):
    monkeypatch.setattr(CoverSearch, "_tighten", lambda _: iter(()))
    asked, ask = [], Backend.solve
    monkeypatch.setattr(Backend, "solve", lambda *arguments: asked.append(1) or ask(*arguments))
    for seed in range(3):
        X, s = overlapping(26, 2, seed, distance=0.3)
        propensity = np.random.default_rng(seed).choice(propensities, len(s))
        result = erm01.solve(X, s, propensity=propensity, solver=backend)
        assert_proves(result, linear_risk(X, s, propensity))
        assert result.solver == backend
    assert asked
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("max_features", [1, 2])
def test_the_best_few_columns_match_brute_force(solver, max_features):
    for seed in range(2):
        rng = np.random.default_rng(seed)
        X = np.c_[rng.integers(0, 3, (14, 2)), np.ones(14), rng.normal(size=(14, 2))]
        s, propensity = rng.integers(0, 2, 14), rng.choice([0.5, 0.7, 1], 14)
        options = {"solver": solver.replace("own", "bnb"), "max_features": max_features}
        result = erm01.solve(X, s, propensity=propensity, **options)
        assert_proves(result, linear_risk(X, s, propensity, max_features))
        assert np.count_nonzero(result.classifier.coef) <= max_features
        assert_is_clear(result.classifier, X)


@pytest.mark.parametrize(("rows", "columns"), [(300, 40), (30, 500)])
def test_separable_rows_of_any_width_are_proved(solver, rows, columns):
    X = np.random.default_rng(0).normal(size=(rows, columns))
    result = erm01.solve(X, X.sum(axis=1) > 0, propensity=1, solver=solver.replace("own", "bnb"))
    assert_proves(result, 0)
