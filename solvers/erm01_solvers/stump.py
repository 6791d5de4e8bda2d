"""The way in to the stump family."""

from .arrays import Floats, Indices
from .search.control import Control
from .solution import AxisSplit, Solution
from .sweep import sweep


def best_stump(
    X: Floats, cost: Floats, control: Control, solver: str = "auto", signs: Indices | None = None
) -> Solution[AxisSplit]:
    """Minimise `cost[positive].sum()` over the stumps. X is (n, d) and finite; cost is (n,)."""
    with control.catching_ctrl_c():
        if not solver.startswith("milp"):
            return sweep(X, cost, control, signs)
        from .linear.milp.backend import Backend
        from .linear.milp.stump import best_stump_by_milp

        return best_stump_by_milp(X, cost, control, Backend.named(solver), signs)
