import os
import subprocess
import sys
from pathlib import Path

CHECK = """
import numpy as np, erm01, vertices
from awkward import table
from erm01_solvers.linear.boxes.explore import SETTINGS
SETTINGS.update(lemma_rows=0, conflict_rows=[99] * 17)
cases = ("lines", 2, {}), ("mixed", 4, {"max_features": 3}), ("ordinal", 2, {"solver": "milp"})
for kind, columns, options in cases:
    X, cost = table(kind, 0, 16, columns)
    result = erm01.solve(X, cost < 0, propensity=1, time_limit=None, **options)
    right = vertices.least_risk(X, cost < 0, 1, options.get("max_features"))
    assert (result.status, round(16 * result.risk)) == ("optimal", round(16 * right)), (result, right)
"""


def test_the_kernels_run_as_plain_python():
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    run = subprocess.run(
        [sys.executable, "-c", CHECK],
        env=environment,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
