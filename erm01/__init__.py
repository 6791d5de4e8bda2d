"""The classifier of provably least 0-1 risk from positive and unlabelled data."""

import lazy_loader

from .files.migrations.pickles import find_moved_modules as _find_moved_modules

__version__ = "0.2.0"

# The public names are in __init__.pyi. They load on first use: scikit-learn alone takes seconds to import.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in _names if name != "theory"]

_find_moved_modules()
