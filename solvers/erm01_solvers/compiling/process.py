"""Start-up savings that reach the whole process, so only a program that owns its process may ask for them."""

import importlib
import sys

_BLAS = "scipy.linalg.cython_blas"
_owned = False


def declare_owned() -> None:
    global _owned
    _owned = True


def skip_numbas_blas_probe() -> None:
    """numba imports scipy.linalg only to choose how it convolves, which no kernel does."""
    if _owned and _BLAS not in sys.modules:
        sys.modules[_BLAS] = None  # type: ignore[assignment]
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            del sys.modules[_BLAS]
