"""Every way in prepares the rows alike."""

import dataclasses
import inspect
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import erm01
from erm01.cli.flags.shared import GROUPS
from erm01.families.family import Family
from erm01.families.registry import family_classes
from erm01.problem.options import RiskOptions
from erm01.solving.options import SearchOptions
from pu_samples import draw

X, S, _, Y = draw(90)
WEIGHT = np.random.default_rng(0).integers(0, 3, len(S)).astype(float)
KEPT = WEIGHT > 0
RISKS = [{"propensity": 0.7}, {"prior": 0.4, "sampling": "case-control"}, {"propensity": "auto"}]
ONE_SEARCH = {"checkpoint", "scheduler", "proof"}  # a study solves many problems


def both_ways(call):
    """With the rows of weight 0, and without them."""
    return [call(X[rows], S[rows], WEIGHT[rows], rows) for rows in (slice(None), KEPT)]


@pytest.mark.parametrize("family", ["linear", "stump"])
def test_a_row_of_weight_0_does_not_move_a_threshold(family):
    rows, s, weight = [[0], [1], [10]], [0, 0, 1], [1, 0, 1]
    solved = erm01.solve(rows, s, propensity=1, sample_weight=weight, family=family).classifier
    fitted = erm01.ExactPUClassifier(propensity=1, family=family).fit(rows, s, sample_weight=weight)
    assert solved == fitted.classifier_
    assert solved.rule(rows) == "positive if x0 > 5"


@pytest.mark.parametrize("risk", RISKS)
@pytest.mark.parametrize("family", ["linear", "stump"])
def test_solve_and_export_leave_out_rows_of_weight_0(tmp_path, family, risk):
    def outcome(X, s, weight, _):
        result = erm01.solve(X, s, sample_weight=weight, family=family, **risk)
        erm01.export(X, s, tmp_path / "model.lp", sample_weight=weight, family=family, **risk)
        return result.classifier, result.risk, (tmp_path / "model.lp").read_text()

    first, second = both_ways(outcome)
    assert first == second


@pytest.mark.parametrize(
    "model",
    [
        erm01.ExactPUClassifier(propensity=0.7),
        erm01.SurrogatePUClassifier(prior=0.4),
        erm01.ImpurityStumpClassifier(propensity=0.7),
        erm01.ElkanNotoClassifier(),
    ],
)
def test_estimators_leave_out_rows_of_weight_0(model):
    first, second = both_ways(lambda rows, s, w, _: model.fit(rows, s, sample_weight=w).decision_function(X))
    assert first.tolist() == second.tolist()


def test_given_splits_count_the_callers_rows():
    def frequency(X, s, weight, rows):
        fold = (np.arange(len(S)) % 3)[rows]
        cv = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(3)]
        return erm01.ElkanNotoClassifier(cv=cv).fit(X, s, weight).label_frequency_

    first, second = both_ways(frequency)
    assert first == second


def test_a_fold_may_hold_only_rows_of_weight_0():
    model = erm01.SurrogatePUClassifier(propensity=0.7, cv=KFold(3))
    assert model.fit(X, S, sample_weight=np.arange(90) >= 30).score(X, S) > 0.7


def test_studies_leave_out_rows_of_weight_0():
    def tables(X, s, weight, rows):
        compared = erm01.compare(X, s, propensity=0.7, sample_weight=weight, truth=Y[rows], methods="squared")
        return compared.drop(columns="seconds"), erm01.sensitivity(
            X, s, priors=[0.4, 0.5], sample_weight=weight
        )

    for first, second in zip(*both_ways(tables), strict=True):
        pd.testing.assert_frame_equal(first, second, check_exact=True)


def test_an_estimate_has_a_value_for_every_given_row():
    def values(X, s, weight, _):
        options = {"propensity_features": [1], "sample_weight": weight}
        return erm01.solve(X, s, propensity="sar-em", **options).estimated_propensity.values

    first, second = both_ways(values)
    assert first[KEPT] == pytest.approx(second, rel=1e-12)


@pytest.mark.parametrize(
    "command",
    [
        ["solve", "--propensity", 0.7],
        ["sensitivity", "--priors", "0.4,0.5"],
        ["compare", "--prior", 0.4, "--family", "stump"],
    ],
)
def test_commands_leave_out_rows_of_weight_0(cli, command):
    def record(X, s, weight, rows):
        pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "s": s, "w": weight, "y": Y[rows]}).to_csv(
            "t.csv", index=False
        )
        run = cli(*command, "t.csv", "--sample-weight", "w", "--format", "json")
        assert run.code == 0
        return json.loads(run.out, object_hook=lambda fields: fields | {"seconds": None})

    first, second = both_ways(record)
    assert first == second


def test_a_message_counts_the_callers_rows():
    with pytest.raises(erm01.InputError, match="propensity, row 2 is missing"):
        erm01.solve([[0], [1], [2]], [0, 0, 1], propensity=[1, 1, np.nan], sample_weight=[0, 1, 1])


RISK = {field.name for field in dataclasses.fields(RiskOptions)}
FAMILY = {"family"} | {field.name for kind in family_classes() for field in dataclasses.fields(kind)}
SEARCH = FAMILY | {field.name for field in dataclasses.fields(SearchOptions)} - {"consensus_seed"}
LIMITS = {"budget", "min_recall"}
OBJECTIVES = LIMITS | {"objective"}
NOT_LINEAR = {"family", "max_depth", "max_points", "bins"}


@pytest.mark.parametrize(
    ("way_in", "options", "lacks"),
    [
        (erm01.solve, RISK | SEARCH, set()),
        (erm01.ExactPUClassifier, RISK | SEARCH, {"sample_weight"}),
        (erm01.ConsensusPUClassifier, RISK | SEARCH, {"sample_weight", "proof", *NOT_LINEAR}),
        (erm01.SurrogatePUClassifier, RISK, {"sample_weight"}),
        (erm01.ImpurityStumpClassifier, RISK, {"sample_weight"}),
        (erm01.compare, RISK | SEARCH, ONE_SEARCH),
        (erm01.sensitivity, RISK | SEARCH, ONE_SEARCH | LIMITS),
        (erm01.trade_off, RISK | SEARCH, OBJECTIVES | {"miss_cost", "proof"}),
        (erm01.CorrectedPUClassifier, RISK, {"sample_weight"}),
        (erm01.solve_costs, SEARCH, set()),
        (erm01.evaluate, RISK, OBJECTIVES),
        (erm01.verify, RISK, set()),
        (erm01.export, RISK, OBJECTIVES),
        (erm01.sar_risk, RISK, {"propensity_features"}),
        (erm01.sar_scorer, RISK, {"propensity_features", "sample_weight"}),
        (GROUPS[RiskOptions], RISK, {"pos_label"}),
        (GROUPS[Family], FAMILY, set()),
    ],
)
def test_every_way_in_offers_every_option(way_in, options, lacks):
    assert options - set(inspect.signature(way_in).parameters) == lacks


@pytest.mark.parametrize(
    ("way_in", "call"),
    [
        (erm01.solve, lambda **given: erm01.solve(X, S, **{"propensity": 1} | given)),
        (erm01.solve_costs, lambda **given: erm01.solve_costs(X, 0.5 - S, **given)),
        (erm01.compare, lambda **given: erm01.compare(X, S, **{"propensity": 1} | given)),
        (erm01.sensitivity, lambda **given: erm01.sensitivity(X, S, **given)),
        (erm01.trade_off, lambda **given: erm01.trade_off(X, S, **given)),
        (erm01.verify, lambda **given: erm01.verify("absent", X, S, **{"propensity": 1} | given)),
        (erm01.export, lambda **given: erm01.export(X, S, "absent/a.lp", **{"propensity": 1} | given)),
        *(
            (kind, lambda kind=kind, **given: kind(**{"propensity": 1} | given).fit(X, S))
            for kind in (erm01.ExactPUClassifier, erm01.ConsensusPUClassifier)
        ),
    ],
)
def test_no_way_in_drops_an_option(way_in, call):
    """No option can be -7, so one that arrives is refused by its name."""
    parameters = inspect.signature(way_in).parameters.values()
    for name in (RISK | SEARCH) & {p.name for p in parameters if p.kind == p.KEYWORD_ONLY}:
        with pytest.raises(erm01.InputError, match=name):
            call(**{name: -7})
