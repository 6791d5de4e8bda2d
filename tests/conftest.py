import json
import os
import signal
import sys
from dataclasses import dataclass

import pytest

from erm01.cli import main

# Whether a kernel runs as plain Python would otherwise depend on the cache and the clock.
os.environ.setdefault("ERM01_KERNELS", "compiled")
# On tables this small, further BLAS and OpenMP threads only spin. These are read when numpy loads.
for limit in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(limit, "1")


@pytest.fixture(autouse=True)
def ctrl_c_as_in_a_terminal():
    """A background job ignores SIGINT, and so would the processes that it starts. A handler undoes both."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture
def few_penalties(monkeypatch):
    """The ends and the middle of the surrogates' grid, for tests that hold whichever is chosen."""
    from erm01.estimators import surrogate

    monkeypatch.setattr(surrogate, "C_GRID", surrogate.C_GRID[::3])


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Calls `erm01 ARGUMENTS` in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["erm01", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run
