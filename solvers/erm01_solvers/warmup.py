"""Compile every kernel, for an image or a cluster."""

import re
from importlib import import_module
from pathlib import Path

from .compiling.cache import writable_folder
from .compiling.kernels import KERNELS, compile_kernels
from .search.control import Control

_KERNEL = re.compile(rb"^@kernel\(", re.MULTILINE)


def import_kernels() -> None:
    package = Path(__file__).parent
    for file in sorted(package.rglob("*.py")):
        if _KERNEL.search(file.read_bytes()):
            import_module(".".join(file.relative_to(package.parent).with_suffix("").parts))


def warm_up(control: Control) -> int:
    """Returns the number of kernels in the cache."""
    import_kernels()
    if not all(kernel.entry.exists() for kernel in KERNELS.values()):
        folder = writable_folder()
        compile_kernels(control)
        if not all(kernel.entry.exists() for kernel in KERNELS.values()):
            raise OSError(f"The compiled code could not be saved in {folder}. Is its disk full?")
    return len(KERNELS)
