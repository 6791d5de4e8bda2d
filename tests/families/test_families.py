"""A family that erm01 has never seen works everywhere, from one line in the table."""

import sys
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

import erm01
from cli_support import write_instance
from erm01.families.classifier import Classifier
from erm01.families.family import Family, Found
from erm01.families.registry import FAMILIES
from erm01_solvers.solution import Solution

X, S = [[0.0], [1.0], [2.0], [3.0], [4.0], [5.0]], [1, 0, 1, 1, 0, 1]


@dataclass(frozen=True)
class Constant(Classifier):
    positive: bool
    n_features: int
    feature_names: tuple[str, ...] | None

    def _scores(self, X):
        return np.full(len(X), self.positive - 0.5)

    def rule(self, X=None):
        return f"always {self.positive}"

    def to_document(self):
        return {"family": "constant", "positive": self.positive}

    @classmethod
    def from_document(cls, document, columns, names):
        return cls(document["positive"], columns, names)


@dataclass(frozen=True, kw_only=True)
class Constants(Family):
    name, classifier, solvers = "constant", Constant, ("sum",)

    def search(self, problem, control, solver, start=None):
        cost = problem.terms.cost.sum()
        constant = Constant(bool(cost < 0), problem.X.shape[1], problem.names)
        return Found(constant, Solution(None, min(cost, 0), "sum"))


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setitem(sys.modules, "constant_family", SimpleNamespace(Constants=Constants))
    monkeypatch.setitem(FAMILIES, "constant", "constant_family:Constants")


def test_it_is_solved_saved_fitted_and_studied(tmp_path):
    options = {"propensity": 1, "family": "constant"}
    result = erm01.solve(X, S, **options)
    assert (result.status, result.risk, str(result.classifier)) == ("optimal", 2 / 6, "always True")
    erm01.save_model(result, tmp_path / "model.json")
    assert erm01.load_model(tmp_path / "model.json") == result.classifier
    assert erm01.ExactPUClassifier(**options).fit(X, S).predict(X).all()
    assert erm01.compare(X, S, folds=2, **options)["method"].tolist() == ["exact-constant"]
    assert erm01.sensitivity(X, S, propensities=[1], family="constant")["risk"].tolist() == [2 / 6]


def test_the_commands_take_it(cli, tmp_path):
    write_instance(tmp_path / "a.csv")
    assert "always" in cli("solve", "a.csv", "--family", "constant", "--save", "model.json").out
    assert len(cli("predict", "model.json", "a.csv", "--format", "json").records) == 40


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_features": 1}, "constant family takes no max_features"),
        ({"solver": "milp:scip"}, "for the constant family use 'auto', 'sum'.$"),
        ({"family": "forest"}, "use 'linear', 'stump', .* or 'constant'"),
    ],
)
def test_what_it_does_not_take_is_refused_by_name(options, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.solve(X, S, **{"propensity": 1, "family": "constant"} | options)


def test_what_it_does_not_provide_is_refused(tmp_path):
    with pytest.raises(erm01.InputError, match="constant family has no MILP model"):
        erm01.export(X, S, tmp_path / "model.lp", propensity=1, family="constant")
    with pytest.raises(erm01.InputError, match="A Constant has no excess risk"):
        erm01.theory.Massart(d=1).excess_risk(Constant(True, 1, None))
