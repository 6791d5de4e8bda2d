"""Ask a back end, and believe only what survives its tolerances and a check."""

from fractions import Fraction
from math import ceil, lcm

import numpy as np

from ...arrays import Floats
from ...search.control import Control, Stopped
from ...tolerances import STEP_ERROR
from .model import Model, Reply, Request
from .vetted import OBJECTIVE_RANGE, VETTED, WHOLE_TOLERANCE
from .worker import borrowed

DEFAULT = "cp-sat"
ON_ORTOOLS = ("glop", "scip", "cp-sat")
GRACE = 0.4  # seconds in which a back end may report after the time limit
LARGEST_WHOLE_COST = 100_000


class Backend:
    def __init__(self, solver: str) -> None:
        self.solver, self.name = solver, f"milp:{solver}"
        self.obstacle: str | None = None  # why its answer was no proof, if it was not

    @classmethod
    def named(cls, name: str) -> "Backend":
        return cls(name.partition(":")[2].lower() or DEFAULT)

    def check(self, control: Control) -> None:
        if self.solver not in ON_ORTOOLS[1:]:
            with borrowed("pulp", control.threads) as worker:
                worker.call("check", self.solver, control)

    def solve(self, model: Model, size: float, control: Control, hint: Floats | None = None) -> Reply:
        """A feasible binary solution, if one was found, and a valid bound. `size` bounds |optimum|."""
        step = common_step(model.cost)
        if step:
            scale, cost = 1 / step, np.round(model.cost / step)
        elif self.solver == "cp-sat":  # rounding down keeps its bound valid
            scale = 2.0 ** (52 - np.frexp(np.abs(model.cost).sum())[1])
            cost = np.floor(model.cost * scale)
        else:
            scale = 2.0 ** np.ceil(np.log2(OBJECTIVE_RANGE / size))
            cost = model.cost * scale
        reply = _ask(self.solver, model.with_cost(cost), control, hint)
        if reply.out_of_work:
            control.out_of_work = True
        if reply.values is None:
            return Reply()
        values = np.round(reply.values)
        if (model.activity(values) < model.at_least).any() or (
            (values < model.lower) | (values > model.upper)
        ).any():
            return Reply()
        tolerance = self._tolerance(reply, cost, bool(step))
        known = min(float(cost @ x) for x in (values, hint) if x is not None)
        if (
            not -np.inf < reply.bound <= known + max(tolerance, 1.0) < np.inf
        ):  # none, or refuted by a solution
            return Reply(values)
        bound = min(reply.bound, known) - tolerance
        if step:  # gains, which only stumps have, may cancel costs in the sum but not in its error
            bound = ceil(bound) - 10 * STEP_ERROR * (abs(bound) - 2 * cost[cost < 0].sum())
        return Reply(values, bound / scale)

    def _tolerance(self, reply: Reply, cost: Floats, whole: bool) -> float:
        """What to take off the reply's bound: inf where it has none that we believe."""
        vetting = VETTED.get(reply.engine)
        if vetting is None:
            self.obstacle = (
                f"The back end {self.solver} is not one that erm01 has vetted, so its bound is not used; "
                f"milp:{DEFAULT} can prove."
            )
        if vetting is None or reply.status not in vetting.finished:
            return np.inf
        tolerance = max(vetting.tolerance, WHOLE_TOLERANCE * whole) + vetting.cost_share * np.abs(cost).sum()
        if vetting.cost_share and not (whole and tolerance < 1):
            self.obstacle = (
                f"The back end {self.solver} is too coarse for these costs, and its tolerance is taken off "
                f"the bound; milp:{DEFAULT} can prove."
            )
        return float(tolerance)


def relax(model: Model, control: Control) -> Reply:
    """The linear relaxation's solution and duals. Callers derive their own bound from the duals."""
    scale = 1 / model.cost.max()
    reply = _ask("glop", model.with_cost(model.cost * scale), control, None)
    return reply if reply.duals is None else Reply(reply.values, duals=reply.duals / scale)


def common_step(cost: Floats) -> float:
    """A step of which every cost is a small whole multiple, to STEP_ERROR of itself; or 0."""
    sizes = np.unique(np.abs(cost[cost != 0]))
    if not len(sizes) or sizes[-1] > LARGEST_WHOLE_COST * sizes[0]:
        return 0.0 if len(sizes) else 1.0
    parts = lcm(*(Fraction(ratio).limit_denominator(100).denominator for ratio in sizes[:20] / sizes[0]))
    if parts * sizes[-1] > LARGEST_WHOLE_COST * sizes[0]:
        return 0.0
    multiples = sizes / sizes[0] * parts
    return (
        float(sizes[0] / parts)
        if (np.abs(multiples - np.round(multiples)) <= STEP_ERROR * multiples).all()
        else 0.0
    )


def _ask(solver: str, model: Model, control: Control, hint: Floats | None) -> Reply:
    control.check()
    with borrowed("ortools") if solver in ON_ORTOOLS else borrowed("pulp", control.threads) as worker:
        seconds = min(max(control.remaining, 0) + 0.05, 1e8)
        request = Request(model, solver, seconds, control.threads, hint, control.work_limit)
        try:
            reply: Reply = worker.call("run", request, control.extended(GRACE))
        except Stopped:
            control.check()  # records why
            raise
    return reply
