"""From an empty cache. Each command is a process of its own."""

import os
import subprocess
import sys

import psutil
import pytest

from cli_support import ERM01, wait_until, write_instance
from erm01_solvers.compiling.kernels import KERNELS
from erm01_solvers.warmup import import_kernels

TOYS = """
from erm01_solvers.compiling.jit import kernel

@kernel("(i8,)")
def root(n):
    return n**0.5

@kernel("(i8[::1], i8)")
def count(counter, steps):
    for _ in range(steps):
        for _ in range(1000):
            counter[0] += 1
    return root(steps)
"""
START = """
import numpy as np, psutil, toys
from erm01_solvers.compiling import kernels
from erm01_solvers.search.control import Control
kernels.HEAD_START = kernels.SECONDS_BETWEEN_LOOKS = 0.01
told, counter = [], np.zeros(1, np.int64)
control = Control(threads=1, on_compile=told.append)
kernels.load_kernels(control)
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"


@pytest.fixture
def cold(tmp_path):
    (tmp_path / "toys.py").write_text(TOYS)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "ERM01_KERNELS": ""}

    def run(*command):
        done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    return run


def python(script):
    return sys.executable, "-B", "-c", START + script


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_small_solve_compiles_nothing(cold, tmp_path):
    write_instance(tmp_path / "a.csv", rows=20)
    done = cold(*ERM01, "solve", "a.csv", "--threads=1")
    assert "optimal" in done.stdout
    assert "Compiling" not in done.stderr
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize("disk", ["", FULL_DISK], ids=["usual", "full disk"])
def test_a_long_call_moves_to_compiled_code_off_the_clock(cold, tmp_path, disk):
    script = """
kernels.LONGEST_CALL = 0.1
from erm01_solvers.compiling import clock
print(toys.count(counter, 1_000_000), counter[0], toys.count.is_loaded, told[0], clock.lost_seconds() > 0.1)
"""
    assert cold(*python(disk + script)).stdout.split() == ["1000.0", "1000000000", "True", "0.0", "True"]
    assert len(list(tmp_path.rglob("*.nbc"))) == (0 if disk else 2)


def test_short_calls_add_up_over_commands(cold, tmp_path):
    script = python("print(toys.count(counter, 4), toys.count.is_loaded)")
    assert cold(*script).stdout.split() == ["2.0", "False"]
    (spent,) = tmp_path.rglob("toys.count*.plain")
    assert float(spent.read_text()) > 0
    spent.write_text("60")
    assert cold(*script).stdout.split() == ["2.0", "True"]


@pytest.mark.parametrize("ending", ["", "import os; os._exit(0)"], ids=["usual", "abrupt"])
def test_no_compiler_outlives_the_command(cold, tmp_path, ending):
    script = """
control.threads = 2
while not (children := psutil.Process().children()):
    toys.count(counter, 10)
print(children[0].pid, flush=True)
"""
    pid = int(cold(*python(script + ending)).stdout)
    assert ending or has_ended(pid)
    wait_until(lambda: has_ended(pid))
    assert not list(tmp_path.rglob("*.nbc"))


def test_warmup_leaves_every_kernel_in_the_cache(cli):
    run = cli("warmup")
    import_kernels()
    assert (run.code, run.out) == (0, f"All {len(KERNELS)} kernels are compiled.\n")
    assert all(kernel.entry.read() for kernel in KERNELS.values())
