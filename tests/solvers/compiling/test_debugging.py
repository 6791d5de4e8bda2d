import os
import subprocess
import sys
from pathlib import Path

import pytest

CHECK = """
import numpy as np, erm01, vertices
from awkward import table
from erm01_solvers.linear.boxes.explore import SETTINGS
from erm01_solvers.linear.geometry.rows import signed_rows
from erm01_solvers.linear.subsets.columns import by_columns
from erm01_solvers.linear.subsets.screener import Screener
SETTINGS.update(lemma_rows=0, conflict_rows=[99] * 17)
cases = ("lines", 2, {}), ("mixed", 4, {"max_features": 3}), ("ordinal", 2, {"solver": "milp"})
for kind, columns, options in cases:
    X, cost = table(kind, 0, 16, columns)
    result = erm01.solve(X, cost < 0, propensity=1, time_limit=None, **options)
    right = vertices.least_risk(X, cost < 0, 1, options.get("max_features"))
    assert (result.status, round(16 * result.risk)) == ("optimal", round(16 * right)), (result, right)
X, cost = table("continuous", 1, 24, 3)
rows = signed_rows(X, cost).nonzero_weight()
subsets, right = Screener(by_columns(rows, np.arange(0))[0], 3, 1e-10), vertices.least_cost(X, cost)
assert subsets.screen(subsets.alone(0), 24, -np.inf, 10**8).bound > right - rows.perfect_cost - 1e-6
"""


AS_PLAIN_PYTHON = {"NUMBA_DISABLE_JIT": "1"}
# glibc then overwrites memory that is new or freed.
ON_SPOILT_MEMORY = {
    "ERM01_KERNELS": "compiled",
    "MALLOC_PERTURB_": "165",
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0",
}


@pytest.mark.parametrize("settings", [AS_PLAIN_PYTHON, ON_SPOILT_MEMORY])
def test_the_kernels_run_as_plain_python_and_read_no_stale_memory(settings):
    environment = os.environ | settings
    run = subprocess.run(
        [sys.executable, "-c", CHECK],
        env=environment,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
