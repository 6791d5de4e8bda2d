import json

import numpy as np
import pandas as pd
import pytest

from erm01 import InputError, LinearClassifier, PUWarning, Stump, load_model, read_instance, save_model, solve

MODELS = [
    LinearClassifier([0.1 + 0.2, -5e-324, 1.7976931348623157e308], -1 / 3, ("a", "größe", "c")),
    LinearClassifier([0.0], 1.0),
    Stump(1, np.nextafter(1, 2), False, 2, ("a", "b")),
    Stump(0, -np.inf, True, 1),
]


@pytest.mark.parametrize("model", MODELS)
def test_a_model_comes_back_exactly_from_strict_json(tmp_path, model):
    save_model(model, tmp_path / "model.json")
    assert load_model(tmp_path / "model.json") == model
    assert json.loads((tmp_path / "model.json").read_text(), parse_constant=pytest.fail)["version"] == 3


@pytest.mark.parametrize("family", ["stump", "linear"])
def test_neighbouring_floats_stay_apart(tmp_path, family):
    X = [[1], [np.nextafter(1, 2)]]
    save_model(solve(X, [0, 1], propensity=1, family=family), tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").predict(X).tolist() == [0, 1]


def test_a_saved_model_encodes_a_dataframe_as_the_file_was(tmp_path):
    (tmp_path / "data.csv").write_text("x,site,s\n1,7,1\n2,8,0\n3,7,1\n4,9,0\n5,8,0\n")
    with pytest.warns(PUWarning, match="copies the label"):
        instance = read_instance(tmp_path / "data.csv", one_hot="site")
    result = solve(instance.named_X, instance.s, propensity=1, family="stump")
    save_model(result, tmp_path / "model.json", one_hot=instance.one_hot)
    model = load_model(tmp_path / "model.json")
    assert model.predict(instance.X).tolist() == [1, 0, 1, 0, 0]
    with pytest.warns(PUWarning, match="'3', a category that the model has not seen"):
        assert model.predict(pd.DataFrame({"site": [9.0, 7.0, 3.0], "x": [0, 0, 0]})).tolist() == [0, 1, 0]
    with pytest.raises(InputError, match="lacks the column 'site'"):
        model.predict(pd.DataFrame({"x": [0]}))
    save_model(model, tmp_path / "again.json")
    assert load_model(tmp_path / "again.json") == model


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not an erm01 model"),
        ({"version": 99}, "version is 99"),
        ({"version": 2}, "`encoding`"),
        ({"family": "forest"}, "family"),
        ({"coef": [1, 2]}, "coef"),
        ({"coef": [1, 2, "3"]}, "coef"),
        ({"intercept": float("nan")}, "intercept"),
        ({"features": ["a", "a", "b"]}, "features"),
        ({"one_hot": {"colour": ["red"]}}, "one_hot"),
        ({"family": "stump", "feature": 3, "threshold": 0, "positive_above": True}, "feature"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, change, message):
    path = tmp_path / "model.json"
    save_model(MODELS[0], path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=f"model.json: .*{message}"):
        load_model(path)


def test_what_is_no_model_is_refused(tmp_path):
    (tmp_path / "data.csv").write_text("x,s\n")
    with pytest.raises(InputError, match="not JSON"):
        load_model(tmp_path / "data.csv")
    with pytest.raises(InputError, match="cannot be saved"):
        save_model([1, 2], tmp_path / "model.json")
