"""`signs` through every way in."""

import numpy as np
import pandas as pd
import pytest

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
