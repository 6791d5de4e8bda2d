import pytest

import erm01_solvers.linear.driver
import erm01_solvers.subsets.search  # noqa: F401
from erm01_solvers.runtime.control import Control
from erm01_solvers.runtime.jit import load_kernels


@pytest.fixture(autouse=True)
def _kernels():
    load_kernels(Control())
