"""The way in: a family and a solver's name choose the method."""

from .arrays import Floats
from .control import Control
from .solution import Solution
from .sweep import best_stump


def minimise(
    X: Floats, cost: Floats, control: Control, *, family: str, solver: str, max_features: int | None = None
) -> Solution:
    """Minimise `cost[positive].sum()` over the family. X is (n, d) and finite; cost is (n,)."""
    if family == "stump":
        with control.catching_ctrl_c():
            if not solver.startswith("milp"):
                return best_stump(X, cost, control)
            from .milp.backend import Backend
            from .milp.stump import best_stump_by_milp

            return best_stump_by_milp(X, cost, control, Backend.named(solver))
    with control.off_the_clock():
        from .linear.driver import best_hyperplane

    return best_hyperplane(X, cost, control, solver, max_features)
