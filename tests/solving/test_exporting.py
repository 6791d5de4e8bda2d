import subprocess
import sys

import pandas as pd
import pytest

import erm01
from awkward import overlapping

# In a process of its own, since some builds of highspy cannot share one with OR-Tools.
READ_AND_SOLVE = """
import sys, highspy
solver = highspy.Highs()
solver.silent()
solver.setOptionValue("mip_rel_gap", 0)
solver.setOptionValue("mip_feasibility_tolerance", 1e-9)
assert solver.readModel(sys.argv[1]) == highspy.HighsStatus.kOk
solver.run()
print(solver.getObjectiveValue())
"""


@pytest.mark.parametrize("suffix", [".mps", ".lp"])
@pytest.mark.parametrize("family", ["linear", "stump"])
def test_another_solver_reads_the_file_and_finds_the_risk(tmp_path, suffix, family):
    X, s = overlapping(20, 2)
    frame, path = pd.DataFrame(X * 50 + 7, columns=["größe", "two\nlines"]), tmp_path / f"model{suffix}"
    sentence = erm01.export(frame, s, path, propensity=0.7, family=family)
    value = subprocess.run(
        [sys.executable, "-c", READ_AND_SOLVE, path], capture_output=True, check=True
    ).stdout
    assert float(value) == pytest.approx(erm01.solve(frame, s, propensity=0.7, family=family).risk)
    assert sentence in path.read_text()
    assert ("margin 0.0001" in sentence and "[-3, 3]" in sentence) == (family == "linear")


@pytest.mark.parametrize(("name", "margin"), [("model.txt", 0.1), ("model.lp", 0)])
def test_bad_options_write_nothing(tmp_path, name, margin):
    with pytest.raises(erm01.InputError):
        erm01.export([[0], [1]], [0, 1], tmp_path / name, propensity=1, margin=margin)
    assert not list(tmp_path.iterdir())
