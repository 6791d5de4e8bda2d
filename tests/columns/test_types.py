"""A column's type is learnt once, kept in the model, and spoken by its rule."""

import json
import re
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import erm01
from erm01 import InputError, PUWarning

STUMP = {"propensity": 1, "family": "stump", "encode": True}
FLAGS = "--propensity=1", "--family=stump", "--save=m.json"
DAYS = [datetime(2023, month, 3 + 2 * month) for month in range(1, 9)]
GRADES = ["slight", "mild", "moderate", "severe", "critical", "fatal"]
MOMENTS = [datetime(2023, 5, 14, 6) + timedelta(minutes=100 * step) for step in range(8)]


def fitted(cells, **options):
    """The upper half is positive."""
    X = pd.DataFrame({"c": cells})
    result = erm01.solve(X, np.arange(len(X)) >= len(X) // 2, **STUMP | options)
    assert result.risk == 0
    return result.classifier, X


def write(name, cells, separator="\t"):
    rows = (f"{cell}{separator}{int(row >= len(cells) // 2)}" for row, cell in enumerate(cells))
    Path(name).write_text("\n".join([f"c{separator}s", *rows]), encoding="utf-8")


def predictions(run):
    assert run.code == 0, run.err
    return [int(line[-1]) for line in run.out.splitlines()[1:]]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y", "%d-%b-%y", "%d%b%Y"),
        *("%B %d, %Y", "%A, %d %B %Y", "%Y-%m-%d %H:%M:%S", "%m/%d/%Y %I:%M %p", "%Y\u5e74%m\u6708%d\u65e5"),
    ],
)
def test_dates_in_any_spelling_are_ordered(form):
    model, X = fitted([pd.Timestamp(day).strftime(form) for day in DAYS])
    assert model.rule(X) == "positive if c is after 2023-04-27"
    new = [date(2023, 4, 27), date(2023, 4, 28)]
    assert model.predict(pd.DataFrame({"c": new})).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("cells", "condition"),
    [
        (DAYS, "is after 2023-04-27"),
        ([f"{day:%Y-%m}" for day in DAYS], "is after 2023-04-16"),
        ([f"{day:%b-%y}" for day in DAYS], "is after 2023-04-16"),
        (["2022Q3", "2022Q4", "2023Q1", "2023Q2"], "is after 2022-11-16"),
        (MOMENTS, "is after 2023-05-14 11:00"),
        (pd.DatetimeIndex(MOMENTS, tz="Europe/Paris"), "is after 2023-05-14 09:00 UTC"),
        ([f"{moment:%Y-%m-%dT%H:%M}+02:00" for moment in MOMENTS], "is after 2023-05-14 09:00 UTC"),
        ([f"{moment:%I:%M %p}" for moment in MOMENTS], "is after 11:00"),
        (pd.to_timedelta([6, 12, 36, 60], "h"), "> 1 days"),
        (["1 month", "6 months", "12 Months", "48 months"], "> 9 months"),
        (["1,5kg", "2kg", "10,25kg", "11kg"], "> 6.12 kg"),
        (["5%", "7%", "61%", "70%"], "> 34%"),
        (["$5", "$7", "$1,201", "$2,000"], "> $604"),
        (["$5k", "$7k", "$10k", "$20k"], "> 8.5 $k"),
        (["under 18", "18-24", "25-64", "65+"], "is 25-64 or above"),
        (["8", "9", "10", "11"], "> 9.5"),
        (["< 1 year", "2 years", "9 years", "10+ years"], "is 9 years or above"),
        (pd.Categorical(GRADES, GRADES, ordered=True), "is severe or above"),
        (pd.Categorical(GRADES[::-1], GRADES, ordered=True), "is moderate or below"),
        (pd.cut([1, 7, 12, 30], [0, 5, 9, 20, 50]), "is (9, 20] or above"),
        (["00501", "00501", "01007", "01007"], "is not 00501"),
    ],
)
def test_a_rule_speaks_in_its_columns_terms_also_once_saved(cells, condition, tmp_path):
    model, X = fitted(cells)
    erm01.save_model(model, tmp_path / "m.json")
    assert (loaded := erm01.load_model(tmp_path / "m.json")) == model
    assert loaded.rule(X) in (f"positive if c {condition}", "positive if c is 01007")
    assert loaded.predict(X).tolist() == sorted([0, 1] * (len(X) // 2))


@pytest.mark.parametrize(
    "options", [{"family": "linear"}, {"family": "tree"}, {"family": "scorecard", "bins": 8}]
)
def test_the_date_that_any_family_prints_is_where_its_predictions_change(options):
    model, _ = fitted(DAYS, **options)
    last = pd.Timestamp(re.search(r"c is after (\S{10})", model.rule())[1])
    new = pd.DataFrame({"c": [last, last + timedelta(hours=23), last + timedelta(days=1)]})
    assert model.predict(new).tolist() == [0, 0, 1]


def test_a_sum_names_the_numbers_that_it_adds():
    X = pl.DataFrame({"on": DAYS[:6], "grade": pl.Series(GRADES, dtype=pl.Enum(GRADES)), "use": ["5%"] * 6})
    encoding = erm01.solve(X, [0, 1] * 3, **STUMP).classifier.encoding
    assert str(erm01.LinearClassifier([1, 2, 3], -9, encoding.features, encoding=encoding)) == (
        "positive if 1 * (on in days since 1970-01-01) + 2 * (grade, from slight = 0 to fatal = 5) "
        "+ 3 * (use as a fraction) > 9"
    )


@pytest.mark.parametrize("cells", [DAYS, pd.Categorical(GRADES, GRADES, ordered=True)])
def test_a_sign_holds_on_an_ordered_column(cells):
    model, X = fitted(cells, signs={"c": +1})
    assert erm01.solve(X, model.predict(X), signs={"c": -1}, **STUMP).risk == 0.5


def test_parquet_keeps_an_order(tmp_path):
    grades = pd.Categorical(GRADES[::-1], GRADES, ordered=True)
    pd.DataFrame({"c": grades, "s": [1, 1, 0, 0, 0, 0]}).to_parquet(tmp_path / "t.parquet")
    assert erm01.read_instance(tmp_path / "t.parquet", encode=True).X[:, 0].tolist() == [5, 4, 3, 2, 1, 0]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2023", "03/04/2023"], "which is 2023-02-01 or 2023-01-02"),
        (["13/02/2023", "14/02/2023", "02/15/2023"], "'02/15/2023', but its dates are in the order dmy"),
        (["2023-01-05", "2023-02-05", "soon"], "'soon', which cannot be read as a date"),
        (["5 janvier 2023", "6 mars 2023"], "cannot be read as a date"),
        (["5 Jan", "6 Feb"], "cannot be read as a date"),
        (["25/12/65", "25/12/71"], "century"),
        (["2023-01-05 10:00Z", "2023-01-05 11:00"], "time zone"),
        (["6 months", "2 years"], "mixes the units"),
        (["6 mW", "2 MW"], "mixes the units"),
        (["5k", "7k", "500"], "'500', but the column is in k"),
    ],
)
def test_what_has_no_one_reading_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        fitted(cells)


@pytest.mark.parametrize(
    ("trained", "new", "outcome"),
    [
        (["5%", "7%", "61%", "70%"], ["12", "80"], "training rows were in %"),
        (["5%", "7%", "61%", "70%"], ["12 %", "80,5%"], [0, 1]),
        (["5", "7", "61", "70"], ["12%", "80%"], "training rows had no unit"),
        (["$5", "$7", "$61", "$70"], ["12 \u20ac", "80 \u20ac"], r"training rows were in \$"),
        (["$5", "$7", "$61", "$70"], ["12", "80"], [0, 1]),
        (["1.200,5", "1.300", "5.100", "6.000"], ["1.250", "5.110"], [0, 1]),
        (["1.200,5", "1.300", "5.100", "6.000"], ["1,250.5", "5,110"], [0, 1]),
        (["0,5", "1.300", "5.100", "6.000"], ["6.5", "5.110"], "which is 5.11 or 5110"),
        (["1.5", "2.5", "5.5", "6.5"], ["1,25", "5,125"], [0, 1]),
        (["1.5", "2.5", "5.5", "6.5"], ["1,250", "5,125"], "which is 1250 or 1.25"),
    ],
)
def test_new_numbers_are_read_as_the_model_was_taught_or_refused(cli, trained, new, outcome):
    write("t.tsv", trained)
    write("new.tsv", new)
    assert cli("solve", "t.tsv", *FLAGS).code == 0
    run, frame = cli("predict", "m.json", "new.tsv"), pd.DataFrame({"c": new})
    if isinstance(outcome, list):
        assert predictions(run) == erm01.load_model("m.json").predict(frame).tolist() == outcome
    else:
        assert run.code and re.search(outcome, " ".join(run.err.split()))
        with pytest.raises(InputError, match=outcome):
            erm01.load_model("m.json").predict(frame)


@pytest.mark.parametrize("flags", [[], ["--encode"]])
def test_percentages_above_100_are_fractions_like_any_other(cli, flags):
    write("t.tsv", ["5%", "80%", "150%", "300%"])
    assert "positive if c > 115%" in cli("solve", "t.tsv", *FLAGS, *flags).out
    model = erm01.load_model("m.json")
    assert model.predict(pd.DataFrame({"c": [0.9, 2]})).tolist() == [0, 1]
    with pytest.raises(InputError, match="were in %"):
        model.predict(pd.DataFrame({"c": [90, 200]}))
    write("new.tsv", ["90", "200"])
    with pytest.raises(InputError, match="not written as in the training rows"):
        model.predict(erm01.read_instance("new.tsv").named_X)


def test_a_long_file_follows_the_models_decimal_mark_and_keeps_its_codes(cli, monkeypatch):
    monkeypatch.setattr("erm01.files.formats.delimited.BULK_BYTES", 0)
    write("t.tsv", ["1.200", "1.300", "5.100", "6.000"])
    cli("solve", "t.tsv", "--decimal=,", *FLAGS)
    assert predictions(cli("predict", "m.json", "t.tsv")) == [0, 0, 1, 1]
    write("t.tsv", ["10115"] * 300 + ["01007"])
    assert erm01.read_instance("t.tsv", encode=True).features == ("c is 01007", "c is 10115")


def test_the_order_of_day_and_month_is_kept(cli):
    write("t.tsv", ["05/01/2023", "04/02/2023", "03/07/2023", "02/08/2023"])
    assert "--date-order dmy" in cli("solve", "t.tsv", "--encode", *FLAGS).err
    cli("solve", "t.tsv", "--encode", "--date-order=dmy", *FLAGS)
    write("new.tsv", ["12/01/2023", "01/12/2023"])
    assert predictions(cli("predict", "m.json", "new.tsv")) == [0, 1]
    write("new.tsv", ["12/01/2023", "01/13/2023"])
    assert "--date-order mdy" in cli("predict", "m.json", "new.tsv").err
    assert predictions(cli("predict", "m.json", "new.tsv", "--date-order=mdy")) == [1, 0]


def test_codes_stay_as_they_were_written(cli):
    write("t.tsv", ["250", "250.0", "250.00", "V58.6"])
    assert erm01.read_instance("t.tsv", one_hot="c").one_hot == {"c": ("250", "250.0", "250.00", "V58.6")}
    model, _ = fitted(["10115", "10115", "01007", "01007"])
    assert model.predict(pd.DataFrame({"c": [1007, 10115]})).tolist() == [1, 0]


def test_what_meant_positive_is_kept(cli):
    Path("t.csv").write_text("debt,repaid,late\n1,1,0\n2,1,0\n8,0,1\n9,0,1\n")
    cli("solve", "t.csv", "--label=repaid", "--positive=0", "--features=debt", *FLAGS)
    evaluate = "evaluate", "m.json", "t.csv", "--propensity=1", "--format=json"
    for flags in [], ["--label=repaid"], ["--label=late", "--positive=1"]:
        assert cli(*evaluate, *flags).records[0]["metrics"]["risk"]["estimate"] == 0
    assert "'0' meant positive" in cli(*evaluate, "--label=late").err
    table = pd.read_csv("t.csv")
    X, y = table[["debt"]], table["repaid"]
    erm01.save_model(erm01.ExactPUClassifier(pos_label=0, **STUMP).fit(X, y), "fitted.json")
    for model in *map(erm01.load_model, ("m.json", "fitted.json")), erm01.solve(X, y, pos_label=0, **STUMP):
        for s in y, y == 0:
            assert erm01.evaluate(model, X, s, propensity=1)["estimate"]["risk"] == 0


FAMILY = pd.DataFrame({"children": [0, 1, 2, 3, 7, 7], "weight": [5, 6, 7, 7, 8, 9]})


@pytest.mark.parametrize("missing", ["children=7", {"children": 7}, {"children": ["7"]}, ["-1,children=6,7"]])
def test_a_code_may_belong_to_one_column(missing, tmp_path):
    s = [0, 0, 0, 1, 1, 1]
    FAMILY.assign(s=s).to_csv(tmp_path / "t.csv", index=False)
    features = ("children", "children is missing", "weight")
    assert erm01.read_instance(tmp_path / "t.csv", encode=True, missing=missing).features == features
    assert (
        erm01.ExactPUClassifier(missing=missing, **STUMP).fit(FAMILY, s).classifier_.feature_names == features
    )
    swept = erm01.sensitivity(FAMILY, s, propensities=[1], family="stump", encode=True, missing=missing)
    assert swept["classifier"][0].feature_names == features
    with pytest.raises(InputError, match="Did you mean 'children'"):
        erm01.solve(FAMILY, s, missing="childern=7", **STUMP)


@pytest.mark.parametrize("codes", [[99, 99], [-9999]])
def test_a_usual_code_is_never_a_measurement_unasked(codes):
    X = pd.DataFrame({"c": [0, 1, 2, 3, 4, 5, *codes]})
    s = X["c"] == codes[0]
    with pytest.warns(PUWarning, match="read as a gap"):
        model = erm01.solve(X, s, **STUMP).classifier
    assert (str(model), model.predict(X).tolist()) == ("positive if c is missing", s.tolist())
    with pytest.raises(InputError, match=f"c={codes[0]}"):
        erm01.solve(X, s, propensity=1, family="stump")
    assert erm01.solve(X, s, missing={"c": []}, **STUMP).classifier.feature_names == ("c",)


def test_broken_input_is_refused_unless_lenient(cli):
    write("t.tsv", range(900, 960))
    cli("solve", "t.tsv", "--encode", *FLAGS)
    write("new.tsv", ["#N/A"] * 6)
    for command in ["predict"], ["evaluate", "--propensity=1"]:
        refused = cli(*command, "m.json", "new.tsv")
        assert refused.code and "'c' has a gap in 6 of 6 rows, against 0 of 60" in refused.err
        assert cli(*command, "m.json", "new.tsv", "--lenient").code == 0
    write("new.tsv", ["-9999"])
    run = cli("predict", "m.json", "new.tsv")
    assert predictions(run) == [0] and "has a gap in 1 of 1 rows" in run.err


def test_unseen_values_count_where_the_rule_uses_them_though_pooled():
    towns = [f"t{number}" for number in range(30)] * 3 + ["t0"] * 30
    X = pd.DataFrame({"town": towns, "kind": ["a", "b"] * 60})
    with pytest.warns(PUWarning, match="commonest"):
        model = erm01.ExactPUClassifier(**STUMP).fit(X, X["town"] == "t0")
    assert not model.predict(X.assign(town="t9")).any()  # rare, but known
    with pytest.warns(PUWarning, match="'kind' holds 'z'"):
        assert model.predict(X.assign(kind="z")).sum() == 33
    with pytest.raises(InputError, match=r"'town' holds 'T-0'.*lenient=True"):
        model.predict(X.assign(town="T-0"))
    with pytest.warns(PUWarning, match="120 of 120 rows"):
        assert not model.set_params(lenient=True).predict(X.assign(town="T-0")).any()


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
@pytest.mark.parametrize("seed", range(6))
def test_a_table_gives_the_same_predictions_from_a_frame_csv_and_excel(cli, seed):
    rng, rows = np.random.default_rng(seed), 40
    X = pd.DataFrame(
        {
            "amount": rng.normal(3000, 2000, rows).round(rng.integers(4)),
            "opened": pd.Timestamp("2021-01-01")
            + pd.to_timedelta(rng.integers(900, size=rows), "hD"[seed % 2]),
            "term": [f"{months} months" for months in rng.integers(2, 70, rows)],
            "use": [f"{share}%" for share in rng.integers(100, size=rows)],
            "postcode": rng.choice(["01007", "10115", "00501"], rows),
            "job": rng.choice(["fixed", "part time", "caf\u00e9"], rows),
            "insured": rng.choice(["yes", "no"], rows),
        }
    )
    X = X.mask(rng.random(X.shape) < 0.1)
    table = X.assign(s=rng.integers(2, size=rows))
    separator, decimal = [",.", ";,", "\t."][seed % 3]
    dates = ["%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p"][seed // 2]
    table.to_csv("t.csv", index=False, sep=separator, decimal=decimal, date_format=dates)
    table.to_excel("t.xlsx", index=False)
    sources = [X, *(erm01.read_instance(file, encode=True).named_X for file in ("t.csv", "t.xlsx"))]
    encodings = [erm01.solve(source, table["s"], **STUMP).classifier.encoding for source in sources]
    coef, scores = rng.normal(size=len(encodings[0].features)) / sources[1].values.std(axis=0), []
    for encoding in encodings:  # a rule that uses every column
        intercept = -np.median(sources[1].values @ coef)
        model = erm01.LinearClassifier(coef, intercept, encoding.features, encoding=encoding)
        erm01.save_model(model, "m.json")
        scores.append(model.decision_function(X).tolist())
        for file in "t.csv", "t.xlsx":
            lines = cli("predict", "m.json", file, "--score").out.splitlines()[1:]
            scores.append([float(line.split(",")[-1]) for line in lines])
    assert np.abs(np.array(scores) - scores[0]).max() < 1e-9 < np.abs(scores[0]).min()


def test_version_3_of_the_model_opens(cli):
    stored = Path(__file__).parents[1] / "stored" / "model-3"
    run = cli("predict", stored / "model.json", stored / "rows.csv")
    assert predictions(run) == [0, 1, 0, 1, 0, 1]
    erm01.save_model(erm01.load_model(stored / "model.json"), "again.json")
    assert json.loads(Path("again.json").read_text()) == json.loads((stored / "model.json").read_text())
