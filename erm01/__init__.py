"""The classifier of provably least 0-1 risk from positive and unlabelled data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from . import theory as theory
    from .classifiers import LinearClassifier as LinearClassifier
    from .classifiers import Stump as Stump
    from .comparison.plot import plot_comparison as plot_comparison
    from .comparison.table import compare as compare
    from .errors import InputError as InputError
    from .errors import PUWarning as PUWarning
    from .estimators.elkan_noto import ElkanNotoClassifier as ElkanNotoClassifier
    from .estimators.exact import ExactPUClassifier as ExactPUClassifier
    from .estimators.impurity_stump import ImpurityStumpClassifier as ImpurityStumpClassifier
    from .estimators.scoring import sar_scorer as sar_scorer
    from .estimators.surrogate import SurrogatePUClassifier as SurrogatePUClassifier
    from .exporting import export as export
    from .files.instance import Instance as Instance
    from .files.reading import read_instance as read_instance
    from .model_file import load_model as load_model
    from .model_file import save_model as save_model
    from .propensity.estimate import PropensityEstimate as PropensityEstimate
    from .propensity.estimation import estimate_propensity as estimate_propensity
    from .propensity.sensitivity import sensitivity as sensitivity
    from .result import Progress as Progress
    from .result import Result as Result
    from .result import Status as Status
    from .risk import sar_risk as sar_risk
    from .solving import solve as solve

# Names load on first use: scikit-learn alone takes seconds to import.
_HOMES = {
    "ElkanNotoClassifier": "estimators.elkan_noto",
    "ExactPUClassifier": "estimators.exact",
    "ImpurityStumpClassifier": "estimators.impurity_stump",
    "InputError": "errors",
    "Instance": "files.instance",
    "LinearClassifier": "classifiers",
    "PUWarning": "errors",
    "Progress": "result",
    "PropensityEstimate": "propensity.estimate",
    "Result": "result",
    "Status": "result",
    "Stump": "classifiers",
    "SurrogatePUClassifier": "estimators.surrogate",
    "compare": "comparison.table",
    "estimate_propensity": "propensity.estimation",
    "export": "exporting",
    "load_model": "model_file",
    "plot_comparison": "comparison.plot",
    "read_instance": "files.reading",
    "sar_risk": "risk",
    "sar_scorer": "estimators.scoring",
    "save_model": "model_file",
    "sensitivity": "propensity.sensitivity",
    "solve": "solving",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "theory":
        return import_module(".theory", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'erm01' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "theory", "__version__"]
