import warnings

import numpy as np
import pytest

from erm01 import InputError, PUWarning, read_instance, solve

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def read(tmp_path):
    def read(*lines, **options):
        (tmp_path / "data.csv").write_text("\n".join(lines))
        return read_instance(tmp_path / "data.csv", **options)

    return read


def test_a_two_valued_y_is_the_truth_and_any_other_a_feature(read):
    instance = read("x,y,s", "1,1,1", "2,1,0", "3,0,0")
    assert (instance.features, instance.truth.tolist()) == (("x",), [True, True, False])
    assert instance.columns == {"label": "s", "propensity": None, "sample_weight": None, "truth": "y"}
    instance = read("x,y,s", "1,1,1", "2,0.5,0", "3,0,0")
    assert (instance.features, instance.truth) == (("x", "y"), None)
    assert read("x,y,s", "1,1,1", "2,1,0", "3,0,0", features="x,y").truth is None


def test_a_labelled_row_of_the_negative_class_is_told(read):
    with pytest.warns(PUWarning, match="Row 3, column 'y' holds '0', the negative class"):
        read("x,y,s", "1,1,1", "2,0,1", "3,0,0")


def test_the_labelled_rows_show_which_named_class_is_positive(read):
    with pytest.warns(PUWarning, match="'M' is taken as positive"):
        assert read("x,y,s", "1,B,0", "2,M,1", "3,M,0").truth.tolist() == [False, True, True]


def test_an_incomplete_truth_gives_no_true_error(read):
    with pytest.warns(PUWarning, match="Row 3, column 'y' is blank"):
        assert read("x,y,s", "1,1,1", "2,,0", "3,0,0").truth is None


def test_columns_can_be_named(read):
    lines = "a,b,c,Known,e,w,class", "1,2,3,sick,0.5,2,sick", "4,5,6,well,,1,sick", "7,8,9,,,0,well"
    options = {
        "label": "known",
        "positive": "Sick",
        "propensity": "e",
        "sample_weight": "w",
        "truth": "class",
    }
    instance = read(*lines, **options, exclude=["b"])
    assert instance.X.tolist() == [[1, 3], [4, 6], [7, 9]]
    assert (instance.s.tolist(), instance.truth.tolist()) == ([True, False, False], [True, True, False])
    assert (instance.propensity[0], instance.sample_weight.tolist()) == (0.5, [2, 1, 0])
    assert read(*lines, **options, features=["c", "a"]).X[0].tolist() == [3, 1]


def test_an_unused_label_or_propensity_column_is_no_feature(read):
    with pytest.warns(PUWarning, match="'s' looks like another label"):
        instance = read("x,s,propensity,y", "1,1,0.5,1", "2,0,0.5,1", "3,0,0.5,0", label="y", propensity=1)
    assert (instance.features, instance.propensity, instance.truth) == (("x",), 1, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "widht"}, "no column 'widht'.*Did you mean 'width'"),
        ({"exclude": "widht"}, "no column 'widht'; check exclude. Did you mean 'width'"),
        ({"features": "s"}, "is the label"),
        ({"exclude": "width,w"}, "No column is left"),
        ({"positive": "ill"}, "No row of column 's' holds 'ill'; its values are '1', '0'"),
        ({"sample_weight": "w"}, "Row 3, column 'w' holds '-1'"),
        ({"propensity": "e"}, "no column 'e'"),
        ({"one_hot": "s"}, "not a feature"),
        ({"decimal": ";"}, "^decimal is"),
        ({"encoding": "klingon"}, "^encoding is"),
    ],
)
def test_an_option_that_does_not_fit_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read("width,w,s", "1,1,1", "2,-1,0", **options)


def test_categories_and_yes_no_features(read):
    instance = read("colour,smokes,s", "red,yes,1", "None,No,0", "red,no,0", "blue,YES,0", one_hot="colour")
    assert instance.features == ("colour=None", "colour=blue", "colour=red", "smokes")
    assert instance.X.tolist() == [[0, 0, 1, 1], [1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 1]]


def test_categories_that_look_the_same_are_one_and_near_twins_are_told(read):
    instance = read("city,s", "S\u00e3o Paulo,1", "Sa\u0303o\u00a0Paulo,0", one_hot="city")
    assert instance.one_hot == {"city": ("S\u00e3o Paulo",)}
    with pytest.warns(PUWarning, match="both 'Rome' and 'rome'"):
        read("city,s", "Rome,1", "rome,0", one_hot="city")


@pytest.mark.parametrize(
    ("name", "cells"),
    [("propensity", ["0.5", "0.02", "unknown", "7"]), ("propensity %", ["50", "2", "", "0"])],
)
def test_an_unlabelled_row_keeps_its_propensity_if_it_has_one(read, name, cells):
    instance = read(f"x,s,{name}", *(f"{row},{int(row == 0)},{cell}" for row, cell in enumerate(cells)))
    np.testing.assert_array_equal(instance.propensity, [0.5, 0.02, np.nan, np.nan])


def test_dropped_rows_leave_every_column_aligned(read):
    lines = "x,kind,s,propensity,y", "1,a,1,0.1,1", "NA,b,1,,1", "3,,0,,0", "4,a,1,0.4,1", "5,a,0,,0"
    with pytest.warns(PUWarning, match="Dropped 2 of 5 rows .* row 3, column 'x'"):
        instance = read(*lines, drop_missing=True, one_hot="kind")
    assert instance.X.tolist() == [[1, 1], [4, 1], [5, 1]]
    assert instance.truth.tolist() == [True, True, False]
    np.testing.assert_array_equal(instance.propensity, [0.1, 0.4, np.nan])


def test_the_rule_keeps_the_names(read):
    instance = read("age,height,s", "1,9,0", "2,7,0", "4,8,1")
    result = solve(instance.named_X, instance.s, propensity=1, family="stump")
    assert str(result.classifier) == "positive if age > 3"
    assert result.classifier.predict(instance.named_X[["height", "age"]]).tolist() == [0, 0, 1]


def test_one_message_names_every_column_that_needs_a_decision(read):
    rows = [f"{row},{row or ''},north,gold,{row + 5 if row else 'lost'},{row % 2}" for row in range(0, 90, 7)]
    with pytest.raises(InputError) as refusal:
        read("fine,age,town,plan,dose,s", *rows)
    message = str(refusal.value)
    assert "4 columns need a decision" in message and "fine" not in message
    assert all(part in message for part in ("'town', 'plan'", "'age' (1 from row 2", "missing=['lost']"))
    assert message.endswith("give encode=True, exclude=['dose'].")
    with pytest.raises(InputError, match="Row 2, column 'dose' holds 'lost', not a number, among numbers"):
        read("fine,age,town,plan,dose,s", *rows, encode=True)
    assert "dose is missing" in read("fine,age,town,plan,dose,s", *rows, encode=True, missing="LOST").features


def test_encoding_keeps_every_row_unless_told_to_drop_some(read):
    lines = "x,kind,smokes,zone,s", "1,a,Yes,7,1", "NA,?,no,8,0", "4,b,,7,0", "9,a,NO,7,0"
    instance = read(*lines, encode=True, one_hot="zone")
    assert dict(zip(instance.features, instance.X.T.tolist(), strict=True)) == {
        "x": [1, 4, 4, 9],
        "x is missing": [0, 1, 0, 0],
        "kind is a": [1, 0, 0, 1],
        "kind is b": [0, 0, 1, 0],
        "kind is missing": [0, 1, 0, 0],
        "smokes is yes": [1, 0, 0, 0],
        "smokes is missing": [0, 0, 1, 0],
        "zone is 7": [1, 0, 1, 1],
        "zone is 8": [0, 1, 0, 0],
    }
    with pytest.warns(PUWarning, match="Dropped 2 of 4 rows"):
        instance = read(*lines, encode=True, drop_missing=True)
    assert instance.features == ("x", "kind is a", "smokes is yes", "zone")


@pytest.mark.parametrize("missing", ["-9999,refused", [-9999.0, "Refused"]])
def test_named_codes_are_gaps_in_features_and_blanks_in_labels(read, missing):
    lines = "x;kind;s", "1,5;a;1", "-9999,0;refused;0", "REFUSED;-9999;-9999", "2,5;a;0"
    instance = read(*lines, missing=missing, encode=True)
    assert instance.X.tolist() == [[1.5, 0, 1, 0], [2, 1, 0, 1], [2, 1, 0, 1], [2.5, 0, 1, 0]]
    assert instance.s.tolist() == [True, False, False, False]
    with pytest.raises(InputError, match="Row 3, column 'x' holds '-9999,0': a missing value"):
        read(*lines, missing=missing, exclude="kind")


def test_a_code_of_0_leaves_the_classes_alone(read):
    instance = read("x,y,s", "0,1,1", "3,0,0", "5,1,0", missing=0, encode=True)
    assert (instance.X[:, 0].tolist(), instance.truth.tolist()) == ([4, 3, 5], [True, False, True])


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([34, 51, 78, 999, 999], ["999"]),
        ([0, 52_000, 910_000, -99, -99], ["-99"]),
        ([1, 2, 5, 98, 98, 99, 99], ["99", "98"]),
        ([3.5, 7, -9999, -9999, 9999, 9999], ["-9999", "9999"]),
        ([31, 34, 51, 60, 78, 999], ["999"]),
        ([31, 34, 51, 60, 78, 997], None),
        ([34, 51, 78, 999], None),
        ([18, 45, 90, 99, 99], None),
        ([0, 0, 0, 1001, 1002, 1003, 1004, 1005], None),
        ([0, 0, 999, 999], None),
    ],
)
def test_a_usual_code_far_from_the_rest_is_a_gap(read, values, codes):
    with warnings.catch_warnings(record=True, action="always") as told:
        instance = read("x,s", *(f"{value},0" for value in values), encode=True)
    assert len(told) == bool(codes)
    assert instance.X[:, 1:].any(axis=1).tolist() == [str(value) in (codes or ()) for value in values]


@pytest.mark.parametrize("options", [{"label": "Diagnosd"}, {"one_hot": "diagnose"}, {"truth": "DIAGNOSIS"}])
def test_a_mistyped_name_gets_the_nearest(read, options):
    with pytest.raises(InputError, match="Did you mean 'diagnosed'"):
        read("age in years;diagnosed;s", "1 000;1;1", "2 000;0;0", **options)
