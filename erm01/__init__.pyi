from . import theory as theory
from .classifiers import LinearClassifier as LinearClassifier
from .classifiers import Stump as Stump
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
from .result import Progress as Progress
from .result import Result as Result
from .result import Status as Status
from .risk import sar_risk as sar_risk
from .solving import solve as solve
from .studies.comparison import compare as compare
from .studies.plot import plot_comparison as plot_comparison
from .studies.propensity import estimate_propensity as estimate_propensity
from .studies.sensitivity import sensitivity as sensitivity
from .studies.sweep_plot import plot_sensitivity as plot_sensitivity

__version__: str
