"""A laboratory for the risk bounds of Coudray, Keribin, Massart and Pamphile (JMLR 2023)."""

from .assouad import Assouad
from .bounds import cannings_condition, critical_margin, minimax_lower_bound, upper_rate
from .distributions import Gaussians, Massart
from .experiment import rates
from .labelling import Labelling
from .results import Rates
from .simulation import Sample, hide_labels, simulate
from .vc import vc_dimension, vc_upper_bound

__all__ = [
    "Assouad",
    "Gaussians",
    "Labelling",
    "Massart",
    "Rates",
    "Sample",
    "cannings_condition",
    "critical_margin",
    "hide_labels",
    "minimax_lower_bound",
    "rates",
    "simulate",
    "upper_rate",
    "vc_dimension",
    "vc_upper_bound",
]
