"""Whole numbers and short decimals are data to their last digit, however large their offset."""

import re
import shutil
import signal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import erm01
from erm01_checker import ProofError
from erm01_checker.linear.scope import Scope
from erm01_solvers.exact_data import columns
from erm01_solvers.exact_data.change import Change

pytestmark = pytest.mark.filterwarnings("ignore:Whole points cannot balance")

STORED = Path(__file__).parents[1] / "stored"
FAMILIES = ["linear", "scorecard"]
SECONDS, MILLI, MICRO = 1, 10**3, 10**6
MINUTE, DAY, YEARS = 60, 86_400, 10**8


def events(unit, span, rows=50, seed=0):
    """Epoch times, how long each event took, and a column of small whole numbers."""
    rng = np.random.default_rng(seed)
    start = 1_760_000_000 * unit + rng.integers(0, span * unit, rows)
    return start, rng.integers(1, 6, rows), rng.integers(0, 4, rows)


def noisy(classes, seed=0):
    return classes ^ (np.random.default_rng([1, seed]).random(len(classes)) < 0.15)


def solved(X, s, **options):
    X = np.asarray(X, float)
    result = erm01.solve(X, s, propensity=1, threads=1, **options)
    rule = result.classifier
    if hasattr(rule, "coef"):
        assert np.array_equal(X @ rule.coef + rule.intercept > 0, rule.predict(X))
        assert np.array_equal(X[:, ::-1] @ rule.coef[::-1] + rule.intercept > 0, rule.predict(X))
    assert result.risk == pytest.approx(np.mean(rule.predict(X) != s))
    return result


def assert_perfect(X, s, **options):
    result = solved(X, s, **options)
    assert (result.status, result.risk) == ("optimal", 0)
    return result


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("span", [MINUTE, DAY, YEARS])
@pytest.mark.parametrize("unit", [SECONDS, MILLI, MICRO])
def test_a_duration_is_found_between_two_epoch_times(family, unit, span):
    start, took, other = events(unit, span)
    assert_perfect(np.c_[start, start + took, np.sin(start)], took > 2, family=family)
    assert_perfect(np.c_[start, start + took, other], took + 2 * other > 5, family=family)
    assert_perfect(np.c_[start, start + took] / unit, took > 2, family=family)


@pytest.mark.parametrize("family", FAMILIES)
def test_other_shapes_of_exact_data(family):
    start, took, other = events(MICRO, YEARS)
    wait, end = events(MICRO, YEARS, seed=1)[0] % 10**13, np.where(np.arange(50) < 3, 0, start + took)
    nanoseconds = start // 256 * 256_000
    for X, s in [
        (np.c_[start, wait, start + wait + took], took > 2),
        (np.c_[start, start + wait, start + 2 * wait + took], took > 2),
        (np.c_[start, end], end - start > 2),
        (np.c_[-start, start + took], took > 2),
        (np.c_[nanoseconds, nanoseconds + 256 * took], took > 2),
        (np.c_[1e9 + took / 100, 1e9 + other / 100], took - other > 1),
        (np.c_[1.76e15 + took, other], took - other > 1),
    ]:
        assert_perfect(X, s, family=family)


@pytest.mark.parametrize(
    "options",
    [
        {"solver": "milp"},
        {"max_features": 2},
        {"max_features": 3},
        {"signs": {1: -1}},
        {"signs": {1: -1, 3: 1}},
        {"signs": {3: 1}, "max_features": 2},
        {"signs": {1: -1, 3: 1}, "max_features": 2, "family": "scorecard"},
        {"sample_weight": np.arange(50) % 4},
    ],
)
def test_options_find_it_too(options):
    start, took, other = events(MICRO, YEARS)
    coef = assert_perfect(
        np.c_[other, start, np.sin(start), start + took], took > 2, **options
    ).classifier.coef
    assert coef.tolist() == [0, -1, 0, 1]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("signs", [{0: 1}, {1: -1}, {0: 1, 1: 1}])
def test_a_sign_that_forbids_the_difference_holds(family, signs):
    start, took, _ = events(MICRO, DAY)
    result = solved(np.c_[start, start + took], took > 2, family=family, signs=signs)
    assert result.risk > 0 and all(sign * result.classifier.coef[j] >= 0 for j, sign in signs.items())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("max_features", [None, 2])
@pytest.mark.parametrize("unit", [SECONDS, MILLI, MICRO])
def test_the_bound_holds_for_the_rules_on_a_plain_twin(unit, max_features, seed):
    start, took, other = events(unit, DAY, 30, seed)
    s = noisy(took > 2, seed)
    twin = np.c_[start - start.min(), took, other][:, :max_features]
    right, result = (
        solved(twin, s).risk,
        solved(np.c_[start, start + took, other], s, max_features=max_features),
    )
    assert result.lower_bound <= right + 1e-9
    assert result.risk <= solved(took[:, None], s).risk
    assert result.status == "optimal" or (unit > SECONDS and "end - start" in result.note)
    assert result.status != "optimal" or result.risk <= right + 1e-9


@pytest.mark.parametrize("family", FAMILIES)
def test_a_rule_that_floats_cannot_carry_leaves_the_status_unproved(family):
    start, took, _ = events(MICRO, YEARS)
    result = solved(np.c_[start, start + took, np.sin(start)], took + 2 * np.sin(start) > 3, family=family)
    assert (result.status, result.lower_bound) == ("unproved", pytest.approx(0, abs=1e-9))
    assert "Subtract the offset" in result.note


def test_a_tight_cut_in_a_wide_difference_is_never_called_optimal_wrongly():
    start, _, _ = events(MICRO, YEARS)
    took = np.where(np.arange(50) < 20, 10**13 + np.arange(50) % 2, events(MICRO, YEARS, seed=1)[0] % 10**14)
    result = solved(np.c_[start, start + took], took > 10**13, work_limit=0.2)
    assert result.lower_bound <= 1e-9 and (result.risk == 0 or result.status != "optimal")


@pytest.mark.parametrize("family", ["stump", "tree", *FAMILIES])
def test_one_column_compares_exactly(family):
    took = events(MICRO, DAY)[1]
    assert_perfect(np.c_[2.0**53 - took, np.arange(50)], took > 2, family=family)


@pytest.mark.parametrize("unit", [SECONDS, MILLI, MICRO])
def test_the_printed_rule_classifies_as_predict_does(unit):
    start, took, other = events(unit, DAY)
    X, s = np.c_[start, start + took, other], took + 2 * other > 5
    terms, cut = assert_perfect(X, s).classifier.rule(X).removeprefix("positive if ").split(" > ")
    pairs = re.findall(r"(-?[\d.]+(?:e[-+]\d+)?) \* x(\d)", terms.replace("- ", "-"))
    totals = [sum(Fraction(c) * row[int(j)] for c, j in pairs) for row in X.tolist()]
    assert [total > Fraction(cut) for total in totals] == s.tolist()


def test_ordinary_columns_are_left_as_they_are():
    rng = np.random.default_rng(0)
    levels, normal = rng.integers(0, 4, (200, 2)), rng.normal(size=(200, 2))
    for X in (1e9 * normal, levels * 1e9, (5e4 + 1e4 * normal).round(2), np.exp(5 * normal).round() * levels):
        assert Change.of(X) is None


@pytest.mark.parametrize("family", FAMILIES)
def test_a_lone_time_among_ordinary_columns_is_still_proved(family):
    start, _, other = events(MICRO, YEARS)
    assert solved(np.c_[start, np.sin(start), other], noisy(other > 1), family=family).status == "optimal"


@pytest.mark.parametrize(
    ("unit", "is_noisy", "options"),
    [(MICRO, False, {}), (SECONDS, True, {}), (SECONDS, True, {"max_features": 2})],
)
def test_a_proof_covers_the_changed_columns(tmp_path, unit, is_noisy, options):
    start, took, other = events(unit, YEARS, 30)
    X, s = np.c_[start, start + took, other], noisy(took > 2) if is_noisy else took > 2
    result = solved(X, s, proof=tmp_path / "proof", **options)
    verified = erm01.verify(tmp_path / "proof", X, s, propensity=1, **options)
    assert verified.optimal and verified.risk == pytest.approx(result.risk)


@pytest.mark.parametrize(("folder", "optimal"), [("proof-1-epoch", False), ("proof-2", True)])
def test_stored_proofs_on_epoch_times(folder, optimal):
    """Release 0.1.0 wrote the first, for a rule that it called optimal though another makes no error."""
    rows = np.loadtxt(STORED / folder / "rows.csv", delimiter=",", skiprows=1)
    verified = erm01.verify(STORED / folder / "run.proof", rows[:, :2], rows[:, 2], propensity=1)
    assert verified.risk > 0 and verified.optimal == optimal
    assert optimal or (verified.lower_bound <= 0 and "Subtract the offset" in verified.claim)


@pytest.mark.parametrize("difference", [[1, 0, 1000], [1, 1, 1], [2, 0, 1], [1, 0, 2**40]])
def test_the_checker_refuses_a_change_that_could_hide_a_rule(difference):
    start, took, other = events(MICRO, YEARS)
    with pytest.raises(ProofError, match="difference"):
        Scope(np.c_[start, start + took, other] * 1.0, np.zeros(3, int), 3, []).changed(
            np.array([difference]), lambda: None
        )


def test_a_false_optimum_in_an_old_checkpoint_is_searched_again(tmp_path):
    rows = np.loadtxt(STORED / "proof-1-epoch" / "rows.csv", delimiter=",", skiprows=1)
    path = shutil.copy(STORED / "proof-1-epoch" / "run.checkpoint", tmp_path)
    for _ in range(2):
        assert_perfect(rows[:, :2], rows[:, 2], checkpoint=path)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_stopped_search_goes_on_from_its_checkpoint(tmp_path, family):
    start, took, other = events(SECONDS, YEARS, 200)
    X, s = np.c_[start, start + took, other, start % 97], noisy(took > 2)
    options = {"family": family, "checkpoint": tmp_path / "run"}
    assert solved(X, s, work_limit=1e-6, **options).status == "work_limit"
    resumed = solved(X, s, **options)
    assert (resumed.status, resumed.risk) == ("optimal", pytest.approx(solved(X, s, family=family).risk))


@pytest.mark.parametrize("estimator", ["ExactPUClassifier", "ConsensusPUClassifier"])
def test_estimators_find_the_duration(estimator):
    start, took, _ = events(MICRO, YEARS)
    X = pd.DataFrame({"start": start, "end": start + took})
    assert np.array_equal(getattr(erm01, estimator)(propensity=1).fit(X, took > 2).predict(X), took > 2)


MERGED, CLASSES = 2**60 + np.arange(6), [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("encode", [False, True])
@pytest.mark.parametrize(
    "X", [MERGED[:, None], [[int(t), 0.5] for t in MERGED], pd.DataFrame({"t": MERGED, "z": 0.5})], ids=type
)
def test_integers_that_floats_would_merge_are_refused(X, encode):
    with pytest.raises(erm01.InputError, match="float64 cannot tell apart"):
        erm01.solve(X, CLASSES, propensity=1, family="stump", encode=encode)
    with pytest.raises(erm01.InputError, match="float64 cannot tell apart"):
        erm01.ExactPUClassifier(propensity=1, family="stump", encode=encode).fit(X, CLASSES)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_so_are_they_in_a_file(tmp_path, suffix):
    path = tmp_path / f"rows.{suffix}"
    getattr(pd.DataFrame({"t": MERGED, "s": CLASSES}), f"to_{suffix}")(path, index=False)
    with pytest.raises(erm01.InputError, match="float64 cannot tell apart"):
        erm01.read_instance(path, propensity=1)


def test_equal_integers_beyond_floats_are_no_fault():
    X = (2**60 + 1 + 10**6 * np.array(CLASSES))[:, None]
    assert erm01.solve(X, CLASSES, propensity=1, family="stump").risk == 0


def test_an_old_checkpoint_of_a_card_on_uneven_columns_is_searched_again(tmp_path):
    path = shutil.copy(STORED / "checkpoint-uneven-card" / "run.checkpoint", tmp_path)
    X = np.array([[0, 1e-6], [1e8, 0], [1e8, 1e-6], [2e8, 0]])
    assert solved(X, np.array([0, 0, 1, 1]), family="scorecard", checkpoint=path).status == "unproved"


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("objective", [{"propensity": 1}, {"budget": 0.5}])
def test_a_stop_ends_the_reading_of_long_columns(family, objective, monkeypatch):
    X = (np.random.default_rng(0).normal(size=(40, 6)) * 1e6 + 1.7e9).round()
    erm01.solve(X[:4, :2], [0, 1, 0, 1], family=family, **objective)  # Ctrl-C while compiling would raise
    read, calls = columns._read, []

    def read_and_interrupt(*arguments):
        calls.append(signal.raise_signal(signal.SIGINT))
        return read(*arguments)

    monkeypatch.setattr(columns, "_read", read_and_interrupt)
    assert erm01.solve(X, np.arange(40) % 2, family=family, **objective).status == "interrupted"
    assert len(calls) == 1
