import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import erm01
from pu_samples import draw

STORED = Path(__file__).parents[1] / "stored"
FAMILIES = [
    {"family": "stump"},
    {"family": "tree"},
    {"family": "scorecard", "bins": 4, "max_features": 3},
    {"family": "scorecard"},
    {"max_features": 1},
]
X, S, E, Y = draw(400, shift=1.5)
NEW = draw(20_000, shift=1.5, seed=1)


def fitted(*rows, **options):
    return erm01.solve(*rows, threads=1, **options).classifier


def worst_miss(chance, y):
    """Over the fifths of the rows, by their chance."""
    parts = np.array_split(chance.argsort(kind="stable"), 5)
    return max(abs(chance[part].mean() - y[part].mean()) for part in parts)


@pytest.mark.parametrize("family", FAMILIES)
def test_chances_rise_with_the_score_and_agree_with_their_table_and_file(tmp_path, family):
    rule = fitted(X, S, propensity=E, **family)
    far = np.vstack([NEW.X, 1e300 * NEW.X[:20]])
    chance = rule.chance(far)
    assert (np.diff(chance[rule.decision_function(far).argsort()]) >= -1e-15).all()
    assert 0 < chance.min() < chance.max() < 1
    table, own = rule.chance_table(X), rule.chance(X)
    assert (table["rows"].sum(), table["labelled"].sum()) == (len(S), S.sum())
    assert table["rows"] @ table["prediction"] == rule.predict(X).sum()
    bands = np.split(np.sort(own)[::-1], table["rows"].cumsum()[:-1])
    assert [band.mean() for band in bands] == pytest.approx(table["chance"].tolist())
    assert rule.lift(X) == pytest.approx(own / np.mean(S / E))
    erm01.save_model(rule, tmp_path / "model.json")
    assert np.array_equal(erm01.load_model(tmp_path / "model.json").chance(far), chance)


def test_each_line_of_a_table_names_its_rows():
    rows = {"x0": X[:, 0], "x1": X[:, 1]}
    tree = fitted(X, S, propensity=E, family="tree")
    for line in tree.chance_table(X).itertuples():
        reached = np.all([eval(condition, {}, rows) for condition in line.where.split(" and ")], axis=0)
        assert (reached.sum(), S[reached].sum()) == (line.rows, line.labelled)
        assert set(tree.chance(X[reached])) == {line.chance}
    card = fitted(X, S, propensity=E, **FAMILIES[2])
    for line in card.chance_table().itertuples():
        ends = [int(total) for total in re.findall(r"-?\d+", line.where)]
        low, high = -99 if "less" in line.where else ends[0], 99 if "more" in line.where else ends[-1]
        reached = (low <= card.totals(X)) & (card.totals(X) <= high)
        assert reached.sum() == line.rows and set(card.chance(X[reached])) == {line.chance}


@pytest.mark.parametrize(
    "design", ["per row", "prior", "case-control", "thinned", "miss_cost", "budget", "f1", "min_recall"]
)
def test_chances_are_calibrated_on_new_rows(design):
    X, s, e, y = draw(12_000, shift=1.5, propensity=0.4 if design == "prior" else None, seed=2)
    random, options = np.random.default_rng(0), {"propensity": e}
    if design == "prior":
        options = {"prior": 0.4}
    elif design == "case-control":
        cases = np.flatnonzero(y[6000:]) + 6000
        X, s = np.vstack([X[:6000], X[cases]]), np.arange(6000 + len(cases)) >= 6000
        options = {"prior": 0.4, "sampling": design}
    elif design == "thinned":
        kept = (s == 1) | (random.random(len(s)) < 0.4)
        X, s, options = X[kept], s[kept], {"propensity": e[kept], "sample_weight": np.where(s, 1, 2.5)[kept]}
    options |= {
        "miss_cost": {"miss_cost": 4},
        "budget": {"budget": 0.1},
        "min_recall": {"min_recall": 0.9},
        "f1": {"objective": "f1"},
    }.get(design, {})
    assert worst_miss(fitted(X, s, max_features=1, **options).chance(NEW.X), NEW.y) < 0.05


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
def test_a_rule_that_fitted_noise_does_not_claim_its_training_precision():
    claimed = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        noise, s = random.normal(size=(300, 8)), random.random(300) < 0.1
        tree = fitted(noise, s, propensity=0.5, family="tree")
        called = tree.predict(noise) == 1
        assert s[called].mean() / 0.5 > 0.6
        claimed.append(tree.chance(noise)[called].mean())
    assert np.mean(claimed) < 0.35  # the truth is 0.2


@pytest.mark.parametrize("sampling", ["single", "case-control"])
def test_without_a_propensity_there_is_a_lift(sampling):
    X, s, _, y = draw(12_000, shift=1.5, propensity=0.4, seed=2)
    if sampling == "case-control":
        X, s = np.vstack([X[:6000], X[6000:][y[6000:] == 1]]), np.arange(6000 + y[6000:].sum()) >= 6000
    rule = fitted(X, s, budget=0.2, sampling=sampling, max_features=1)
    assert worst_miss(rule.lift(NEW.X), NEW.y / NEW.y.mean()) < 0.15
    assert "lift" in rule.chance_table() and "chance" not in rule.chance_table()
    with pytest.raises(erm01.InputError, match="needs a propensity or a prior"):
        rule.chance(X)


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
def test_too_small_a_propensity_makes_no_positives_where_no_row_is_labelled():
    stump = fitted(X, X[:, 0] > 0.5, propensity=0.3, family="stump")
    assert stump.chance([[0, 0], [1, 0]]) == pytest.approx([0, 1], abs=0.12)


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
def test_a_rule_that_separates_its_few_labels_by_chance_keeps_the_prior():
    noise, s = np.random.default_rng(0).normal(size=(60, 40)), np.arange(60) < 10
    rule = fitted(noise, s, prior=0.5, sampling="case-control")
    assert np.array_equal(rule.predict(noise), s)
    assert rule.chance(noise[~s]).mean() == pytest.approx(0.5, abs=0.01)


def test_neither_a_pickle_nor_a_model_holds_anything_of_single_rows(tmp_path):
    X, s, e, _ = draw(5000)
    rule = fitted(X, s, propensity=e, max_features=1)
    assert len(pickle.dumps(rule)) < 3000
    erm01.save_model(rule, tmp_path / "model.json")
    saved = json.loads((tmp_path / "model.json").read_text())["chances"]
    assert all(score == float(f"{score:.2g}") for score in saved["edges"] + saved["curve"]["scores"])
    assert min(saved["rows"]) >= 5


def test_changing_the_rows_after_a_solve_changes_no_chance():
    rows, s, e, weight = X.copy(), S == 1, E.copy(), expit(X[:, 1])
    before = fitted(rows, s, propensity=e, sample_weight=weight, max_features=1).chance(X)
    rule = fitted(rows, s, propensity=e, sample_weight=weight, max_features=1)
    rows[:], s[:], e[:], weight[:] = 0, False, 1, 1
    assert np.array_equal(rule.chance(X), before)


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("rows", "s", "options"),
    [
        ([[0], [1]], [0, 1], {"propensity": 1}),
        ([[1], [1], [1]], [0, 1, 0], {"propensity": 0.9}),
        ([[0], [1], [2]], [1, 1, 1], {"propensity": 1}),
        ([[0], [1], [2], [3]], [0, 1, 0, 1], {"propensity": 1e-100}),
        ([[-1e200], [1e-300], [1e200]], [0, 0, 1], {"prior": 1e-30}),
        ([[0], [1], [2], [3]], [0, 0, 1, 1], {"propensity": 0.9, "sample_weight": [1e-300, 1, 1e-200, 1]}),
        ([[0], [1], [2], [3]], [0, 0, 1, 1], {"prior": 1, "sampling": "case-control", "miss_cost": 1e-4}),
    ],
)
def test_degenerate_rows_still_give_chances_that_can_be_saved(tmp_path, family, rows, s, options):
    rule = fitted(rows, s, **family, **options)
    erm01.save_model(rule, tmp_path / "model.json")
    assert ((rule.chance(rows) >= 0) & (rule.chance(rows) <= 1)).all()
    assert rule.chance_table()["rows"].sum() == len(s)


def test_the_rules_of_a_study_have_chances():
    for table in (
        erm01.trade_off(X, S, propensity=E, family="stump"),
        erm01.compare(X, S, propensity=E, family="stump", folds=2),
        erm01.sensitivity(X, S, propensities=[0.6, 0.8], family="stump"),
    ):
        assert all(rule.chance_table()["rows"].sum() == len(S) for rule in table["classifier"])


def test_stored_models_give_their_chances_or_say_that_they_have_none():
    model = erm01.load_model(STORED / "model-4" / "model.json")
    assert model.chance([[4], [6]]).round(2).tolist() == [0.42, 0.79]
    with pytest.raises(erm01.InputError, match="no chances"):
        erm01.load_model(STORED / "scorecard.json").chance([[0]])


@pytest.mark.parametrize(
    "change",
    [{"values": [0.9, 0.1]}, {"values": [0.1, 1.1]}, {"edges": []}, {"prior": 0}, {"rows": [1, "2"]}],
)
def test_damaged_chances_are_refused(tmp_path, change):
    erm01.save_model(fitted(X, S, propensity=E, family="stump"), path := tmp_path / "model.json")
    document = json.loads(path.read_text())
    path.write_text(json.dumps(document | {"chances": document["chances"] | change}))
    with pytest.raises(erm01.InputError, match="damaged"):
        erm01.load_model(path)
