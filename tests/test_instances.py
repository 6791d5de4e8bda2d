import json
from pathlib import Path

import pytest

import erm01

FOLDER = Path(__file__).parent.parent / "instances"
OPTIMA = json.loads((FOLDER / "optima.json").read_text())


def test_every_instance_has_its_optimum_and_its_credit():
    assert {path.stem for path in FOLDER.glob("*.csv")} == set(OPTIMA)
    assert all(f"`{name}`" in (FOLDER / "README.md").read_text() for name in OPTIMA)


@pytest.mark.filterwarnings("ignore::erm01.PUWarning")
@pytest.mark.parametrize("name", OPTIMA)
@pytest.mark.parametrize(("family", "solver"), [("linear", "auto"), ("stump", "sweep"), ("stump", "milp")])
def test_the_recorded_risk_is_proved_and_certified(name, family, solver, tmp_path):
    instance = erm01.read_instance(FOLDER / f"{name}.csv")
    rows, proof = (instance.X, instance.s), tmp_path / "run.proof"
    result = erm01.solve(*rows, propensity=instance.propensity, family=family, solver=solver, proof=proof)
    assert result.status == "optimal"
    assert result.risk == pytest.approx(OPTIMA[name][family], abs=1e-11)
    verified = erm01.verify(proof, *rows, propensity=instance.propensity, family=family)
    assert verified.optimal and verified.risk == pytest.approx(result.risk, abs=1e-11)
