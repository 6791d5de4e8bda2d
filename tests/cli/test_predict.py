import numpy as np
import pytest

from cli_support import write_instance
from erm01 import LinearClassifier, load_model, save_model


@pytest.fixture
def predict(cli, tmp_path):
    save_model(LinearClassifier([1, 0, -1], 0, ("a", "unused", "b")), tmp_path / "model.json")

    def predict(text, *flags):
        (tmp_path / "new.csv").write_text(text)
        return cli("predict", "model.json", "new.csv", *flags)

    return predict


@pytest.mark.parametrize(
    ("text", "flags", "output"),
    [
        ("B;other;A\n1,5;x;2\n\n3;y;2\n", [], "row,prediction\n2,1\n4,0\n"),
        ("a,b,Patient ID\n2,1,007\n1,2,=A1\n", [], "Patient ID,prediction\n007,1\n'=A1,0\n"),
        (",a,b\n5,2,1\n9,1,2\n", [], "id,prediction\n5,1\n9,0\n"),
        (
            "name,a,b\nAda,2,1\nBo,,2\nCy,0,2\n",
            ["--id", "name", "--drop-missing"],
            "name,prediction\nAda,1\nCy,0\n",
        ),
        ("a,b\n2,1\n", ["--format", "json"], '{"row": 2, "prediction": 1}\n'),
    ],
)
def test_columns_are_matched_by_name_and_an_id_is_kept(predict, text, flags, output):
    assert predict(text, *flags).out == output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,c\n1,2\n", "new.csv: There is no column 'b'"),
        ("a,b\n1,2\n3,\n", "new.csv: Row 3, column 'b' is blank"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(predict, text, message):
    run = predict(text)
    assert (run.code, run.out) == (1, "")
    assert message in run.err


def test_predictions_equal_the_librarys(cli, tmp_path):
    X, *_ = write_instance(tmp_path / "a.csv", columns=3)
    cli("solve", "a.csv", "--save", "model.json")
    rows = cli("predict", "model.json", "a.csv", "--format", "json").records
    assert [row["prediction"] for row in rows] == load_model("model.json").predict(X).tolist()


def test_categories_are_encoded_as_when_solving(cli, tmp_path):
    (tmp_path / "a.csv").write_text("colour,s\nred,1\nblue,0\ngreen,0\nred,1\n")
    cli(
        "solve",
        "a.csv",
        "--one-hot",
        "colour",
        "--propensity",
        "1",
        "--family",
        "stump",
        "--save",
        "model.json",
    )
    (tmp_path / "new.csv").write_text("colour\nred\nlight pink\ngreen\n")
    run = cli("predict", "model.json", "new.csv")
    assert run.out == "row,prediction\n2,1\n3,0\n4,0\n"
    assert "'light pink', a category that the model has not seen" in run.err


def test_one_column_with_decimal_commas(cli, tmp_path):
    save_model(LinearClassifier([1], -1.7, ("x",)), tmp_path / "model.json")
    (tmp_path / "new.csv").write_text("x\n1,5\n2,1\n")
    assert cli("predict", "model.json", "new.csv").out == "row,prediction\n2,0\n3,1\n"


def test_a_feature_that_an_svmlight_file_omits_is_zero(cli, tmp_path):
    save_model(LinearClassifier([1, -1], 0, ("x1", "x2")), tmp_path / "model.json")
    (tmp_path / "new.svm").write_text("0 1:1\n0 1:-1\n")
    assert cli("predict", "model.json", "new.svm").out == "row,prediction\n1,1\n2,0\n"


def test_scores_come_on_request(cli, tmp_path):
    save_model(LinearClassifier([2, 0], -3, ("size", "age")), "m.json")
    (tmp_path / "new.csv").write_text("score,size\na,1\nb,4\n")
    assert cli("predict", "m.json", "new.csv", "--score").out == "row,prediction,score\n2,0,-1.0\n3,1,5.0\n"
    run = cli("predict", "m.json", "new.csv", "--score", "--id", "score", "--format", "json")
    assert run.records[1] == {"id": "b", "prediction": 1, "score": 5}
    assert cli("predict", "m.json", "new.csv", "--id", "score").out == "score,prediction\na,0\nb,1\n"


@pytest.mark.parametrize(("flag", "kind"), [("--propensity=0.8", "chance"), ("--budget=30%", "lift")])
def test_chances_print_with_the_rule_and_come_from_a_stored_result(cli, tmp_path, flag, kind):
    X, s, *_ = write_instance(tmp_path / "rows.csv", rows=80)
    np.savetxt("a.csv", np.c_[X, s], fmt="%.17g", delimiter=",", header="x0,x1,s", comments="")
    command = "solve", "a.csv", flag, "--family=stump", "--out=results"
    first, again = cli(*command), cli(*command, "--save=model.json")
    assert "already finished" in again.err and again.out == first.out
    assert f"\n{kind}  rows  labelled  called    where\n" in first.out
    rows = cli("predict", "model.json", "a.csv", "--chance", "--format=json").records
    assert [row[kind] for row in rows] == getattr(load_model("model.json"), kind)(X).tolist()


def test_a_model_without_chances_says_so(predict):
    run = predict("a,b\n2,1\n", "--chance")
    assert (run.code, run.out) == (1, "") and "model.json: This model has no chances" in run.err


@pytest.mark.parametrize(
    ("top", "ids", "tie"),
    [
        ("1", "d", None),
        ("2", "db", "among 3 rows with the same score. The list has the first 1 of them"),
        ("60%", "dbc", "leaves out 1 that are as likely to be positive. To keep tied rows together, give"),
        ("0,8", "dbce", None),
        ("1%", "d", None),
        ("1,000", "dbcea", None),
    ],
)
def test_a_review_list_is_sorted_and_tells_of_a_cut_among_ties(predict, top, ids, tie):
    run = predict("id,a,b\na,0,1\nb,2,1\nc,3,2\nd,9,1\ne,1,0\n", "--top", top, "--format=json")
    assert "".join(row["id"] for row in run.records) == ids
    assert run.records[0] == {"id": "d", "prediction": 1, "score": 8}
    assert (tie in run.err and "--top 1 or --top 4" in run.err) if tie else not run.err


@pytest.mark.parametrize("top", ["0", "-3", "2.5", "1.000", "120%", "nan", "many"])
def test_a_review_list_needs_a_count_or_a_share(predict, top):
    assert predict("a,b\n2,1\n", f"--top={top}").code == 2
