import re
import shlex
import shutil
from pathlib import Path

import pytest
import sklearn
from typer.testing import CliRunner

import erm01
from erm01.cli.commands import app

ROOT = Path(__file__).parents[1]


def blocks(language):
    guide = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")
    return "".join(re.findall(rf"```{language}\n(.*?)```", guide, flags=re.DOTALL))


@pytest.fixture(autouse=True)
def in_a_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "instances", tmp_path / "instances")
    monkeypatch.chdir(tmp_path)


def test_the_python_runs_and_shows_what_the_text_says():
    names = {}
    with sklearn.config_context():  # the guide turns routing on
        exec(blocks("python"), names)
    held_out = names["comparison"].set_index("method")["heldout_risk"]
    assert names["model"].result_.status == "optimal"
    assert names["estimated"].estimated_propensity.values[names["X"]["x1"] > 10].min().round(2) == 0.02
    assert held_out["logistic"] > held_out["exact-linear"] + 0.1
    assert isinstance(names["search"].best_estimator_["pu"], erm01.ExactPUClassifier)
    assert names["predictions"].tolist() == [0, 1]
    assert Path("comparison.png").read_bytes().startswith(b"\x89PNG")


def test_the_commands_run():
    for line in blocks("sh").splitlines():
        run = CliRunner().invoke(app, shlex.split(line)[1:])
        assert run.exit_code == 0, run.output
    assert Path("comparison.svg").exists() and Path("model.json").exists()
