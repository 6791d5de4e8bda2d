"""Start-up time is mostly imports, so these tests hold what is imported."""

import subprocess
import sys

import pytest

from cli_support import write_instance

HEAVY = {
    "pandas",
    "pyarrow",
    "narwhals",
    "sklearn",
    "joblib",
    "matplotlib",
    "openpyxl",
    "distributed",
    "ortools",
    "pulp",
    "sqlglot",
}
LISTING = """
import atexit, sys
from erm01.cli import program
atexit.register(lambda: print(*sys.modules))
program()
"""


def imported(*arguments):
    run = subprocess.run(
        [sys.executable, "-c", LISTING, *arguments], capture_output=True, text=True, check=True
    )
    return set(run.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("arguments", [["--help"], ["solve", "--help"], ["--version"]])
def test_help_loads_no_solver(arguments):
    modules = imported(*arguments)
    assert "erm01.cli.commands.solve" in modules
    assert not modules & (
        HEAVY | {"chardet", "loky", "numpy", "numba", "scipy", "erm01_solvers.search.control"}
    )


@pytest.mark.parametrize(
    ("family", "unneeded"), [("stump", {"numba", "scipy", "numpy.ma"}), ("linear", {"scipy.linalg"})]
)
def test_one_csv_loads_only_what_it_needs(tmp_path, family, unneeded):
    write_instance(tmp_path / "a.csv")
    modules = imported("solve", str(tmp_path / "a.csv"), "--family", family)
    assert "erm01.solving" in modules
    assert not modules & (HEAVY | unneeded | {"rich"})


def test_a_long_csv_loads_arrow_but_not_pandas(tmp_path):
    (tmp_path / "a.csv").write_text("x,kind,s\n" + "0.123456789,oak,1\n,elm,0\n2,oak,0\n2,elm,1\n" * 55_000)
    modules = imported("solve", str(tmp_path / "a.csv"), "--family=stump", "--propensity=1", "--encode")
    assert modules & HEAVY == {"pyarrow"}
