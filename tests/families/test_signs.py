"""`signs` through every way in."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import erm01
from awkward import overlapping

X, S = overlapping(80, 3, distance=2.5)
FRAME = pd.DataFrame(X, columns=["dose", "age, years", "a=b"])


@pytest.mark.parametrize("family", ["linear", "stump"])
def test_every_way_in_holds_the_signs(family):
    options = {"family": family, "signs": {"dose": -1, 1: -1, "a=b": -1}}
    free = erm01.solve(FRAME, S, propensity=1, family=family)
    held = erm01.solve(FRAME, S, propensity=1, **options)
    assert held.status == "optimal" and held.risk > free.risk + 0.1
    assert erm01.solve_costs(FRAME, 1 - 2 * S, **options).classifier == held.classifier
    fitted = erm01.ExactPUClassifier(propensity=1, **options).fit(FRAME, S)
    assert fitted.classifier_ == held.classifier and (fitted.coef_ <= 0).all()
    assert erm01.sensitivity(FRAME, S, propensities=[1], **options)["risk"].item() == held.risk


def test_signs_that_the_optimum_has_change_nothing():
    free = erm01.solve(X, S, propensity=1)
    signs = dict(enumerate(np.sign(free.classifier.coef)))
    assert erm01.solve(X, S, propensity=1, signs=signs).risk == free.risk
    assert erm01.solve(X, S, propensity=1, signs={}).classifier == free.classifier


def test_positions_count_the_columns_before_encoding():
    table = pd.DataFrame({"city": np.where(S, "Oslo", "Rome"), "dose": X[:, 0]})
    signs = {"city is Oslo": -1, "city is Rome": 1, 1: -1}
    classifier = erm01.solve(table, S, propensity=1, encode=True, signs=signs).classifier
    coef = dict(zip(classifier.feature_names, classifier.coef, strict=True))
    assert coef["city is Oslo"] <= 0 <= coef["city is Rome"] and coef["dose"] <= 0
    with pytest.raises(erm01.InputError, match="no order; give signs to any of 'city is Oslo'"):
        erm01.solve(table, S, propensity=1, encode=True, signs={0: 1})


@pytest.mark.parametrize(
    ("signs", "message"),
    [
        ([1, -1, 0], "use a dict"),
        ({"dose": 2}, "the sign 2"),
        ({"dose": True}, "the sign True"),
        ({"dose": "+"}, "use \\+1"),
        ({"doze": 1}, "Did you mean 'dose'"),
        ({3: 1}, "names 3, which is not a feature"),
        ({-1: 1}, "names -1"),
        ({"dose": 1, 0: -1}, "both signs"),
    ],
)
def test_bad_signs(signs, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.solve(FRAME, S, propensity=1, signs=signs)


@pytest.mark.parametrize(
    "typed", [["dose=-,age, years=-,a=b=+"], ["Dose = -1, age, years:\u2212", "--signs", "a=b=1"]]
)
def test_the_flag_as_people_type_it(cli, typed):
    FRAME.assign(s=S.astype(int)).to_csv("t.csv", index=False)
    run = cli("solve", "t.csv", "--propensity", 1, "--format", "json", "--out", "stored", "--signs", *typed)
    held = erm01.solve(FRAME, S, propensity=1, signs={0: -1, 1: -1, 2: 1})
    assert run.records[0]["risk"] == held.risk
    free = cli("solve", "t.csv", "--propensity", 1, "--format", "json", "--out", "stored")
    assert free.records[0]["risk"] < held.risk


@pytest.mark.parametrize("typed", ["dose", "dose=up", "dose=+,age", "dose=+,dose=-", ""])
def test_a_flag_without_signs_is_wrong_usage(cli, typed):
    run = cli("solve", "t.csv", "--signs", typed)
    assert run.code == 2 and "--signs" in run.err


def staff(values):
    """The first value adds to the chance of being positive, and the second subtracts from it."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.integers(0, 8, 120), "job": rng.choice(np.array(values, object), 120)})
    return table, table.age + 6 * (table.job == values[0]) - 4 * (table.job == values[1]) > 5


FITS = {
    "linear": erm01.ExactPUClassifier(),
    "sparse": erm01.ExactPUClassifier(max_features=2),
    "stump": erm01.ExactPUClassifier(family="stump"),
    "scorecard": erm01.ExactPUClassifier(family="scorecard", bins=3, max_features=3),
    "consensus": erm01.ConsensusPUClassifier(),
    "surrogate": erm01.SurrogatePUClassifier(C=1),
    "impurity": erm01.ImpurityStumpClassifier(),
}


@pytest.mark.parametrize("name", FITS)
@pytest.mark.parametrize("values", [["a", "b"], ["a", "b", "c", "d"], ["a", "b", None], ["yes", None]])
def test_a_sign_on_a_category_holds_against_every_other_value(name, values):
    table, y = staff(values)
    model = clone(FITS[name]).set_params(propensity=1, encode=True, signs={f"job is {values[0]}": -1})
    model.set_params(lenient=True).fit(table, y)  # every row is then given one value, which may be a gap
    signed, *others = (model.decision_function(table.assign(job=value)) for value in values)
    assert all((signed <= other + 1e-9).all() for other in others)


@pytest.mark.parametrize("values", [[True, False, None], ["TRUE", "FALSE", None], ["yes", "no", None]])
def test_a_sign_sets_yes_against_no_and_leaves_the_gaps_free(values):
    def risk(positive, signs):
        table = pd.DataFrame({"insured": np.array(values * 4, object)})
        return erm01.solve(table, positive * 4, propensity=1, encode=True, signs=signs).risk

    for gap in (0, 1):
        assert risk([1, 0, gap], {"insured": 1}) == risk([0, 1, gap], {"insured": -1}) == 0
        assert risk([0, 1, gap], {"insured": 1}) == pytest.approx(1 / 3)
    assert risk([0, 0, 1], {"insured": 1}) == risk([1, 0, 1], {"insured is missing": 1}) == 0
    assert risk([1, 1, 0], {"insured is missing": 1}) == pytest.approx(1 / 3)


@pytest.mark.parametrize("tick", [True, 1, "yes", "x"])
def test_in_a_column_of_ticks_the_gap_is_the_other_value(tick):
    table, name = pd.DataFrame({"c": np.array([tick, None] * 4, object)}), "c is x" if tick == "x" else "c"
    risks = [erm01.solve(table, [1, 0] * 4, propensity=1, encode=True, signs={name: s}).risk for s in (1, -1)]
    assert risks == [0, 0.5]


@pytest.mark.parametrize("sign", [1, -1])
def test_it_costs_no_more_than_the_order_that_it_asks_for(sign):
    """With the value as the baseline, the other values' coefficients are their differences from it."""
    table, y = staff(["a", "b", "c"])
    held = erm01.solve(table, y, propensity=1, encode=True, signs={"job is a": sign})
    differences = np.column_stack([table.age, table.job == "b", table.job == "c"])
    assert held.risk == erm01.solve(differences, y, propensity=1, signs={1: -sign, 2: -sign}).risk


def test_it_holds_for_one_hot_columns_and_in_their_proof(cli):
    table, y = staff(["a", "b"])
    table.assign(s=y * 1).to_csv("t.csv", index=False)
    flags = (
        "t.csv",
        "--propensity=1",
        "--features=age,job",
        "--one-hot=job",
        "--signs=job=a=-",
        "--format=json",
    )
    _, for_a, for_b = cli("solve", *flags, "--proof=p").records[0]["classifier"]["coef"]
    assert for_a <= 0 <= for_b
    assert cli("verify", "p", *flags).records[0]["signs"] == {"job=a": -1, "job=b": 1}


def test_a_proof_that_lets_the_other_values_get_round_it_fails(tmp_path):
    table, y = staff(["a", "b"])
    numbers = np.column_stack([table.age, table.job == "a", table.job == "b"])
    assert erm01.solve(numbers, y, propensity=1, signs={1: -1}, proof=tmp_path / "p").risk == 0
    with pytest.raises(erm01.ProofError, match="not against the other values"):
        erm01.verify(tmp_path / "p", table, y, propensity=1, encode=True, signs={"job is a": -1})


def test_no_value_is_left_between_a_higher_and_a_lower_one():
    with pytest.raises(erm01.InputError, match="leaves 'job is c' between"):
        erm01.solve(*staff(list("abc")), propensity=1, encode=True, signs={"job is a": 1, "job is b": -1})
