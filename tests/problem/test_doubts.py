"""A wrong prior or wrong propensities are doubted, and right ones are not."""

import io

import numpy as np
import pandas as pd
import pytest

import erm01
from cli_support import write_instance
from pu_samples import draw

X, S, E, Y = draw(2000, shift=6, propensity=0.5)


@pytest.mark.parametrize(
    ("risk", "suspect"),
    [
        ({"prior": 0.7}, "prior=0.7 is probably too large"),
        ({"prior": 0.7, "sampling": "case-control"}, "prior=0.7 is probably too large"),
        ({"propensity": 0.3}, f"imply a prior of {S.mean() / 0.3:.3g}, are probably too small"),
    ],
)
def test_a_risk_far_below_0_points_at_the_assumption(risk, suspect):
    for call in (
        lambda: erm01.solve(X, S, family="stump", **risk),
        lambda: erm01.SurrogatePUClassifier(C=1, loss="squared", **risk).fit(X, S),
        lambda: erm01.compare(X, S, methods="exact-stump", folds=2, **risk),
        lambda: erm01.evaluate(erm01.Stump(0, 3.0, True, 2), X, S, **risk),
    ):
        with pytest.warns(erm01.PUWarning, match=suspect) as caught:
            call()
        assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error:The risk is", "ignore:mean", "ignore:A few", "ignore:The prior")
@pytest.mark.parametrize(("rows", "columns"), [(40, 4), (300, 2), (3000, 1)])
@pytest.mark.parametrize("risk", [{"propensity": 0.3}, {"prior": 0.4}, {"propensity": 0.3, "miss_cost": 5}])
def test_chance_and_overfitting_draw_no_such_warning(rows, columns, risk):
    samples = [draw(rows, columns, shift=6, propensity=0.3, seed=seed) for seed in range(15)]
    risks = [erm01.solve(sample.X, sample.s, **risk).risk for sample in samples if sample.s.any()]
    assert min(risks) < 0


def test_the_command_names_the_flag(cli):
    pd.DataFrame({"x": X[:, 0], "s": S}).to_csv("a.csv", index=False)
    run = cli("solve", "a.csv", "--prior", 0.7, "--family", "stump")
    assert "--prior 0.7 is probably too large" in run.err and "imply" not in run.out


def test_reports_show_the_prior_that_the_propensities_imply(cli, tmp_path):
    _, s, e, _ = write_instance(tmp_path / "a.csv")
    write_instance(tmp_path / "b.csv")
    prior, flags = np.mean(s / e), ("a.csv", "--family", "stump")
    assert f"{prior:.3g} (as the propensities imply)" in cli("solve", *flags, "--save", "m.json").out
    for command in (("solve", *flags), ("compare", *flags), ("evaluate", "m.json", "a.csv")):
        assert cli(*command, "--format", "json").records[0]["implied_prior"] == pytest.approx(prior)
        assert f"{prior:.3g}" in cli(*command).out
    assert "true error is on the training rows" in cli("solve", "b.csv", *flags).out
    assert "intervals leave out" in cli("compare", *flags, "--propensity", "elkan-noto").out


def test_an_estimate_tells_its_prior_and_a_comparison_what_it_leaves_out():
    with pytest.warns(erm01.PUWarning, match="intervals leave out their error"):
        table = erm01.compare(X, S, propensity="elkan-noto", methods="exact-stump", folds=2)
    estimate = table.attrs["estimated_propensity"]
    assert estimate.prior == pytest.approx(np.mean(S / estimate.values))
    assert f"imply a prior of {estimate.prior:.3g}" in str(estimate)


def test_a_sweep_scales_each_rows_propensity(cli, tmp_path):
    rows, s, e, _ = write_instance(tmp_path / "a.csv", signal=0.3)
    table = erm01.sensitivity(rows, s, propensity=e, propensity_scales=[0.8, 1.25], family="stump")
    for step in table.itertuples():
        scaled = np.minimum(step.propensity_scale * e, 1)
        assert step.prior == pytest.approx(np.mean(s / scaled))
        assert step.risk == pytest.approx(erm01.solve(rows, s, propensity=scaled, family="stump").risk)
    run = cli("sensitivity", "a.csv", "--propensity-scales=0.8,1.25", "--family=stump", "--format=csv")
    table = table.drop(columns="classifier")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(run.out))[table.columns], table)


def test_a_sweep_scales_estimated_propensities():
    table = erm01.sensitivity(X, S, propensity="elkan-noto", propensity_scales=[1, 1.25], family="stump")
    prior = table.attrs["estimated_propensity"].prior
    assert table["prior"].tolist() == pytest.approx([prior, prior / 1.25])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"propensity_scales": [1], "prior": 0.4}, "needs propensities"),
        ({"propensity_scales": [1]}, "give propensity='auto'"),
        ({"propensity_scales": [0], "propensity": 0.5}, "above 0"),
    ],
)
def test_scales_that_make_no_sense(options, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.sensitivity(X, S, **options)
