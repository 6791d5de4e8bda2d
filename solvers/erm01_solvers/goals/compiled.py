"""The plain functions of the bar and of the prices, as kernels call them."""

from ..compiling.jit import subroutine
from .bar import admit_ties as _admit_ties
from .bar import clears as _clears
from .bar import lift as _lift
from .prices import most_cost as _most_cost

admit_ties, clears, lift = subroutine(_admit_ties), subroutine(_clears), subroutine(_lift)
most_cost = subroutine(_most_cost)
