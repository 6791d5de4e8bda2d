"""The classifier of provably least 0-1 risk from positive and unlabelled data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from .classifiers import LinearClassifier as LinearClassifier
    from .classifiers import Stump as Stump
    from .errors import InputError as InputError
    from .errors import PUWarning as PUWarning
    from .model_file import load_model as load_model
    from .model_file import save_model as save_model
    from .result import Progress as Progress
    from .result import Result as Result
    from .result import Status as Status
    from .risk import sar_risk as sar_risk
    from .solving import solve as solve

# Names load on first use: scikit-learn alone takes seconds to import.
_HOMES = {
    "InputError": "errors",
    "LinearClassifier": "classifiers",
    "PUWarning": "errors",
    "Progress": "result",
    "Result": "result",
    "Status": "result",
    "Stump": "classifiers",
    "load_model": "model_file",
    "sar_risk": "risk",
    "save_model": "model_file",
    "solve": "solving",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'erm01' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
