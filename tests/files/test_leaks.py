import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import erm01
from erm01 import InputError, PUWarning

pytestmark = pytest.mark.filterwarnings("error::erm01.PUWarning")

ROWS = np.arange(60)
SHUFFLED = ROWS * 37 % 61 + 1000
S = (ROWS % 3 == 0).astype(int)
STORED = Path(__file__).parents[1] / "stored" / "identifier"


@pytest.fixture
def read(tmp_path):
    def read(columns, **options):
        pd.DataFrame({"x": ROWS % 7, "s": S} | columns).to_csv(tmp_path / "data.csv", index=False)
        return erm01.read_instance(tmp_path / "data.csv", **options)

    return read


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *(
            (name, SHUFFLED)
            for name in ("PolicyNumber", "ID", "customerid", "Voucher No.", "SK_ID", "subject")
        ),
        ("patientId", SHUFFLED // 2),
        ("claim_ref", [f"C-{number}" for number in SHUFFLED]),
        ("account_no", [None, *SHUFFLED[1:]]),
    ],
)
def test_an_identifier_is_left_out_of_a_file_and_of_a_frame(read, name, values):
    with pytest.warns(PUWarning, match="is an identifier"):
        instance = read({name: values})
    assert (instance.features, instance.identifiers) == (("x",), (name,))
    frame = pd.DataFrame({name: values, "x": S + 0.5})
    with pytest.warns(PUWarning, match="is an identifier"):
        model = erm01.ExactPUClassifier(propensity=1, family="stump", encode=True).fit(frame, S)
    assert model.result_.classifier.encoding.columns == ("x",)
    assert model.predict(frame).tolist() == S.tolist()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, SHUFFLED) for name in ("dose", "paid", "number_of_visits", "atomic number", "price_index")),
        ("store_id", ROWS % 5),
        ("visit_number", ROWS % 25),
        ("index", SHUFFLED / 7),
    ],
)
def test_a_name_alone_or_values_alone_make_no_identifier(read, name, values):
    assert read({name: values}).features == ("x", name)


def test_a_running_number_and_a_named_identifier_are_features(read):
    with pytest.warns(PUWarning, match="'dose' counts the rows"):
        assert read({"dose": ROWS}).features == ("x", "dose")
    assert read({"id": SHUFFLED}, features="id").features == ("id",)


def test_a_few_categories_are_no_notes(read):
    assert "description is flat" in read({"description": ["flat", "house"] * 30}, encode=True).features


@pytest.mark.parametrize(
    "values", [5 - S, np.where(S, "lost", "kept"), np.where(S, "x", ""), [None, *S[1:]], S.astype(bool)]
)
def test_a_copy_of_the_label_needs_a_decision(read, values):
    with pytest.raises(InputError, match=r"'flag' copies the label.*features.*exclude=\['flag'\]"):
        read({"flag": values}, encode=True)
    assert read({"flag": values}, exclude="flag").features == ("x",)


def test_a_copy_is_a_feature_where_it_is_named(read):
    with pytest.warns(PUWarning, match="copies the label"):
        assert read({"flag": S}, features="flag").features == ("flag",)


def test_a_copy_of_the_truth_or_of_several_classes_needs_a_decision(read):
    with pytest.raises(InputError, match="'flag' copies the true class"):
        read({"y": ROWS % 3 < 2, "flag": ROWS % 3 // 2})
    with pytest.raises(InputError, match="'kind' copies the label"):
        read({"s": ["oak", "elm", "ash"] * 20, "kind": ROWS % 3}, positive="elm")


def test_a_stored_result_that_used_an_identifier_is_solved_again(cli, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    (model,) = Path("results").glob("claims*.model.json")
    assert json.loads(model.read_text())["features"][0] == "PolicyNumber"
    assert cli("predict", model, "claims.csv").out.startswith("PolicyNumber,prediction\n101,1\n")
    flags = "--propensity=1", "--family=stump", "--out=results"
    run = cli("solve", "claims.csv", *flags, "--format=json")
    assert "already finished" not in run.err
    assert (run.records[0]["features"], run.records[0]["identifiers"]) == (["amount"], ["PolicyNumber"])
    assert "identifier: PolicyNumber (left out)" in cli("solve", "claims.csv", *flags).out
    assert "already finished" in cli("solve", "found.csv", "--unlabelled=others.csv", *flags).err
