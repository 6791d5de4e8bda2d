"""What earlier versions stored still opens. Each wrote its own folder in stored/, from simulated rows."""

import json
import pickle
import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone

import erm01
from erm01.batch.store import _digest as digest
from erm01.cli.flags.given import stored_options
from erm01.files.migrations.keys import filed_as

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
PICKLES = STORED.with_name("pickles-cbea794")
ROWS = erm01.read_instance(STORED / "rows.csv")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_pickled_estimators_predict_as_they_did():
    fitted = pickle.loads((STORED / "estimators.pickle").read_bytes())
    for model, predictions in fitted:
        assert model.predict(ROWS.X).tolist() == predictions
        assert clone(model).get_params() == model.get_params()
    result = fitted[0][0].result_
    assert (result.status, result.note, result.estimated_propensity.method) == ("optimal", None, "sar-em")


def test_an_estimator_pickled_before_it_had_an_option_takes_the_default():
    model = erm01.ExactPUClassifier(propensity=0.8)
    del model.solver
    assert pickle.loads(pickle.dumps(model)).get_params()["solver"] == "auto"


@pytest.mark.parametrize(
    "command",
    [
        "solve --propensity 0.8",
        "solve --propensity 0.8 --family stump --time-limit inf",
        "compare --prior 0.5 --family stump --folds 2",
        "sensitivity --propensities 0.8",
    ],
)
def test_stored_results_are_resumed(cli, tmp_path, command):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    run = cli(*command.split(), "rows.csv", "--out", "results")
    assert run.code == 0
    assert "1 of 1 were already finished" in run.err


def test_a_stored_comparison_is_printed_summed_up_and_saved(cli, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    command = ["compare", "rows.csv", "--prior=0.5", "--family=stump", "--folds=2", "--out=results"]
    run = cli(*command, "--save=best.json", "--plot=drawn.svg")
    assert "already finished" in run.err and "cannot tell it from" in run.out
    assert isinstance(erm01.load_model("best.json"), erm01.Stump)
    assert cli(*command, "--format=csv").out.splitlines()[0].endswith(",features,error,difference")
    assert [row["instances"] for row in cli(*command, "--summary", "--format=json").records] == [1, 1]


def test_a_resumed_result_gains_chances(cli, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    run = cli("solve", "rows.csv", "--propensity=0.8", "--out=results", "--save=model.json")
    assert "already finished" in run.err and "\nchance " in run.out
    assert erm01.load_model("model.json").chance_table()["rows"].sum() == len(ROWS.s)


def test_saved_models_have_the_risk_that_was_stored_with_them():
    families = set()
    for path in STORED.glob("results/*.model.json"):
        record = json.loads(path.with_name(path.name.replace(".model", "")).read_text())["result"]
        predictions = erm01.load_model(path).predict(ROWS.named_X)
        assert erm01.sar_risk(predictions, ROWS.s, propensity=0.8) == pytest.approx(record["risk"])
        families.add(record["classifier"]["family"])
    assert families == {"linear", "stump"}


def test_a_new_option_enters_the_key_only_away_from_its_default():
    @dataclass
    class Group:
        new: int = 1

    assert filed_as(stored_options("solve", Group())) == filed_as({"command": "solve"})
    assert filed_as(stored_options("solve", Group(new=2)))[0]["new"] == 2


def restamped(folder, **options):
    """Files the folder's one result as 0.1.0 would have."""
    (path,) = (path for path in Path(folder).glob("*.json") if ".model" not in path.name)
    document = json.loads(path.read_text())
    del document["sha256"]
    document["versions"]["erm01"] = "0.1.0"
    document["options"] |= options
    key = digest([document["options"], document["input_sha256"]])[:16]
    path.unlink()
    path.with_stem(path.stem[:-16] + key).write_text(json.dumps(document | {"sha256": digest(document)}))


def test_a_result_that_was_filed_with_its_default_spelled_out_is_resumed(cli):
    command = "solve", STORED / "rows.csv", "--propensity=1", "--family=tree", "--out=results"
    cli(*command)
    assert "already finished" in cli(*command, "--max-depth=2").err
    restamped("results", max_depth=2)
    files = set(Path("results").iterdir())
    assert "already finished" in cli(*command).err and set(Path("results").iterdir()) == files


@pytest.mark.parametrize(("signs", "is_resumed"), [("dose=+", True), ("site is b=-", False)])
def test_a_result_whose_sign_on_a_category_may_not_hold_is_solved_again(cli, signs, is_resumed):
    flags = "--propensity=1", "--family=stump", "--encode", "--out=results", f"--signs={signs}"
    cli("solve", PICKLES / "rows.csv", *flags)
    restamped("results")
    assert ("already finished" in cli("solve", PICKLES / "rows.csv", *flags).err) == is_resumed


def test_pickled_results_predict_and_save_as_todays_do(tmp_path):
    rows = pd.read_csv(PICKLES / "rows.csv").drop(columns="s")
    pickled = pickle.loads((PICKLES / "results.pickle").read_bytes())
    for name, (thing, predictions) in pickled.items():
        classifier = getattr(pickle.loads(pickle.dumps(thing)), "classifier", thing)
        erm01.save_model(classifier, tmp_path / "model.json")
        for model in (classifier, erm01.load_model(tmp_path / "model.json")):
            assert model.predict(rows).tolist() == predictions, name
    consensus, estimated = pickled["consensus"][0], pickled["estimated"][0]
    assert type(consensus) is erm01.Consensus and consensus.lower_bound == consensus.exact.lower_bound
    assert (consensus.status, consensus.proof, len(consensus.positive_share(rows))) == ("consensus", None, 24)
    assert estimated.estimated_propensity.predict(rows) == pytest.approx(
        estimated.estimated_propensity.values
    )
    assert type(pickled["one-hot"][0]) is erm01.Stump and "optimal" in pickled["verification"][0].claim


def test_version_2_of_the_model_and_of_the_result_opens(cli, tmp_path):
    shutil.copytree(STORED.with_name("version-2"), tmp_path, dirs_exist_ok=True)
    (model,) = Path("results").glob("*.model.json")
    assert cli("predict", model, "rows.csv").out == "row,prediction\n2,0\n3,0\n4,1\n5,1\n6,1\n"
    flags = "--propensity=1", "--family=stump", "--encode", "--missing=-9999", "--out=results"
    assert "already finished" in cli("solve", "rows.csv", *flags).err


@pytest.mark.parametrize(
    ("command", "old", "new"),
    [
        *(
            ("solve --propensity 0.8", *change)
            for change in [
                ('"risk": -0.02', '"risk": -0.03'),
                ('"risk"', '"risj"'),
                ('"optimal"', '"optimam"'),
                ('"n": 40', '"n": 41'),
                ("positive if", "positive of"),
                ('"intercept": -', '"intercept": '),
                ('"version": 1', '"version": 2'),
            ]
        ),
        ("sensitivity --propensities 0.8", '"risk": -0.02', '"risk": -0.03'),
        ("compare --prior 0.5 --family stump --folds 2", '"heldout_se"', '"heldout_sf"'),
        ("compare --prior 0.5 --family stump --folds 2", '"folds": 2,\n    "est', '"foldz": 2,\n    "est'),
    ],
)
def test_a_damaged_result_without_a_checksum_is_solved_again(cli, tmp_path, command, old, new):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    for path in Path("results").iterdir():
        path.write_text(path.read_text().replace(old, new, 1))
    run = cli(*command.split(), "rows.csv", "--out", "results")
    assert run.code == 0 and "already finished" not in run.err
